//go:build unix

package installpolicy

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knack-skills/knack/config"
)

const allow = `echo '{"protocolVersion":1,"decision":"allow"}'`

func script(t *testing.T, body string) string {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, "policy")
	if err := errors.Join(os.Chmod(dir, 0o700), os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o700)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEveryFailureBlocks(t *testing.T) {
	loose, link := script(t, allow), filepath.Join(t.TempDir(), "link")
	if err := errors.Join(os.Chmod(loose, 0o777), os.Symlink(script(t, allow), link)); err != nil {
		t.Fatal(err)
	}
	answer := func(fields string) string { return script(t, `echo '{"protocolVersion":1,`+fields+`}'`) }
	for want, c := range map[string]Command{
		"absolute path":    {},
		"regular file":     {Command: link},
		"others can write": {Command: loose},
		"trustedDirs":      {Command: script(t, allow), TrustedDirs: []string{"/opt"}},
		"status 3: oops":   {Command: script(t, allow+"; echo oops >&2; exit 3")},
		"no answer in":     {Command: script(t, "/bin/sleep 60"), TimeoutMs: 50},
		"printed nothing":  {Command: script(t, "/bin/sleep 60"), NoOutputTimeoutMs: 50},
		"more than 10":     {Command: script(t, allow), MaxOutputBytes: 10},
		"not the JSON":     {Command: script(t, "")},
		"version 0":        {Command: script(t, "echo {}")},
		"allow, warn or":   {Command: answer(`"decision":"yes"`)},
		"gave no reason":   {Command: answer(`"decision":"warn"`)},
		"too long":         {Command: answer(`"decision":"warn","reason":"r","findings":[` + strings.Repeat("{},", 100) + `{}]`)},
	} {
		if got := c.Ask(t.Context(), Request{}); got.Decision != Block || !strings.Contains(got.Reason, want) {
			t.Errorf("got %+v, want a block with %q", got, want)
		}
	}
}

func TestConfigured(t *testing.T) {
	command := script(t, `echo "{\"protocolVersion\":1,\"decision\":\"warn\",\"reason\":\"$1 $SET $PASSED $HIDDEN.\"}"`)
	for settings, want := range map[string]string{
		"enabled: true": "arg set passed .", "enabled: false": "", "enabled: true, targets: ['plugin']": "",
	} {
		state := t.TempDir()
		text := "{security: {installPolicy: {" + settings + ", exec: {source: 'exec', command: '" + command +
			"', args: ['arg'], env: {SET: 'set'}, passEnv: ['PASSED']}}}}"
		if err := os.WriteFile(filepath.Join(state, "openclaw.json"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		t.Setenv("HIDDEN", "leak")
		cfg, err := config.Load(config.Options{Dir: state, Environ: []string{"HOME=" + state, "OPENCLAW_STATE_DIR=" + state, "PASSED=passed", "HIDDEN=leak"}})
		if err != nil {
			t.Fatal(err)
		}
		c, err := Configured(cfg)
		got := ""
		if c != nil {
			got = c.Ask(t.Context(), Request{}).Reason
		}
		if err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", settings, got, err, want)
		}
	}
}
