package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"knack": func() { os.Exit(Main()) }})
}

// TestScripts runs each transcript in a home of its own, $WORK, which has no
// bundled skills unless the script unsets OPENCLAW_BUNDLED_SKILLS_DIR.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("USERPROFILE", env.WorkDir)
			env.Setenv("OPENCLAW_BUNDLED_SKILLS_DIR", filepath.Join(env.WorkDir, "bundled"))
			return nil
		},
	})
}
