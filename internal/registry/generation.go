package registry

import (
	"context"
	"hash/crc32"
	"strings"
	"sync/atomic"

	"github.com/knack-skills/knack/internal/registry/db"
)

// generations say when things last changed, as far as this process has heard.
type generations struct {
	latest   atomic.Uint64
	allNames atomic.Uint64
	names    [1 << 13]atomic.Uint64 // by hash: slugs that share a place cost each other a cache miss
}

func (g *generations) of(slug string) *atomic.Uint64 {
	if slug == "" {
		return &g.allNames
	}
	return &g.names[crc32.ChecksumIEEE([]byte(slug))%uint32(len(g.names))]
}

// advance takes in every change up to a generation. That comes last, so whoever reads it finds the rest done.
func (g *generations) advance(to uint64, changes []db.NameChange) {
	for _, c := range changes {
		raise(g.of(c.Slug), c.Generation)
	}
	raise(&g.latest, to)
}

func raise(n *atomic.Uint64, to uint64) {
	for now := n.Load(); now < to && !n.CompareAndSwap(now, to); {
		now = n.Load()
	}
}

// Generation rises whenever what readers may see changes: at once for a change made here, and
// within a second for another process's. It costs one atomic load. Read it before computing
// what is to be cached under it.
func (r *Registry) Generation() uint64 { return r.generations.latest.Load() }

// GenerationOf returns the oldest generation whose answers about a slug still hold, whoever
// owns it. It takes no account of download counts or look-alikes.
func (r *Registry) GenerationOf(slug string) uint64 {
	return max(r.generations.allNames.Load(), r.generations.of(strings.ToLower(slug)).Load())
}

// Ping checks that the database answers, and brings [Registry.Generation] up to date.
func (r *Registry) Ping(ctx context.Context) error {
	known := r.Generation()
	generation, err := r.db.Generation(ctx)
	if err != nil || generation <= known {
		return err
	}
	changes, err := r.db.NameChanges(ctx, known)
	if err == nil {
		r.generations.advance(generation, changes)
	}
	return err
}

// change runs a transaction that readers may notice.
func (r *Registry) change(ctx context.Context, fn func(*db.Tx) error) error {
	var generation uint64
	var changes []db.NameChange
	err := r.db.Write(ctx, func(tx *db.Tx) (err error) {
		if err = fn(tx); err != nil {
			return err
		}
		if generation, err = tx.NextGeneration(ctx); err != nil {
			return err
		}
		changes, err = tx.NameChanges(ctx, r.Generation())
		return err
	})
	if err == nil {
		r.generations.advance(generation, changes)
	}
	return err
}
