package localauth_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/knack-skills/knack/config"
	"github.com/knack-skills/knack/internal/localauth"
)

func TestGuard(t *testing.T) {
	ok := http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
	for _, c := range []struct {
		token, authorization, host, origin string
		want                               int
	}{
		{"t0k", "Bearer t0k", "127.0.0.1:80", "", 200},
		{"t0k", "bearer  t0k", "LOCALHOST:80", "http://localhost:80", 200},
		{"t0k", "Bearer t0k", "[::1]:80", "", 200},
		{"t0k", "", "localhost", "", 401},
		{"t0k", "Bearer t0", "localhost", "", 401},
		{"t0k", "Basic t0k", "localhost", "", 401},
		{"", "Bearer ", "localhost", "", 401},
		{"t0k", "Bearer t0k", "site.example", "", 403},
		{"t0k", "Bearer t0k", "localhost.site.example", "http://localhost.site.example", 403},
		{"t0k", "Bearer t0k", "localhost:80", "http://localhost:81", 403},
		{"t0k", "Bearer t0k", "localhost:80", "null", 403},
	} {
		r, w := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
		r.Host = c.host
		r.Header.Set("Authorization", c.authorization)
		r.Header.Set("Origin", c.origin)
		if localauth.Guard(c.token, ok).ServeHTTP(w, r); w.Code != c.want {
			t.Errorf("%+v: got %d", c, w.Code)
		}
	}
}

func TestListenDefaultsToLoopback(t *testing.T) {
	for _, addr := range []string{"0", ":0"} {
		listener, err := localauth.Listen(addr)
		if err != nil {
			t.Fatal(err)
		}
		if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
			t.Errorf("%q bound %s", addr, listener.Addr())
		}
		listener.Close()
	}
}

func load(t *testing.T, settings string) *config.Config {
	t.Helper()
	state := t.TempDir()
	if err := os.WriteFile(filepath.Join(state, "openclaw.json"), []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	cfg, err := config.Load(config.Options{Dir: state, Environ: []string{"HOME=" + state, "OPENCLAW_STATE_DIR=" + state, "SET=from-env"}})
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func TestTokenIsGeneratedOnce(t *testing.T) {
	cfg := load(t, "{}")
	tokens := make([]string, 8)
	var wg sync.WaitGroup
	for i := range tokens {
		wg.Go(func() {
			var err error
			if tokens[i], err = localauth.Token(t.Context(), cfg); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if tokens = slices.Compact(tokens); len(tokens) != 1 || len(tokens[0]) < 26 {
		t.Fatalf("tokens: %q", tokens)
	}
	if runtime.GOOS == "windows" {
		return
	}
	if err := os.Chmod(localauth.TokenFile(cfg.Paths), 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := localauth.Token(t.Context(), cfg); err == nil || !strings.Contains(err.Error(), "other users") {
		t.Errorf("a token that others can read: %v", err)
	}
}

func TestConfiguredToken(t *testing.T) {
	for setting, want := range map[string]string{"plain": "plain", "${SET}": "from-env", "${UNSET}": ""} {
		cfg := load(t, `{gateway: {auth: {token: "`+setting+`"}}}`)
		if got, err := localauth.Token(t.Context(), cfg); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v", setting, got, err)
		}
		if _, err := os.Stat(localauth.TokenFile(cfg.Paths)); err == nil {
			t.Errorf("%s: a token was generated", setting)
		}
	}
}
