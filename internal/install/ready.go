package install

import (
	"os"
	"slices"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/internal/text"
)

// The states that a folder can have, beside those of a [catalog.Entry].
const (
	Shadowed  catalog.State = "shadowed"
	NotLoaded catalog.State = "not loaded"
)

// Readiness says whether an agent gets the skill in one folder.
type Readiness struct {
	// Skill is the name that the agent knows it by.
	Skill  string        `json:"skill,omitempty"`
	State  catalog.State `json:"state"`
	Reason string        `json:"reason,omitempty"`
	// Next lists what to do to make it ready.
	Next []string `json:"next,omitempty"`
	// Hides lists the folders of the skills that lose to this one.
	Hides []string `json:"hides,omitempty"`
}

// ReadinessOf looks up the skill in dir.
func ReadinessOf(snap *catalog.Snapshot, dir string) Readiness {
	e, c := locate(snap, func(c *catalog.Copy) bool { return c.Dir == dir })
	if e == nil { // the catalog may reach it through a link
		want, _ := os.Stat(dir)
		e, c = locate(snap, func(c *catalog.Copy) bool {
			have, _ := os.Stat(c.Dir)
			return os.SameFile(have, want)
		})
	}
	switch {
	case e == nil:
		return Readiness{State: NotLoaded, Reason: "agent " + snap.Agent.ID + " does not load it from there", Next: []string{"knack skills check"}}
	case c != e.Copy:
		return Readiness{Skill: e.Name, State: Shadowed, Reason: e.Path() + " has the same name, and wins",
			Next: []string{"knack skills why " + text.Arg(e.Name)}}
	}
	r := Readiness{Skill: e.Name, State: e.State(), Reason: e.Reason()}
	for _, loser := range e.Shadowed {
		r.Hides = append(r.Hides, loser.Dir)
	}
	if e.Offered() {
		return r
	}
	for _, step := range snap.Why(e.Name).Steps {
		if step.Outcome == catalog.Failed && step.Fix != "" {
			r.Next = append(r.Next, step.Fix)
		}
	}
	return r
}

func locate(snap *catalog.Snapshot, is func(*catalog.Copy) bool) (*catalog.Entry, *catalog.Copy) {
	for _, e := range snap.Skills {
		if is(e.Copy) {
			return e, e.Copy
		}
		if i := slices.IndexFunc(e.Shadowed, is); i >= 0 {
			return e, e.Shadowed[i]
		}
	}
	return nil, nil
}
