package installpolicy

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/knack-skills/knack/audit"
	"github.com/knack-skills/knack/config"
	"github.com/knack-skills/knack/internal/text"
)

const (
	defaultTimeoutMs = 10_000
	defaultMaxOutput = 1 << 20
	// pipeGrace is how long a finished command's children may keep its output open.
	pipeGrace = time.Second
)

// A Command is the program under security.installPolicy.exec.
type Command struct {
	Command           string
	Args              []string
	Env               map[string]string // all that the program gets
	TrustedDirs       []string
	TimeoutMs         int
	NoOutputTimeoutMs int
	MaxOutputBytes    int
}

// Configured returns the command that judges skills, or nil if there is none.
func Configured(cfg *config.Config) (*Command, error) {
	var policy struct {
		Enabled bool
		Targets []string
	}
	if err := cfg.Decode("security.installPolicy", &policy); err != nil {
		return nil, err
	}
	if !policy.Enabled || len(policy.Targets) > 0 && !slices.Contains(policy.Targets, TargetSkill) {
		return nil, nil
	}
	var c Command
	var passed []string
	if err := errors.Join(cfg.Decode("security.installPolicy.exec", &c), cfg.Decode("security.installPolicy.exec.passEnv", &passed)); err != nil {
		return nil, err
	}
	if c.Env == nil {
		c.Env = map[string]string{}
	}
	for _, name := range passed {
		if _, set := c.Env[name]; !set {
			if value, ok := cfg.Getenv(name); ok {
				c.Env[name] = value
			}
		}
	}
	for i, dir := range c.TrustedDirs {
		c.TrustedDirs[i] = cfg.ExpandPath(dir)
	}
	return &c, nil
}

// Ask runs the command. Every failure is a Block that gives the cause, and the answer's texts are
// safe for a terminal.
func (c *Command) Ask(ctx context.Context, request Request) Response {
	request.ProtocolVersion = Version
	output, err := c.run(ctx, request)
	var response Response
	if err == nil {
		response, err = readResponse(output)
	}
	if err != nil {
		return Response{ProtocolVersion: Version, Decision: Block, Reason: "the policy command failed: " + limit(err.Error())}
	}
	return response
}

func (c *Command) run(ctx context.Context, request Request) ([]byte, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	input, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	timeout := time.Duration(positive(c.TimeoutMs, defaultTimeoutMs)) * time.Millisecond
	silence := time.Duration(positive(c.NoOutputTimeoutMs, 2*int(timeout.Milliseconds()))) * time.Millisecond
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it gave no answer in %v", timeout))
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	watchdog := time.AfterFunc(silence, func() { stop(fmt.Errorf("it printed nothing for %v", silence)) })
	defer watchdog.Stop()

	most := positive(c.MaxOutputBytes, defaultMaxOutput)
	collect := func(into *bytes.Buffer) writerFunc {
		return func(p []byte) (int, error) {
			watchdog.Reset(silence)
			if into.Len()+len(p) > most {
				stop(fmt.Errorf("it printed more than %d bytes", most))
				return 0, context.Cause(ctx)
			}
			return into.Write(p)
		}
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, c.Command, c.Args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = filepath.Dir(c.Command), []string{}, pipeGrace
	for name, value := range c.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input), collect(&stdout), collect(&stderr)
	cancelWithChildren(cmd)
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil && stderr.Len() > 0:
		return nil, fmt.Errorf("%w: %s", err, audit.Scrub(stderr.String()))
	case err != nil:
		return nil, err
	}
	return stdout.Bytes(), nil
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func positive(n, otherwise int) int {
	if n > 0 {
		return n
	}
	return otherwise
}

// check refuses a program that someone else could replace.
func (c *Command) check() error {
	if !filepath.IsAbs(c.Command) {
		return errors.New("security.installPolicy.exec.command must be an absolute path")
	}
	info, err := os.Lstat(c.Command)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s must be a regular file, not a link or a folder", c.Command)
	}
	trusted := func(dir string) bool {
		rel, err := filepath.Rel(dir, c.Command)
		return err == nil && filepath.IsLocal(rel)
	}
	if len(c.TrustedDirs) > 0 && !slices.ContainsFunc(c.TrustedDirs, trusted) {
		return fmt.Errorf("%s is outside trustedDirs (%s)", c.Command, strings.Join(c.TrustedDirs, ", "))
	}
	path, err := filepath.EvalSymlinks(c.Command)
	for ; err == nil; path = filepath.Dir(path) {
		if err = checkOwner(path); path == filepath.Dir(path) {
			break
		}
	}
	return err
}

// The limits of an answer. A warning that passes them cannot be shown whole, so it blocks.
const (
	maxFindings    = 100
	maxAnswerText  = 1000
	maxWarningText = 4000
)

func readResponse(output []byte) (Response, error) {
	var r Response
	output, err := text.Decode(output)
	if err == nil {
		err = json.Unmarshal(output, &r)
	}
	r.Reason = limit(r.Reason)
	switch {
	case err != nil:
		return r, fmt.Errorf("its answer is not the JSON of a decision: %w", err)
	case r.ProtocolVersion != Version:
		return r, fmt.Errorf("its answer has protocol version %d, and only %d is known", r.ProtocolVersion, Version)
	case r.Decision != Allow && r.Decision != Warn && r.Decision != Block:
		return r, errors.New("its decision must be allow, warn or block")
	case r.Decision != Allow && r.Reason == "":
		return r, fmt.Errorf("it said %s and gave no reason", r.Decision)
	}
	count, shown := len(r.Findings), width(r.Reason)
	r.Findings = r.Findings[:min(count, maxFindings)]
	for i := range r.Findings {
		f := &r.Findings[i]
		for _, s := range []*string{&f.RuleID, &f.Severity, &f.Message, &f.File, &f.Evidence} {
			*s = limit(*s)
			shown += width(*s)
		}
	}
	if r.Decision == Warn && (count > maxFindings || shown > maxWarningText) {
		r.Decision, r.Reason = Block, "its warning is too long to review: "+r.Reason
	}
	return r, nil
}

func limit(s string) string { return cut(text.Line(s), maxAnswerText) }
