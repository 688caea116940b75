package approval

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Rule lets commands run unasked: either the exact one that Key binds, or all that fit Pattern.
type Rule struct {
	ID string `json:"id"`
	Subject
	// Pattern is a program and the arguments that must come first, each a glob
	// in which * does not match a slash. A bare program matches only a look-up
	// on PATH; any other is an absolute path.
	Pattern []string  `json:"pattern,omitempty"`
	Added   time.Time `json:"added"`
}

func checkPattern(pattern []string) error {
	if len(pattern) == 0 || pattern[0] == "" {
		return errors.New("a pattern needs a program")
	}
	switch program := pattern[0]; {
	case filepath.IsAbs(program):
	case strings.ContainsAny(program, " \t"):
		return fmt.Errorf("%q is not a program: give each argument as a word of its own", program)
	case hasFolder(program):
		return fmt.Errorf("%q is a relative path: give a bare name or an absolute path", program)
	case runsOthers(program):
		return fmt.Errorf("%s runs other commands, so no pattern covers it: name those commands", program)
	}
	for _, glob := range pattern {
		if _, err := path.Match(filepath.ToSlash(glob), ""); err != nil {
			return fmt.Errorf("%q is not a valid glob: %w", glob, err)
		}
	}
	return nil
}

// allowedBy reports whether one rule covers the whole command, or each part has one.
func (c *command) allowedBy(rules []Rule) bool {
	if c.unresolved != "" {
		return false
	}
	saved := func(key string) bool { return slices.ContainsFunc(rules, func(r Rule) bool { return r.Key == key }) }
	if saved(c.key()) {
		return true
	}
	for i, p := range c.parts {
		// An earlier part could rewrite a script after it was checked.
		if (i == 0 || len(p.Scripts) == 0) && saved(c.keyOf("", p)) {
			continue
		}
		if !slices.ContainsFunc(rules, func(r Rule) bool { return r.fits(c, p) }) {
			return false
		}
	}
	return true
}

func (r *Rule) fits(c *command, p part) bool {
	if len(r.Pattern) == 0 || len(r.Pattern) > len(p.Argv) || r.Agent != c.agent || r.Skill != "" && r.Skill != c.Skill {
		return false
	}
	if len(p.Env) > 0 || slices.ContainsFunc(p.Redirects, func(r redirect) bool { return !r.harmless() }) {
		return false
	}
	if program := r.Pattern[0]; filepath.IsAbs(program) {
		// The link that was named, or the file that it leads to.
		if !matches(program, p.found) && !matches(program, p.Program) {
			return false
		}
	} else if hasFolder(p.Argv[0]) || !matches(program, p.Argv[0]) {
		return false
	}
	for i, glob := range r.Pattern[1:] {
		if !matches(glob, p.Argv[i+1]) {
			return false
		}
	}
	return true
}

func matches(glob, word string) bool {
	ok, _ := path.Match(filepath.ToSlash(glob), filepath.ToSlash(word)) // a bad glob matches nothing
	return ok || glob == word
}

func hasFolder(program string) bool { return strings.Contains(filepath.ToSlash(program), "/") }
