package cli

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/knack-skills/knack/internal/hubtest"
	"github.com/knack-skills/knack/internal/peertest"
)

// sharedHome is one home that knack, openclaw and clawhub all install into.
type sharedHome struct {
	*testing.T
	dir      string
	registry *hubtest.Registry
}

func newSharedHome(t *testing.T) sharedHome {
	h := sharedHome{t, t.TempDir(), hubtest.Start(t)}
	h.write(filepath.Join(h.dir, ".openclaw", "openclaw.json"), `{"plugins": {"enabled": false}}`)
	return h
}

func (h sharedHome) workspace() string { return filepath.Join(h.dir, ".openclaw", "workspace") }

func (h sharedHome) write(path, text string) {
	h.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		h.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		h.Fatal(err)
	}
}

// publish uses names that the clients' hashes sort differently, or leave out.
func (h sharedHome) publish(slug, version string) {
	h.registry.Add(hubtest.Release{Ref: "@al/" + slug, Version: version, Files: map[string]string{
		"SKILL.md": hubtest.SkillFile(slug, "Release "+version+"."),
		"a_b.md":   "1", "a-b.md": "2", "a/b.md": "3", "B.md": "4", "é & x.md": "5",
		".gitignore": "*.log\n", "run.log": "6",
	}})
}

// command runs `knack skills`, `openclaw skills` or `clawhub`.
func (h sharedHome) command(client string, args ...string) *exec.Cmd {
	first := []string{"skills"}
	if client == "clawhub" {
		first = []string{"--workdir", h.workspace()}
	}
	cmd := peertest.Command(h, h.dir, client, append(first, args...)...)
	cmd.Env = append(cmd.Env, h.registry.Env()...)
	return cmd
}

func (h sharedHome) run(client string, args ...string) []byte {
	h.Helper()
	return peertest.Output(h, h.command(client, args...))
}

func (h sharedHome) wantRelease(folder, version string) {
	h.Helper()
	data, err := os.ReadFile(filepath.Join(h.workspace(), "skills", folder, "SKILL.md"))
	if err != nil || !bytes.Contains(data, []byte("Release "+version+".")) {
		h.Fatalf("%s is not at %s: %v\n%s", folder, version, err, data)
	}
}

// wantEditKept checks that knack sees an edit to another client's install.
func (h sharedHome) wantEditKept(folder string) {
	h.Helper()
	mine := filepath.Join(h.workspace(), "skills", folder, "mine.md")
	h.write(mine, "mine")
	if out, err := h.command("knack", "update", folder).CombinedOutput(); err == nil || !strings.Contains(string(out), "local edits") {
		h.Fatalf("the edit did not stop the update: %v\n%s", err, out)
	}
	if err := os.Remove(mine); err != nil {
		h.Fatal(err)
	}
}

func TestBesideOpenClaw(t *testing.T) {
	if !peertest.Isolated(t) {
		return
	}
	h := newSharedHome(t)
	h.publish("ours", "1.0.0")
	h.publish("theirs", "1.0.0")
	h.run("knack", "install", "@al/ours")
	h.run("openclaw", "install", "@al/theirs")

	var ours, theirs map[string]any
	for client, into := range map[string]*map[string]any{"knack": &ours, "openclaw": &theirs} {
		if err := json.Unmarshal(h.run(client, "verify", "@al/ours"), into); err != nil {
			t.Fatal(err)
		}
	}
	delete(ours, "local")
	if diff := cmp.Diff(theirs, ours); diff != "" {
		t.Errorf("verify (-openclaw +knack):\n%s", diff)
	}

	h.publish("theirs", "2.0.0")
	h.wantEditKept("theirs")
	h.run("knack", "update", "@al/theirs")
	h.wantRelease("theirs", "2.0.0")

	for _, step := range []struct{ client, version string }{{"openclaw", "3.0.0"}, {"knack", "4.0.0"}} {
		h.publish("ours", step.version)
		h.publish("theirs", step.version)
		h.run(step.client, "update", "--all")
		h.wantRelease("ours", step.version)
		h.wantRelease("theirs", step.version)
	}
}

func TestSyncKeepsAnotherClientsUpdate(t *testing.T) {
	if !peertest.Isolated(t) {
		return
	}
	h := newSharedHome(t)
	h.publish("ours", "1.0.0")
	h.run("knack", "install", "@al/ours")
	for _, step := range []struct{ client, version string }{{"openclaw", "2.0.0"}, {"clawhub", "3.0.0"}} {
		h.publish("ours", step.version)
		h.run(step.client, "update", "--all")
		if out, err := h.command("knack", "sync").CombinedOutput(); err == nil || !strings.Contains(string(out), "another client") {
			t.Fatalf("sync after an update by %s: %v\n%s", step.client, err, out)
		}
		h.wantRelease("ours", step.version)
		h.run("knack", "update", "ours")
		h.run("knack", "sync", "--frozen")
		h.wantRelease("ours", step.version)
	}
	h.publish("ours", "4.0.0")
	h.run("clawhub", "update", "--all")
	h.run("knack", "sync", "--force")
	h.wantRelease("ours", "3.0.0")
}

func TestBesideClawHub(t *testing.T) {
	if !peertest.Isolated(t) {
		return
	}
	h := newSharedHome(t)
	publishAll := func(version string) {
		for _, slug := range []string{"ours", "bare", "scoped"} {
			h.publish(slug, version)
		}
	}
	publishAll("1.0.0")
	h.run("knack", "install", "@al/ours")
	h.run("clawhub", "install", "bare")
	h.run("clawhub", "install", "@al/scoped")
	h.wantEditKept("bare")

	for _, step := range []struct{ client, version string }{{"knack", "2.0.0"}, {"clawhub", "3.0.0"}, {"knack", "4.0.0"}} {
		publishAll(step.version)
		h.run(step.client, "update", "--all")
		for _, folder := range []string{"ours", "bare", "@al/scoped"} {
			h.wantRelease(folder, step.version)
		}
	}

	// Each keeps the other's pins.
	h.run("knack", "pin", "ours")
	h.run("clawhub", "pin", "bare")
	publishAll("5.0.0")
	for _, client := range []string{"knack", "clawhub"} {
		h.run(client, "update", "--all")
		h.wantRelease("ours", "4.0.0")
		h.wantRelease("bare", "4.0.0")
	}

	// Each removes what the other installed.
	h.run("knack", "uninstall", "@al/scoped", "--yes")
	h.run("knack", "unpin", "ours")
	h.run("clawhub", "uninstall", "@al/ours", "--yes")
	if list := string(h.run("clawhub", "list")); strings.Contains(list, "scoped") || !strings.Contains(list, "bare") {
		t.Errorf("clawhub lists:\n%s", list)
	}
	if out := string(h.run("knack", "update", "--all")); strings.Contains(out, "Installed ours") {
		t.Errorf("an update brought back what clawhub removed:\n%s", out)
	}
}
