// Package live keeps the config and each agent's skills current for a process that stays up.
//
// Skill folders are watched, one watch each. The few paths outside them that
// matter (config files, roots, links, programs) are checked whenever a Snapshot
// is asked for. With skills.load.watch off, or no watches left, so is every folder.
package live

import (
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/config"
)

// pollInterval is how soon subscribers hear of what no watch covers, such as a new program.
const pollInterval = 500 * time.Millisecond

// Live is safe for concurrent use.
type Live struct {
	log        *slog.Logger
	maxWatches int
	wake       chan struct{}
	done       chan struct{}
	background sync.WaitGroup

	mu          sync.Mutex
	settings    settings
	loader      *catalog.Loader
	watcher     *watcher // nil while nothing is watched
	cannotWatch bool     // closed, or out of watches
	remotes     []*catalog.Remote
	snaps       map[string]*catalog.Snapshot // the latest of each agent that was asked for
	subscribers map[chan struct{}]bool
	stop        func()
}

// Open reads the config, which must be sound, and starts watching. An agent's
// skills are read when they are first asked for. A nil log drops the notices.
func Open(opts config.Options, log *slog.Logger) (*Live, error) { return open(opts, log, watchLimit()) }

func open(opts config.Options, log *slog.Logger, maxWatches int) (*Live, error) {
	if log == nil {
		log = slog.New(slog.DiscardHandler)
	}
	l := &Live{
		log: log, maxWatches: maxWatches, wake: make(chan struct{}, 1), done: make(chan struct{}),
		settings: settings{opts: opts}, loader: new(catalog.Loader),
		snaps: map[string]*catalog.Snapshot{}, subscribers: map[chan struct{}]bool{},
	}
	if err := l.settings.load(); err != nil {
		return nil, err
	}
	l.stop = sync.OnceFunc(func() { close(l.done) })
	l.adjustWatcher()
	signal(l.wake)
	l.background.Go(l.follow)
	return l, nil
}

// Snapshot returns an agent's skills, the same pointer while nothing changed.
// "" is the default agent. An edit in a watched folder takes a moment to
// arrive; after writing one yourself, call [Live.Rescan].
func (l *Live) Snapshot(agentID string) (*catalog.Snapshot, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.catchUp()
	return l.load(agentID)
}

// Config returns the current config. While the file is broken, that is the
// last good one, with a warning "config-broken".
func (l *Live) Config() *config.Config {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.refreshConfig()
	return l.settings.current
}

// Rescan checks every folder, so that the next Snapshot shows all that was written before.
func (l *Live) Rescan() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.loader.Rescan()
	l.refreshAll()
}

// SetRemotes replaces the other machines whose programs and skills count.
func (l *Live) SetRemotes(remotes []*catalog.Remote) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.remotes = slices.Clone(remotes)
	l.refreshAll()
}

// Subscribe returns a channel that gets a value after the config, or a Snapshot
// that was asked for, has changed. Changes merge while nobody receives. It is never closed.
func (l *Live) Subscribe() (changed <-chan struct{}, cancel func()) {
	ch := make(chan struct{}, 1)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.subscribers[ch] = true
	return ch, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.subscribers, ch)
	}
}

// Close stops watching. Snapshot still works, by rescanning.
func (l *Live) Close() error {
	l.stop()
	l.background.Wait()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cannotWatch = true
	return l.stopWatching()
}

// follow takes up changes as they come, for the subscribers' sake.
func (l *Live) follow() {
	tick := time.NewTicker(pollInterval)
	defer tick.Stop()
	for {
		woken := false
		select {
		case <-l.done:
			return
		case <-l.wake:
			woken = true
		case <-tick.C:
		}
		l.mu.Lock()
		if l.watcher != nil && (woken || len(l.subscribers) > 0) {
			l.refreshAll()
			l.awaitPaths()
		}
		l.mu.Unlock()
	}
}

func (l *Live) refreshAll() {
	l.catchUp()
	for id := range l.snaps {
		if _, err := l.load(id); err != nil { // the config no longer has this agent
			delete(l.snaps, id)
		}
	}
}

// catchUp tells the loader what the watcher saw.
func (l *Live) catchUp() {
	if l.watcher != nil {
		paths, lost := l.watcher.changes()
		for path := range paths {
			l.loader.Changed(path)
		}
		if lost {
			l.log.Info("too many changes at once; rescanning the skills")
			l.loader.Rescan()
		}
	}
	l.refreshConfig()
}

func (l *Live) refreshConfig() {
	before := l.settings.current
	err := l.settings.refresh()
	if l.settings.current == before {
		return
	}
	if err != nil {
		l.log.Warn("the config is broken; keeping the last good one", "error", err)
	} else {
		l.log.Info("config reloaded", "path", l.settings.current.Paths.File)
	}
	l.adjustWatcher()
	l.announce()
}

func (l *Live) load(agentID string) (*catalog.Snapshot, error) {
	snap, err := l.loader.Load(l.settings.current, catalog.Options{Agent: agentID, Remotes: l.remotes})
	if l.watcher != nil {
		if err := l.watcher.failure(); err != nil {
			l.giveUpWatching(err)
		}
	}
	if err != nil {
		return nil, err
	}
	if last := l.snaps[snap.Agent.ID]; snap != last {
		l.snaps[snap.Agent.ID] = snap
		l.log.Info("skills loaded", "agent", snap.Agent.ID, "skills", len(snap.Skills))
		if last != nil {
			l.announce()
		}
		signal(l.wake) // its roots may be new
	}
	return snap, nil
}

func (l *Live) announce() {
	for ch := range l.subscribers {
		signal(ch)
	}
}

// awaitPaths asks to be woken when a config file or a root is made, changed or replaced.
func (l *Live) awaitPaths() {
	if l.watcher == nil {
		return
	}
	paths := l.settings.paths()
	for _, snap := range l.snaps {
		for _, root := range snap.Roots {
			paths = append(paths, root.Dir)
		}
	}
	l.watcher.await(paths)
}

// adjustWatcher obeys skills.load.watch.
func (l *Live) adjustWatcher() {
	switch wanted := l.settings.current.Skills.Load.Watch && !l.cannotWatch; {
	case !wanted:
		_ = l.stopWatching() // nothing depends on the watcher any more
	case l.watcher == nil:
		w, err := newWatcher(l.wake, l.maxWatches)
		if err != nil {
			l.giveUpWatching(err)
			return
		}
		l.watcher, l.loader = w, catalog.NewLoader(w)
		signal(l.wake)
	}
}

// giveUpWatching frees every watch, since other programs draw on the same supply.
func (l *Live) giveUpWatching(cause error) {
	l.log.Warn("cannot watch the skill folders, so they are rescanned on each request", "error", cause, "fix", raiseWatchLimit)
	l.cannotWatch = true
	l.adjustWatcher()
}

func (l *Live) stopWatching() error {
	w := l.watcher
	if w == nil {
		return nil
	}
	l.watcher = nil
	l.loader.Unwatch()
	return w.close()
}

func signal(ch chan<- struct{}) {
	select {
	case ch <- struct{}{}:
	default:
	}
}
