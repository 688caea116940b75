//go:build unix

package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestResolveExecSecret(t *testing.T) {
	for name, test := range map[string]struct{ script, settings, want, fault string }{
		"the protocol":     {script: `grep -q '"ids":."a/b".' && echo '{"protocolVersion":1,"values":{"a/b":"s3cret"}}'`, want: "s3cret"},
		"plain text":       {script: `echo "$PASSED$KEPT"`, settings: `jsonOnly: false, passEnv: ["PASSED"]`, want: "passed"},
		"unasked for text": {script: `echo s3cret`, fault: "set jsonOnly to false"},
		"no value":         {script: `echo '{"protocolVersion":1,"values":{},"errors":{"a/b":{"message":"s3cret"}}}'`, fault: "no value for a/b"},
		"a failure":        {script: `echo s3cret >&2; exit 2`, fault: "exit status 2"},
		"a hang":           {script: `sleep 600`, settings: `timeoutMs: 50`, fault: "50ms"},
		"too much":         {script: `echo s3cret`, settings: `maxOutputBytes: 3`, fault: "more than 3 bytes"},
		"an untrusted dir": {settings: `trustedDirs: ["/nowhere"]`, fault: "outside trustedDirs"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			for file, content := range map[string]string{
				"vault": "#!/bin/sh\n" + test.script,
				"openclaw.json": `{secrets: {providers: {v: {source: "exec", command: "` + dir + `/vault", ` + test.settings + `}}},
					skills: {entries: {s: {apiKey: {source: "exec", provider: "v", id: "a/b"}}}}}`,
			} {
				if err := os.WriteFile(filepath.Join(dir, file), []byte(content), 0o700); err != nil {
					t.Fatal(err)
				}
			}
			c, err := Load(Options{Dir: dir, Environ: []string{"HOME=" + dir, "OPENCLAW_STATE_DIR=" + dir, "PASSED=passed", "KEPT=kept"}})
			if err != nil {
				t.Fatal(err)
			}
			got, err := c.ResolveSecret(t.Context(), c.Skills.Entries["s"].APIKey)
			if got != test.want || err != nil && (!strings.Contains(err.Error(), test.fault) || strings.Contains(err.Error(), "s3cret")) {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
}
