// Package live keeps the config and each agent's skills current for a process that stays up.
package live

import (
	"log/slog"
	"reflect"
	"sync"
	"time"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/config"
)

// Live is safe for concurrent use.
type Live struct {
	opts config.Options
	log  *slog.Logger
	stop func()

	mu          sync.Mutex
	cfg         *config.Config
	snaps       map[string]*catalog.Snapshot
	subscribers map[chan struct{}]bool
}

// Open reads the config and starts watching. A nil log drops the notices.
func Open(opts config.Options, log *slog.Logger) (*Live, error) {
	cfg, err := config.Load(opts)
	if err != nil {
		return nil, err
	}
	if log == nil {
		log = slog.New(slog.DiscardHandler)
	}
	done := make(chan struct{})
	l := &Live{opts: opts, log: log, cfg: cfg, snaps: map[string]*catalog.Snapshot{}, subscribers: map[chan struct{}]bool{}}
	l.stop = sync.OnceFunc(func() { close(done) })
	go func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(200 * time.Millisecond):
				l.poll()
			}
		}
	}()
	return l, nil
}

func (l *Live) poll() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if cfg, err := config.Load(l.opts); err == nil {
		l.cfg = cfg
	}
	for id, old := range l.snaps {
		snap, err := catalog.Load(l.cfg, catalog.Options{Agent: id})
		if err != nil || snap.ID() == old.ID() && reflect.DeepEqual(snap.Config.Skills, old.Config.Skills) {
			continue
		}
		l.snaps[id] = snap
		for ch := range l.subscribers {
			select {
			case ch <- struct{}{}:
			default:
			}
		}
	}
}

// Snapshot returns an agent's skills, the same pointer while nothing changed. "" is the default agent.
func (l *Live) Snapshot(agentID string) (*catalog.Snapshot, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.snaps[agentID] == nil {
		snap, err := catalog.Load(l.cfg, catalog.Options{Agent: agentID})
		if err != nil {
			return nil, err
		}
		l.snaps[agentID] = snap
	}
	return l.snaps[agentID], nil
}

// Config returns the last config that could be read.
func (l *Live) Config() *config.Config {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.cfg
}

// Subscribe returns a channel that gets a value after a Snapshot that was asked
// for has changed. Changes merge while nobody receives. It is never closed.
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

// Close stops watching.
func (l *Live) Close() error {
	l.stop()
	return nil
}
