package login

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/knack-skills/knack/config"
	"github.com/knack-skills/knack/hub"
)

type home struct {
	*testing.T
	dir string
	env map[string]string
}

func newHome(t *testing.T) home { return home{t, t.TempDir(), map[string]string{}} }

func (h home) tryOpen() (*Logins, error) {
	return open(config.Paths{OSHome: h.dir, Data: h.dir}, func(name string) string { return h.env[name] })
}

func (h home) open() *Logins {
	l, err := h.tryOpen()
	h.check(err)
	return l
}

func (h home) check(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h home) write(path, content string) {
	h.check(os.MkdirAll(filepath.Dir(path), 0o700))
	h.check(os.WriteFile(path, []byte(content), 0o644))
}

func (h home) want(registry, wantRegistry, token string, unencrypted bool) {
	h.Helper()
	if c := h.open().Client(registry); c.Registry != wantRegistry || c.Token != token || c.AllowUnencrypted != unencrypted {
		h.Errorf("client for %q: %+v", registry, c)
	}
}

func TestEachTokenHasOneRegistry(t *testing.T) {
	h := newHome(t)
	h.want("", hub.DefaultRegistry, "", false)

	legacy := clawHubPaths(runtime.GOOS, h.dir, func(string) string { return "" })[1]
	h.write(legacy, "\ufeff"+`{"registry": "https://A.test/", "token": "a"}`)
	h.want("", "https://a.test", "a", true)
	for _, other := range []string{hub.DefaultRegistry, "http://a.test", "https://a.test:8443", "https://a.test/team"} {
		h.want(other, other, "", false)
	}

	h.check(h.open().Save(t.Context(), "http://b.test", "b", false))
	h.want("", "https://a.test", "a", true)
	h.want("HTTP://b.test:80/", "http://b.test", "b", true)

	// With no registry in the environment, its token is the public one's.
	h.env["CLAWHUB_TOKEN"] = "e"
	h.want("", "https://a.test", "a", true)
	h.want(hub.DefaultRegistry, hub.DefaultRegistry, "e", false)
	h.env["CLAWHUB_URL"] = "http://c.test"
	h.want("", "http://c.test", "e", false)
	h.want(hub.DefaultRegistry, hub.DefaultRegistry, "", false)
}

func TestBadInput(t *testing.T) {
	h := newHome(t)
	h.env["CLAWHUB_CONFIG_PATH"] = filepath.Join(h.dir, "clawhub.json")
	h.write(h.env["CLAWHUB_CONFIG_PATH"], `{"token": "whose?"}`)
	h.want("", hub.DefaultRegistry, "", false)

	h.env["CLAWHUB_URL"] = "ftp://a.test"
	if _, err := h.tryOpen(); err == nil || !strings.HasPrefix(err.Error(), "CLAWHUB_URL: ") {
		t.Errorf("bad address: %v", err)
	}
	h.write(filepath.Join(h.dir, "logins.json"), `{"version": 2, "registries": []}`)
	if _, err := h.tryOpen(); err == nil || !strings.Contains(err.Error(), "newer knack") {
		t.Errorf("newer format: %v", err)
	}
}

func TestLoginsAtOnce(t *testing.T) {
	h := newHome(t)
	path := filepath.Join(h.dir, "logins.json")
	h.write(path, `{"version": 1}`)
	l := h.open()
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			if err := l.Save(t.Context(), fmt.Sprintf("https://%d.test", i), "t", false); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if got := h.open().Registries(); len(got) != 8 {
		t.Errorf("saved %v", got)
	}
	info, err := os.Stat(path)
	h.check(err)
	if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v", info.Mode())
	}
}
