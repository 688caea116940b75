package live

import (
	"errors"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/knack-skills/knack/skill"
)

const (
	// A save is several events. They are taken after a lull, or when they do not stop.
	lull, longestWait = 3 * time.Millisecond, 20 * time.Millisecond
	// maxPending bounds the queue; past it a rescan is cheaper.
	maxPending = 1 << 14
)

// A queue gathers the paths that changed and matter.
type queue struct {
	wake chan<- struct{}

	mu          sync.Mutex
	folders     map[string]bool // in which every name matters
	awaited     map[string]bool
	pending     map[string]bool
	lost        bool
	first, last time.Time // when the pending changes came
}

func newQueue(wake chan<- struct{}) *queue {
	return &queue{wake: wake, folders: map[string]bool{}}
}

// read runs until the channels are closed.
func (q *queue) read(events <-chan fsnotify.Event, faults <-chan error) {
	for {
		select {
		case event, open := <-events:
			if !open {
				return
			}
			if path := filepath.Clean(event.Name); q.matters(path, event.Op) {
				q.push(path)
			}
		case err, open := <-faults:
			if !open {
				return
			}
			if !errors.Is(err, syscall.EINVAL) { // only says that a moved folder was removed as well
				q.lose()
			}
		}
	}
}

func (q *queue) matters(path string, op fsnotify.Op) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if name := filepath.Base(path); op == fsnotify.Write && !skill.IsFileName(name) && name != skill.ManifestName {
		return q.awaited[path]
	}
	return q.awaited[path] || q.folders[path] || q.folders[filepath.Dir(path)]
}

func (q *queue) push(path string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.last = time.Now(); q.pending == nil {
		q.pending, q.first = map[string]bool{}, q.last
	}
	if len(q.pending) < maxPending {
		q.pending[path] = true
	} else {
		q.lost = true
	}
	signal(q.wake)
}

func (q *queue) lose() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.lost = true
	signal(q.wake)
}

// changes empties the queue, and says whether some changes are not in it.
func (q *queue) changes() (paths map[string]bool, lost bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.pending != nil && time.Since(q.last) < lull && time.Since(q.first) < longestWait {
		q.mu.Unlock()
		time.Sleep(lull)
		q.mu.Lock()
	}
	paths, lost = q.pending, q.lost
	q.pending, q.lost = nil, false
	return paths, lost
}

func (q *queue) setFolder(dir string, matters bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if matters {
		q.folders[dir] = true
	} else {
		delete(q.folders, dir)
	}
}

func (q *queue) isFolder(dir string) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.folders[dir]
}

func (q *queue) setAwaited(paths map[string]bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.awaited = paths
}
