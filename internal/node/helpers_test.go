package node

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/config"
	"github.com/knack-skills/knack/internal/live"
	"github.com/knack-skills/knack/internal/run/sandbox"
)

const (
	gatewayVariable = "NODE_TEST_GATEWAY"
	testBeat        = 700 * time.Millisecond
)

// TestMain doubles as a node, so that tests can give one a process and a PATH of its own.
func TestMain(m *testing.M) {
	sandbox.Init()
	url := os.Getenv(gatewayVariable)
	if url == "" {
		os.Exit(m.Run())
	}
	skills, err := live.Open(config.Options{}, nil)
	if err == nil {
		err = Run(context.Background(), Options{
			URL: url, Name: os.Args[1], Skills: skills, Log: slog.New(slog.NewTextHandler(os.Stderr, nil)),
			heartbeat: testBeat, interval: 50 * time.Millisecond,
		})
	}
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}

// A home is one machine's files. Its PATH is its bin folder.
type home struct {
	*testing.T
	dir string
}

func newHome(t *testing.T) home { return home{t, t.TempDir()} }

func (h home) path(name string) string { return filepath.Join(h.dir, name) }

func (h home) environ() []string {
	return []string{"HOME=" + h.dir, "USERPROFILE=" + h.dir, "PATH=" + h.path("bin"), "OPENCLAW_BUNDLED_SKILLS_DIR=" + h.path("bundled")}
}

func (h home) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h home) write(name, content string) {
	h.Helper()
	h.must(os.MkdirAll(filepath.Dir(h.path(name)), 0o755))
	h.must(os.WriteFile(h.path("draft"), []byte(content), 0o755))
	h.must(os.Rename(h.path("draft"), h.path(name)))
}

func (h home) read(name string) string {
	data, _ := os.ReadFile(h.path(name))
	return string(data)
}

func (h home) configure(json5 string) { h.write(".openclaw/openclaw.json", json5) }

func skillFile(name, gates string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: Does %[1]s\nmetadata: {\"openclaw\": {%s}}\n---\nRun {baseDir}/go.sh\n", name, gates)
}

func (h home) skill(name, gates string) {
	h.write(".openclaw/skills/"+name+"/SKILL.md", skillFile(name, gates))
}

func (h home) eventually(what string, holds func() bool) {
	h.Helper()
	for deadline := time.Now().Add(15 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			h.Fatalf("never happened: %s", what)
		}
	}
}

type gateway struct {
	home
	hub    *Hub
	skills *live.Live
	server *httptest.Server
}

func (h home) serve() *gateway {
	skills, err := live.Open(config.Options{Environ: h.environ(), Dir: h.dir}, nil)
	h.must(err)
	hub, err := NewHub(skills, nil)
	h.must(err)
	hub.heartbeat = testBeat
	mux := http.NewServeMux()
	mux.Handle(DialPath, hub.DialHandler())
	mux.Handle("/", hub.OperatorHandler())
	g := &gateway{h, hub, skills, httptest.NewServer(mux)}
	h.Cleanup(func() {
		hub.Close()
		g.server.Close()
		skills.Close()
	})
	return g
}

// offered returns the skill if the gateway's agent may use it.
func (g *gateway) offered(name string) *catalog.Entry {
	snap, err := g.skills.Snapshot("")
	g.must(err)
	if e, err := snap.Lookup(name); err == nil && e.Offered() {
		return e
	}
	return nil
}

func (g *gateway) awaitSkill(name string, present bool) {
	g.Helper()
	g.eventually(fmt.Sprintf("%s offered: %t", name, present), func() bool { return (g.offered(name) != nil) == present })
}

func (g *gateway) awaitState(name string, state State) (info Info) {
	g.Helper()
	g.eventually(name+" is "+string(state), func() bool {
		list := g.hub.List()
		i := slices.IndexFunc(list, func(n Info) bool { return n.Name == name && n.State == state })
		if i >= 0 {
			info = list[i]
		}
		return i >= 0
	})
	return info
}

func (g *gateway) pair(name string) {
	g.Helper()
	_, err := g.hub.Approve(g.awaitState(name, Pending).Code)
	g.must(err)
}
