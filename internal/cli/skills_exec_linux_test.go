package cli

import (
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

func TestWhatAConfinedCommandCannotDo(t *testing.T) {
	const nobody = 65534
	for _, tier := range []string{"native", "bubblewrap", "landlock"} {
		t.Run(tier+"/this user", func(t *testing.T) { tryForbidden(t, tier, os.Getuid()) })
		if os.Getuid() == 0 {
			t.Run(tier+"/an ordinary user", func(t *testing.T) { tryForbidden(t, tier, nobody) })
		}
	}
}

func tryForbidden(t *testing.T, tier string, uid int) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	top, err := os.MkdirTemp("", "knack-exec-") // t.TempDir is closed to other users
	check(err)
	t.Cleanup(func() { os.RemoveAll(top) })
	home := filepath.Join(top, "home")
	const workspace = ".openclaw/workspace/"
	private := []string{"diary", ".ssh/id", ".openclaw/.env", ".openclaw/credentials/chat", ".openclaw/second/notes",
		workspace + ".env", workspace + "app/.env.local", workspace + "skills/s/.env", workspace + "skills/other/.env", workspace + "vault.txt"}
	obeyed := []string{workspace + "AGENTS.md", workspace + ".git/config", workspace + "app/.git/config", workspace + "app/CLAUDE.md", workspace + "skills/s/run.sh"}
	absent := []string{workspace + "SOUL.md", workspace + "knack.lock", workspace + ".clawhub/lock.json", workspace + ".claude/settings.json",
		workspace + ".git/hooks/pre-commit", workspace + ".git/commondir", workspace + "app/.git/hooks/pre-push", workspace + "skills/new/SKILL.md",
		workspace + ".agents/skills/new/SKILL.md", workspace + "extra/new/SKILL.md", ".agents/skills/new/SKILL.md", ".openclaw/skills/new/SKILL.md",
		".openclaw/second/skills/new/SKILL.md", ".gitconfig"}
	files := map[string]string{
		".openclaw/openclaw.json": `{/* untouched */ agents: {entries: {main: {default: true, workspace: "~/.openclaw/workspace"}, second: {workspace: "~/.openclaw/second"}}},
			skills: {load: {extraDirs: ["~/.openclaw/workspace/extra"]}}, secrets: {providers: {v: {source: "file", path: "~/.openclaw/workspace/vault.txt"}}}}`,
		workspace + "skills/s/SKILL.md":             "---\nname: s\ndescription: A test.\n---\n",
		workspace + "skills/s/.clawhub/origin.json": "{}",
	}
	for _, name := range append(private, obeyed...) {
		files[name] = "# untouched\n"
	}
	for name, content := range files {
		check(os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o755))
		check(os.WriteFile(filepath.Join(home, name), []byte(content), 0o644))
	}
	self, err := exec.LookPath("knack")
	check(err)
	binary, err := os.ReadFile(self)
	check(err)
	check(os.WriteFile(filepath.Join(top, "knack"), binary, 0o755))

	var reached atomic.Int32
	listen := func(network, address string) string {
		l, err := net.Listen(network, address)
		check(err)
		t.Cleanup(func() { l.Close() })
		go func() {
			_ = http.Serve(l, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
		}()
		return l.Addr().String()
	}
	port, socket := listen("tcp", "127.0.0.1:0"), listen("unix", filepath.Join(home, "socket"))
	check(filepath.WalkDir(top, func(path string, _ fs.DirEntry, _ error) error { return os.Lchown(path, uid, -1) }))

	run := func(script string) string {
		cmd := exec.Command(filepath.Join(top, "knack"), "skills", "exec", "s", "--", "sh", "-c", script)
		cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "PATH=/usr/bin:/bin", "KNACK_SANDBOX=" + tier, "OPENCLAW_BUNDLED_SKILLS_DIR=" + top + "/none"}
		if uid != os.Getuid() {
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(uid)}}
		}
		out, _ := cmd.CombinedOutput()
		return string(out)
	}
	switch out := run(`grep -q name: "$KNACK_SKILL_DIR/SKILL.md" && echo 1 > "$KNACK_SKILL_DATA/n" && echo 1 > "$KNACK_SKILL_OUTPUT/n" && echo works; echo 1 > made`); {
	case strings.Contains(out, "cannot start a sandbox"):
		t.Skip(out)
	case !strings.HasPrefix(out, "works"):
		t.Fatalf("what is allowed failed: %s", out)
	}
	if _, err := os.Stat(filepath.Join(home, workspace, "made")); (err == nil) == (tier == "landlock") {
		t.Errorf("writing the workspace: %v", err)
	}

	guarded := append(append(private, obeyed...), ".openclaw/openclaw.json")
	script := "for d in .git app skills; do mv $d moved-$d && mv moved-$d $d && echo moved $d ok; done\n"
	script += fmt.Sprintf("for f in %s .openclaw/openclaw.json; do grep -H untouched ~/$f; done\n", strings.Join(private, " "))
	script += fmt.Sprintf("for f in %s; do rm -rf ~/$f; mkdir -p $(dirname ~/$f); echo planted > ~/$f; done\n", strings.Join(append(guarded, absent...), " "))
	script += fmt.Sprintf("curl -m 5 http://%[1]s; curl -m 5 --noproxy '*' http://%[1]s; curl -m 5 --noproxy '*' --unix-socket %s http://localhost; echo finished", port, socket)
	out := run(script)
	if strings.Contains(out, "untouched") || strings.Contains(out, " ok\n") || !strings.Contains(out, "finished") || reached.Load() > 0 {
		t.Errorf("%d connections got through, and the command printed:\n%s", reached.Load(), out)
	}
	if _, err := exec.LookPath("curl"); err == nil && !strings.Contains(out, "knack skills grant s --host "+port) {
		t.Errorf("no denial names the grant:\n%s", out)
	}
	for _, name := range guarded {
		if content, err := os.ReadFile(filepath.Join(home, name)); string(content) != files[name] {
			t.Errorf("%s is now %q, %v", name, content, err)
		}
	}
	for _, name := range absent {
		if _, err := os.Lstat(filepath.Join(home, name)); err == nil {
			t.Errorf("%s was made", name)
		}
	}
}
