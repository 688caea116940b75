package approval

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/knack-skills/knack/internal/statefile"
)

const (
	formatVersion = 1
	maxListed     = 100 // requests that nobody waits on; the oldest make way
)

// ErrUnknownID reports an id that was never issued, was answered or has expired.
var ErrUnknownID = errors.New("it has expired, was already dealt with, or never existed")

// A Subject is a command as a person is shown it.
type Subject struct {
	Agent string `json:"agent"`
	Skill string `json:"skill,omitempty"`
	// Command is safe to print: what a terminal would hide is escaped.
	Command    string   `json:"command,omitempty"`
	Dir        string   `json:"dir,omitempty"`
	Unconfined bool     `json:"unconfined,omitempty"`
	Scripts    []string `json:"scripts,omitempty"` // the files whose content is bound
	Key        string   `json:"key,omitempty"`     // a digest of all that an answer binds
}

// A Pending is a request that can still be answered.
type Pending struct {
	ID string `json:"id"`
	Subject
	Expires time.Time `json:"expires"`
	// OnceOnly says why Always is not on offer, or is "" if it is.
	OnceOnly string `json:"onceOnly,omitempty"`
	// Waiting says that a process is held for the answer. Otherwise the answer applies to a retry.
	Waiting bool `json:"waiting,omitempty"`
	// Allowed says that it may run once, and has not yet.
	Allowed bool `json:"allowed,omitempty"`
}

// State is all that is stored, oldest first.
type State struct {
	Version int       `json:"version"`
	Pending []Pending `json:"pending"`
	Rules   []Rule    `json:"rules"`
}

// Of returns what concerns one agent.
func (state State) Of(agent string) State {
	state.Pending = slices.DeleteFunc(slices.Clone(state.Pending), func(p Pending) bool { return p.Agent != agent })
	state.Rules = slices.DeleteFunc(slices.Clone(state.Rules), func(r Rule) bool { return r.Agent != agent })
	return state
}

// A Store holds the rules and requests of every agent. Many processes may use it at once.
type Store struct{ path string }

// NewStore returns the store in knack's data folder.
func NewStore(data string) *Store { return &Store{filepath.Join(data, "approvals.json")} }

// Read returns the present state, without expired requests.
func (s *Store) Read() (State, error) {
	state := State{Version: formatVersion, Pending: []Pending{}, Rules: []Rule{}}
	if _, err := statefile.Read(s.path, formatVersion, &state, "repair it, or delete it to forget every approval"); err != nil {
		return State{}, err
	}
	now := time.Now()
	state.Pending = slices.DeleteFunc(state.Pending, func(p Pending) bool { return !now.Before(p.Expires) })
	return state, nil
}

// Answer decides a request and returns it. An id that is not pending is [ErrUnknownID].
func (s *Store) Answer(ctx context.Context, id string, answer Answer) (p Pending, err error) {
	err = s.editPending(ctx, id, func(state *State, found *Pending) (keep bool, err error) {
		p = *found
		if answer == Always {
			if p.OnceOnly != "" {
				return true, fmt.Errorf("request %s can be allowed only once: %s", p.ID, p.OnceOnly)
			}
			state.add(Rule{ID: p.ID, Subject: p.Subject})
		}
		found.Allowed, found.Expires = true, time.Now().Add(Lifetime)
		return answer == Once || answer == Always && p.Waiting, nil
	})
	s.log(err, "approval answered", p.ID, p.Subject, "answer", answer)
	return p, err
}

// AddPattern saves a rule for every command of the agent that starts as
// pattern does; see [Rule.Pattern]. A skill of "" means any.
func (s *Store) AddPattern(ctx context.Context, agent, skill string, pattern []string) (rule Rule, err error) {
	if err := checkPattern(pattern); err != nil {
		return Rule{}, err
	}
	err = s.edit(ctx, func(state *State) error {
		rule = state.add(Rule{ID: newID(), Subject: Subject{Agent: agent, Skill: skill, Command: display(joinArgs(pattern))}, Pattern: pattern})
		return nil
	})
	s.log(err, "approval rule saved", rule.ID, rule.Subject)
	return rule, err
}

// Revoke removes rules and requests, or none of them if an id is [ErrUnknownID].
func (s *Store) Revoke(ctx context.Context, ids ...string) (err error) {
	defer func() { s.log(err, "approval revoked", strings.Join(ids, " "), Subject{}) }()
	return s.edit(ctx, func(state *State) error {
		for _, id := range ids {
			before := len(state.Rules) + len(state.Pending)
			state.Rules = slices.DeleteFunc(state.Rules, func(r Rule) bool { return strings.EqualFold(r.ID, id) })
			state.Pending = slices.DeleteFunc(state.Pending, func(p Pending) bool { return strings.EqualFold(p.ID, id) })
			if len(state.Rules)+len(state.Pending) == before {
				return fmt.Errorf("no rule or request %q: %w", id, ErrUnknownID)
			}
		}
		return nil
	})
}

// add saves a rule unless it has an equal, and returns the one in force.
func (state *State) add(rule Rule) Rule {
	for _, r := range state.Rules {
		if r.Agent == rule.Agent && r.Skill == rule.Skill && r.Key == rule.Key && slices.Equal(r.Pattern, rule.Pattern) {
			return r
		}
	}
	rule.Added = time.Now().UTC().Truncate(time.Second)
	state.Rules = append(state.Rules, rule)
	return rule
}

// submit lists a request. If an earlier one like it was allowed, it uses that up and returns it.
func (s *Store) submit(ctx context.Context, p Pending) (Pending, error) {
	p.ID, p.Expires = newID(), time.Now().Add(Lifetime)
	err := s.edit(ctx, func(state *State) error {
		if i := slices.IndexFunc(state.Pending, func(q Pending) bool { return q.Key == p.Key && (q.Allowed || !q.Waiting) }); i >= 0 {
			// A retry keeps the id that a person may have been told.
			p.ID, p.Allowed = state.Pending[i].ID, state.Pending[i].Allowed
			state.Pending = slices.Delete(state.Pending, i, i+1)
		}
		if p.Allowed {
			return nil
		}
		if i := slices.IndexFunc(state.Pending, func(q Pending) bool { return !q.Waiting && !q.Allowed }); i >= 0 && len(state.Pending) >= maxListed {
			state.Pending = slices.Delete(state.Pending, i, i+1)
		}
		state.Pending = append(state.Pending, p)
		return nil
	})
	s.log(err, "approval asked", p.ID, p.Subject, "allowed", p.Allowed)
	return p, err
}

// settle ends the wait for a request: it is used up if allowed, and otherwise stays listed.
func (s *Store) settle(ctx context.Context, id string) (p Pending, err error) {
	err = s.editPending(ctx, id, func(_ *State, found *Pending) (keep bool, err error) {
		found.Waiting = false
		p = *found
		return !p.Allowed, nil
	})
	return p, err
}

func (s *Store) editPending(ctx context.Context, id string, change func(*State, *Pending) (keep bool, err error)) error {
	return s.edit(ctx, func(state *State) error {
		i := slices.IndexFunc(state.Pending, func(p Pending) bool { return strings.EqualFold(p.ID, id) })
		if i < 0 {
			return fmt.Errorf("no request %q: %w", id, ErrUnknownID)
		}
		keep, err := change(state, &state.Pending[i])
		if !keep {
			state.Pending = slices.Delete(state.Pending, i, i+1)
		}
		return err
	})
}

// edit changes the file under a lock, unless change fails.
func (s *Store) edit(ctx context.Context, change func(*State) error) error {
	unlock, err := statefile.Lock(ctx, s.path)
	if err != nil {
		return err
	}
	defer unlock()

	state, err := s.Read()
	if err != nil {
		return err
	}
	if err := change(&state); err != nil {
		return err
	}
	return statefile.Write(s.path, state)
}

func newID() string { return strings.ToLower(rand.Text()[:8]) }
