package live

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/config"
)

const (
	workspace  = ".openclaw/workspace/skills"
	managed    = ".openclaw/skills"
	configFile = ".openclaw/openclaw.json"

	patience = 20 * time.Second // only ends a test that has failed
)

// home is a real home folder with nothing on PATH.
type home struct {
	testing.TB
	dir  string
	opts config.Options
	live *Live

	mu  sync.Mutex
	log bytes.Buffer
}

func newHome(t testing.TB) *home {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	h := &home{TB: t, dir: dir}
	h.must(err)
	h.opts = config.Options{Dir: dir, Environ: []string{
		"HOME=" + dir, "USERPROFILE=" + dir, "PATH=" + h.path("bin"), "OPENCLAW_BUNDLED_SKILLS_DIR=" + h.path("bundled"),
	}}
	return h
}

func (h *home) open(maxWatches int) *catalog.Snapshot {
	h.Helper()
	l, err := open(h.opts, slog.New(slog.NewTextHandler(h, nil)), maxWatches)
	h.must(err)
	h.live = l
	h.Cleanup(func() { h.must(l.Close()) })
	return h.snapshot()
}

func (h *home) Write(p []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.log.Write(p)
}

func (h *home) logged(message string) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return strings.Count(h.log.String(), message)
}

func (h *home) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *home) path(name string) string { return filepath.Join(h.dir, filepath.FromSlash(name)) }

func (h *home) put(name, content string) error {
	if err := os.MkdirAll(filepath.Dir(h.path(name)), 0o755); err != nil {
		return err
	}
	return os.WriteFile(h.path(name), []byte(content), 0o755)
}

func (h *home) write(name, content string) {
	h.Helper()
	h.must(h.put(name, content))
}

func skillText(name, description string, lines ...string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: %s\n%s---\nDo it.\n", name, description, strings.Join(append(lines, ""), "\n"))
}

func (h *home) skill(dir, description string, lines ...string) {
	h.Helper()
	h.write(dir+"/SKILL.md", skillText(filepath.Base(dir), description, lines...))
}

func (h *home) snapshot() *catalog.Snapshot {
	h.Helper()
	snap, err := h.live.Snapshot("")
	h.must(err)
	return snap
}

func (h *home) watches() int {
	h.live.mu.Lock()
	defer h.live.mu.Unlock()
	if h.live.watcher == nil {
		return 0
	}
	return len(h.live.watcher.notify.WatchList())
}

// hear waits for announcements, asking for nothing between them, until the Snapshot is as wanted.
func (h *home) hear(changed <-chan struct{}, wanted func(*catalog.Snapshot) bool) {
	h.Helper()
	for {
		select {
		case <-changed:
		case <-time.After(patience):
			h.Fatal("the change was not announced")
		}
		if wanted(h.snapshot()) {
			return
		}
	}
}

func offers(name, description string) func(*catalog.Snapshot) bool {
	return func(snap *catalog.Snapshot) bool {
		e, err := snap.Lookup(name)
		return err == nil && e.Offered() && e.Description == description
	}
}

func not(f func(*catalog.Snapshot) bool) func(*catalog.Snapshot) bool {
	return func(snap *catalog.Snapshot) bool { return !f(snap) }
}

func (h *home) dump(snap *catalog.Snapshot) string {
	data, err := json.MarshalIndent([]any{snap.ID(), snap.Roots, snap.Skills, snap.Diagnostics, snap.Prompt()}, "", " ")
	h.must(err)
	return string(data)
}

func (h *home) fresh() string {
	cfg, err := config.Load(h.opts)
	h.must(err)
	snap, err := catalog.Load(cfg, catalog.Options{})
	h.must(err)
	return h.dump(snap)
}
