package cli

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// askServer runs a skills command, in a home with a token of its own, against a server that gives answer.
func askServer(t *testing.T, status int, answer, command string) (output string, err error) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if got := r.Header.Get("Authorization"); strings.Contains(got, "local-token") {
			t.Errorf("the local token was sent: %s", got)
		}
		w.WriteHeader(status)
		_, _ = w.Write([]byte(answer))
	}))
	defer server.Close()
	home := t.TempDir()
	config := filepath.Join(home, "openclaw.json")
	if err := os.WriteFile(config, []byte(`{gateway: {auth: {token: "local-token"}}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "knack", strings.Fields("skills "+command+" --gateway "+server.URL)...)
	cmd.Env = []string{"HOME=" + home, "USERPROFILE=" + home, "OPENCLAW_STATE_DIR=" + home, "SYSTEMROOT=" + os.Getenv("SYSTEMROOT")}
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func viewCommands() []string {
	return []string{"list -v", "check -v", "check", "info a", "why a", "list --json", "check --json", "info a --json", "why a --json"}
}

func TestAGatewaysTextStaysText(t *testing.T) {
	// One document that answers every route, with each X made unsafe.
	const report = `{"root": X, "workspaceDir": X, "agentId": X, "name": X, "description": X, "emoji": X, "state": X, "found": true,
		"source": X, "reason": X, "version": X, "node": X, "filePath": X, "tools": [X], "near": [X], "command": X,
		"skills": [{"name": X, "missing": {"bins": [X]}}], "clawhub": {X: [{X: X}, null]}, "install": [{"label": X}], "prompt": {"fit": X},
		"rows": [{"name": X, "state": X, "source": X, "needs": X, "reason": X, "description": X}],
		"gates": [{"kind": "bins", "wants": [X], "seen": X}], "steps": [{"stage": X, "detail": X, "fix": X}],
		"confinement": {"tier": X, "reason": X, "gaps": [X]},
		"diagnostics": [{"severity": X, "path": X, "message": X, "fix": X}, {"severity": "error", "path": X, "message": X}]}`
	const failure = `{"error": {"message": X, "hint": X, "skill": X, "near": [X]}}`
	unsafe, err := json.Marshal("\x1b[31m\u009b2J\u202eshown\r\nforged")
	if err != nil {
		t.Fatal(err)
	}
	acts := regexp.MustCompile(`(?m)[\x1b\x{9b}\x{202e}\r]|^forged`)
	for status, answer := range map[int]string{http.StatusOK: report, http.StatusNotFound: failure} {
		for _, command := range viewCommands() {
			out, err := askServer(t, status, strings.ReplaceAll(answer, "X", string(unsafe)), command)
			if (err == nil) != (status == http.StatusOK) || !strings.Contains(out, "shown") || acts.MatchString(out) {
				t.Errorf("%s, status %d: %v: %q", command, status, err, out)
			}
		}
	}
}

func TestAnotherServersAnswerIsNoView(t *testing.T) {
	for _, answer := range []string{`{"ok": true}`, "<html>"} {
		for _, command := range viewCommands() {
			if out, err := askServer(t, http.StatusOK, answer, command); err == nil || !strings.Contains(out, "did not answer as a knack gateway") {
				t.Errorf("%s, given %s: %v: %s", command, answer, err, out)
			}
		}
	}
}
