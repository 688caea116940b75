package approval

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/knack-skills/knack/internal/text"
)

// A command is a request, taken apart.
type command struct {
	Request
	agent string
	parts []part
	// unresolved is the first reason why parts may not be all that will run.
	unresolved string
}

// A part is one program that a command starts. An answer binds its exported fields.
type part struct {
	Dir       string
	Env       []string
	Argv      []string
	Redirects []redirect
	Program   string // with links followed
	Scripts   []script

	found string // the program, before its last link is followed
}

type redirect struct{ FD, Op, Target, Body string }

// harmless reports whether it only joins or discards streams.
func (r redirect) harmless() bool {
	return r.Target == "/dev/null" && r.Op != "<<" && r.Op != "<<-" || r.Op == ">&" && (r.Target == "1" || r.Target == "2")
}

type script struct{ Path, Sum string }

func inspect(agent string, req Request) (*command, error) {
	c := &command{Request: req, agent: agent}
	switch size := len(c.line()); {
	case req.Command != "" && len(req.Argv) > 0:
		return nil, errors.New("give a shell line or a program with arguments, not both")
	case strings.TrimSpace(c.line()) == "":
		return nil, errors.New("the command is empty")
	case size > maxCommandBytes:
		return nil, fmt.Errorf("the command has %d bytes, and at most %d can be approved: put it in a script", size, maxCommandBytes)
	}
	var err error
	if c.Dir, err = filepath.Abs(c.Dir); err == nil {
		c.Dir, err = filepath.EvalSymlinks(c.Dir)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the command's folder: %w", err)
	}
	if c.Path == "" {
		c.Path = os.Getenv("PATH")
	}
	if len(req.Argv) > 0 {
		c.add(part{Dir: c.Dir, Argv: req.Argv})
	} else {
		c.parseShell()
	}
	if len(c.parts) == 0 {
		c.cannotResolve("it starts no program")
	}
	return c, nil
}

func (c *command) cannotResolve(format string, args ...any) {
	if c.unresolved == "" {
		c.unresolved = text.Line(fmt.Sprintf(format, args...))
	}
}

func (c *command) line() string { return c.Command + joinArgs(c.Argv) }

// key digests all that an answer binds. A lone part has the same key however it was quoted.
func (c *command) key() string {
	if len(c.parts) == 1 && c.unresolved == "" {
		return c.keyOf("", c.parts...)
	}
	return c.keyOf(c.Dir+"\x00"+c.line(), c.parts...)
}

func (c *command) keyOf(line string, parts ...part) string {
	// %q, unlike JSON, keeps bytes that are not UTF-8 apart.
	h := sha256.New()
	fmt.Fprintf(h, "%q %q %q %t %q", c.agent, c.Skill, c.SkillDir, c.Unconfined, line)
	for _, p := range parts {
		fmt.Fprintf(h, "\n%q %q %q %q %q %q", p.Dir, p.Env, p.Argv, p.Redirects, p.Program, p.Scripts)
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}

func (c *command) pending() Pending {
	s := Subject{Agent: c.agent, Skill: c.Skill, Command: display(c.line()), Dir: c.Dir, Unconfined: c.Unconfined, Key: c.key()}
	for _, p := range c.parts {
		for _, file := range p.Scripts {
			s.Scripts = append(s.Scripts, file.Path)
		}
	}
	slices.Sort(s.Scripts)
	s.Scripts = slices.Compact(s.Scripts)
	return Pending{Subject: s, OnceOnly: c.unresolved}
}

// joinArgs quotes as a shell would need. Unlike text.Arg it drops nothing.
func joinArgs(args []string) string {
	words := slices.Clone(args)
	for i, word := range words {
		if !text.IsWord(strings.TrimLeft(word, "-")) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// display escapes a line if any of it would be hidden, since a person must see all that they allow.
func display(line string) string {
	if strings.ContainsFunc(line, func(r rune) bool { return !strconv.IsPrint(r) || r == '\uFFFD' }) {
		return strconv.Quote(line)
	}
	return line
}
