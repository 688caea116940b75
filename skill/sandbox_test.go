package skill

import (
	"testing"
	"testing/fstest"
)

func TestAskingForASandbox(t *testing.T) {
	for lines, want := range map[string]bool{
		"sandbox: true":                           true,
		"Sandbox: 'Yes'":                          true,
		"metadata:\n  sandbox: true":              true,
		"metadata: {clawdbot: {sandbox: true}}":   true,
		`metadata: '{openclaw: {sandbox: true}}'`: true,
		"sandbox: false\nmetadata: {sandbox: on}": true,
		"sandbox: false":                          false,
		"sandbox:":                                false,
		"sandbox: [unclosed":                      false,
		"metadata: {payments: {sandbox: true}}":   false,
	} {
		s, err := Load(fstest.MapFS{
			FileName:     {Data: []byte("---\nname: s\ndescription: A test.\n" + lines + "\n---\n")},
			ManifestName: {Data: []byte(`{"name": "s", "tools": [{"name": "go"}]}`)},
			"index.js":   {},
		}, "s")
		if err != nil || s.Manifest == nil || s.Sandbox != want {
			t.Errorf("%q: got %+v, %v", lines, s, err)
		}
	}
}
