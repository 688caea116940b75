package live

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"

	"github.com/fsnotify/fsnotify"

	"github.com/knack-skills/knack/internal/stamp"
)

const raiseWatchLimit = "on Linux, raise fs.inotify.max_user_watches and max_user_instances; or set skills.load.watch to false"

// watchLimit is the most folders to watch. Only inotify has cheap watches:
// kqueue opens every file in the folder, and Windows keeps a buffer for each.
func watchLimit() int {
	if runtime.GOOS == "linux" {
		return math.MaxInt
	}
	return 1000
}

// A watcher holds the watches, and is the loader's catalog.Watcher.
type watcher struct {
	*queue
	notify *fsnotify.Watcher
	limit  int
	reader sync.WaitGroup

	// The reader must never wait for mu: fsnotify holds its own lock while it sends.
	mu      sync.Mutex
	ids     map[string]stamp.ID // of each watched folder
	dirs    map[stamp.ID]string
	parents map[string]bool // watched for the sake of an awaited path
	err     error
}

func newWatcher(wake chan<- struct{}, limit int) (*watcher, error) {
	notify, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	w := &watcher{queue: newQueue(wake), notify: notify, limit: limit, ids: map[string]stamp.ID{}, dirs: map[stamp.ID]string{}}
	w.reader.Go(func() { w.read(notify.Events, notify.Errors) })
	return w, nil
}

func (w *watcher) close() error {
	defer w.reader.Wait()
	return w.notify.Close()
}

// failure returns why no more watches can be had, or nil.
func (w *watcher) failure() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}

func (w *watcher) Add(dir string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.setFolder(dir, true)
	return w.watch(dir)
}

func (w *watcher) Remove(dir string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.setFolder(dir, false); !w.parents[dir] {
		w.unwatch(dir)
	}
}

// watch renews the watch each time, since the system drops that of a folder that was moved or removed.
func (w *watcher) watch(dir string) bool {
	folder := stamp.Identity(dir)
	id := folder.ID()
	if w.err != nil || id == (stamp.ID{}) {
		return false
	}
	if w.ids[dir] != id {
		w.unwatch(dir)
	}
	// A watch belongs to the folder and not to its path, and reports under the first path given.
	if other, taken := w.dirs[id]; taken && other != dir {
		if stamp.Identity(other).ID() == id { // mounted twice
			return false
		}
		w.unwatch(other)
		w.push(other)
	}
	if _, renewed := w.ids[dir]; !renewed && len(w.ids) >= w.limit {
		w.err = fmt.Errorf("there are over %d folders", w.limit)
		return false
	}
	if err := w.notify.Add(dir); err != nil {
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.ENOTDIR) && !errors.Is(err, syscall.ELOOP) {
			w.err = err
		}
		return false
	}
	w.ids[dir], w.dirs[id] = id, dir
	if folder.Differs() { // replaced meanwhile, so it is unknown which one is watched
		w.unwatch(dir)
		w.push(dir)
		return false
	}
	return true
}

func (w *watcher) unwatch(dir string) {
	if id, ok := w.ids[dir]; ok {
		delete(w.ids, dir)
		delete(w.dirs, id)
		_ = w.notify.Remove(dir) // it may have gone with its folder
	}
}

// await watches the nearest existing parent of each path, in place of those awaited before.
func (w *watcher) await(paths []string) {
	awaited, parents := map[string]bool{}, map[string]bool{}
	for _, path := range paths {
		path = firstUnsure(path)
		awaited[path], awaited[filepath.Dir(path)], parents[filepath.Dir(path)] = true, true, true
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.setAwaited(awaited)
	for dir := range w.parents {
		if !parents[dir] && !w.isFolder(dir) {
			w.unwatch(dir)
		}
	}
	for dir := range parents {
		if !w.isFolder(dir) {
			w.watch(dir)
		}
	}
	if !maps.Equal(parents, w.parents) {
		signal(w.wake) // a path may have come before its watch did
	}
	w.parents = parents
}

// firstUnsure resolves path, or cuts it after its first name that does not exist.
func firstUnsure(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	dir := filepath.Dir(path)
	if dir == path {
		return path
	}
	dir = firstUnsure(dir)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return dir
	}
	return filepath.Join(dir, filepath.Base(path))
}
