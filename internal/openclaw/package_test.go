//go:build unix

package openclaw

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knack-skills/knack/internal/peertest"
)

func pathOnly(path string) func(string) string {
	return func(name string) string { return map[string]string{"PATH": path}[name] }
}

func TestFindPackage(t *testing.T) {
	const pkg = "my lib/node_modules/openclaw"
	for _, c := range []struct {
		name  string
		files tree
		link  string
		found bool
	}{
		{name: "absent"},
		{name: "npm link", link: "../" + pkg + "/openclaw.mjs", found: true},
		{name: "dangling link", link: "gone"},
		{name: "link loop", link: "openclaw"},
		{name: "pnpm shim", found: true, files: tree{
			"bin/openclaw": "#!/bin/sh\n# it's a shim\nexec node  \"$basedir/../" + pkg + "/openclaw.mjs\" \"$@\"\n",
		}},
		{name: "batch file", found: true, files: tree{
			"bin/openclaw": "@ECHO off\r\n\"%_prog%\"  \"%dp0%\\..\\my lib\\node_modules\\openclaw\\openclaw.mjs\" %*\r\n",
		}},
		{name: "installer's prefix, off PATH", found: true, files: tree{
			".openclaw/bin/openclaw": "#!/usr/bin/env bash\nexec \"@HOME@/node\" \"@HOME@/" + pkg + "/dist/entry.js\" \"$@\"\n",
		}},
		{name: "wrapper of a wrapper", found: true, files: tree{
			"bin/openclaw":   "exec $HOME/inner/openclaw\n",
			"inner/openclaw": "exec node '@HOME@/" + pkg + "/openclaw.mjs'\n",
		}},
		{name: "wrapper of itself", files: tree{"bin/openclaw": "exec $HOME/bin/openclaw\n"}},
		{name: "another program", files: tree{"bin/openclaw": "\x7fELF" + strings.Repeat("\x00", maxLauncherBytes)}},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := tree{"bin/other": "", pkg + "/openclaw.mjs": "", pkg + "/package.json": "{}", pkg + "/dist/entry.js": ""}
			for name, content := range c.files {
				files[name] = content
			}
			home := files.write(t)
			if c.link != "" {
				must(t, os.Symlink(c.link, filepath.Join(home, "bin", "openclaw")))
			}
			want := ""
			if c.found {
				want = filepath.Join(home, pkg)
			}
			if got := FindPackage(pathOnly(home+"/none:"+home+"/bin"), home); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestFindPackageIgnoresWorkingDirectory(t *testing.T) {
	t.Chdir(tree{"openclaw": "", "openclaw.mjs": "", "package.json": "{}"}.write(t))
	if got := FindPackage(pathOnly(".:"), ""); got != "" {
		t.Errorf("got %q, want none", got)
	}
}

func TestFindRealPackage(t *testing.T) {
	modules, err := filepath.EvalSymlinks(filepath.Join(peertest.Dir(t), "node_modules"))
	must(t, err)
	if got, want := FindPackage(pathOnly(modules+"/.bin"), t.TempDir()), modules+"/openclaw"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func BenchmarkFindPackage(b *testing.B) {
	const usual = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
	for name, path := range map[string]string{"absent": usual, "present": usual + ":" + peertest.Dir(b) + "/node_modules/.bin"} {
		b.Run(name, func(b *testing.B) {
			getenv, home := pathOnly(path), b.TempDir()
			for b.Loop() {
				FindPackage(getenv, home)
			}
		})
	}
}
