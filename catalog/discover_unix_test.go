//go:build unix

package catalog

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func (h *testHome) link(name, target string) {
	h.Helper()
	h.must(os.MkdirAll(filepath.Dir(h.path(name)), 0o755))
	h.must(os.Symlink(h.path(target), h.path(name)))
}

func TestOneBadFolderCostsOneDiagnostic(t *testing.T) {
	const bad, file = workspaceRoot + "/bad", workspaceRoot + "/bad/SKILL.md"
	for name, spoil := range map[string]func(*testHome){
		"1 GB file": func(h *testHome) {
			h.skill(bad)
			h.must(os.Truncate(h.path(file), 1<<30))
		},
		"named pipe": func(h *testHome) {
			h.must(os.Mkdir(h.path(bad), 0o755))
			h.must(syscall.Mkfifo(h.path(file), 0o644))
		},
		"link to a named pipe": func(h *testHome) {
			h.link(file, bad+"/pipe")
			h.must(syscall.Mkfifo(h.path(bad+"/pipe"), 0o644))
		},
		"link to itself":       func(h *testHome) { h.link(bad, bad) },
		"link to the root":     func(h *testHome) { h.link(bad+"/again", workspaceRoot) },
		"dangling link":        func(h *testHome) { h.link(bad, "gone") },
		"file links to itself": func(h *testHome) { h.link(file, file) },
		"folder links out": func(h *testHome) {
			h.skill("outside/bad")
			h.link(bad, "outside/bad")
		},
		"file links out": func(h *testHome) {
			h.write("secret", "a private paragraph")
			h.link(file, "secret")
		},
		"too deep": func(h *testHome) { h.skill(workspaceRoot + "/1/2/3/4/5/6/bad") },
		"endless":  func(h *testHome) { h.write(bad+strings.Repeat("/d", 40)+"/file", "") },
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			h.skill(workspaceRoot + "/good")
			spoil(h)
			snap := h.load()
			wantNames(t, snap, "good")
			if len(snap.Diagnostics) != 1 || !strings.Contains(snap.Diagnostics[0].Path, "/bad") {
				t.Errorf("diagnostics: %v", snap.Diagnostics)
			}
		})
	}
}

func TestLinksThatMayLeave(t *testing.T) {
	h := newHome(t)
	h.config(`{skills: {load: {allowSymlinkTargets: ["~/trusted"]}}}`)
	for _, dir := range []string{"trusted/a", "trusted-not/b", "any/c", "any/d"} {
		h.skill(dir)
	}
	h.link(workspaceRoot+"/a", "trusted/a")
	h.link(workspaceRoot+"/b", "trusted-not/b")
	h.link(".openclaw/skills/c", "any/c")
	h.link(".agents/skills/c", "any/c")
	h.link(".openclaw/agents/main/agent/workshop-skills/d", "any/d")
	snap := h.load()
	wantNames(t, snap, "a", "c")
	wantCodes(t, snap.Diagnostics, "link-escapes", "link-escapes")
	if c := snap.Skills[1]; c.Source != Personal || c.Dir != h.path("any/c") || len(c.Shadowed) != 0 {
		t.Errorf("one folder reached from two roots: %+v, shadowing %d", c.Copy, len(c.Shadowed))
	}
}

func TestLinksBetweenGroupsEnd(t *testing.T) {
	h := newHome(t)
	h.skill(workspaceRoot + "/x/one")
	h.skill(workspaceRoot + "/y/two")
	h.link(workspaceRoot+"/x/to-y", workspaceRoot+"/y")
	h.link(workspaceRoot+"/y/to-x", workspaceRoot+"/x")
	snap := h.load()
	wantNames(t, snap, "one", "two")
	wantCodes(t, snap.Diagnostics, "link-repeats", "link-repeats")
}

func TestHardLinkLoadsWithAWarning(t *testing.T) {
	h := newHome(t)
	h.skill(workspaceRoot + "/a")
	h.must(os.Link(h.path(workspaceRoot+"/a/SKILL.md"), h.path("twin")))
	snap := h.load()
	wantNames(t, snap, "a")
	wantCodes(t, snap.Diagnostics, "hard-link")
}

func TestFSStaysInsideTheSkill(t *testing.T) {
	h := newHome(t)
	h.skill(workspaceRoot + "/a")
	h.write(workspaceRoot+"/a/notes/inner", "inner")
	h.write("private/secret", "secret")
	h.link(workspaceRoot+"/a/out", "private")
	fsys := h.load().Skills[0].FS()
	if data, err := fs.ReadFile(fsys, "notes/inner"); string(data) != "inner" {
		t.Errorf("notes/inner: %q, %v", data, err)
	}
	for _, name := range []string{"out/secret", "../../../../private/secret", h.path("private/secret")} {
		if data, err := fs.ReadFile(fsys, name); err == nil {
			t.Errorf("%s gave %q", name, data)
		}
	}
}

func TestProgramsMustBeExecutableFiles(t *testing.T) {
	h := newHome(t)
	h.write("bin/runs", "")
	h.write("bin/data", "")
	h.must(os.Chmod(h.path("bin/data"), 0o644))
	h.write("bin/folder/x", "")
	host := newHost("linux", h.path("bin"), "", nil)
	for name, want := range map[string]bool{"runs": true, h.path("bin/runs"): true, "data": false, "folder": false, "../bin/runs": false} {
		if got := host.LookPath(name) != ""; got != want {
			t.Errorf("LookPath(%q) found: %v", name, got)
		}
	}
}
