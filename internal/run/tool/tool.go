// Package tool calls the functions of a tool skill. Each call is one Node
// process on the run road, confined unless the sandbox is turned off.
package tool

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/internal/run"
)

// MaxJSONBytes limits the arguments of a call, and its result.
const MaxJSONBytes = 16 << 20

const (
	defaultTimeout = time.Minute
	maxLogBytes    = 1 << 20
)

//go:embed runner.cjs
var runnerSource string

// Options adjust a call.
type Options struct {
	// Ask puts a question to a person. Nil means that nobody is there.
	Ask run.Asker
	// Timeout limits the tool, but not the install of its dependencies.
	// Zero means tools.exec.timeoutSeconds, or else a minute.
	Timeout time.Duration
	// Log gets what the tool prints, masked but not made safe for a terminal,
	// and notes on installs and denials.
	Log io.Writer
}

// Call is [CallWith] with the defaults.
func Call(ctx context.Context, r *run.Runner, e *catalog.Entry, name string, args json.RawMessage, ask run.Asker) (json.RawMessage, error) {
	return CallWith(ctx, r, e, name, args, Options{Ask: ask})
}

// CallWith checks args against the tool's schema, calls the tool, and returns
// what it returned as JSON, with keys masked. Empty args mean {}.
func CallWith(ctx context.Context, r *run.Runner, e *catalog.Entry, name string, args json.RawMessage, opts Options) (json.RawMessage, error) {
	tool, err := lookup(e, name)
	if err != nil {
		return nil, err
	}
	if args, err = checkArgs(tool, args); err != nil {
		return nil, err
	}
	if _, err := exec.LookPath("node"); err != nil {
		return nil, fmt.Errorf("%s is a tool skill and needs Node.js, but node is not on PATH: install Node.js 20.19 or later", e.Name)
	}
	if opts.Timeout == 0 {
		var seconds int
		if err := r.Snapshot().Config.Decode("tools.exec.timeoutSeconds", &seconds); err != nil {
			return nil, err
		}
		opts.Timeout = cmp.Or(time.Duration(seconds)*time.Second, defaultTimeout)
	}
	if opts.Log == nil {
		opts.Log = io.Discard
	}
	if err := os.MkdirAll(r.DataDir(e), 0o700); err != nil {
		return nil, err
	}
	data, err := os.OpenRoot(r.DataDir(e))
	if err != nil {
		return nil, err
	}
	defer data.Close()

	c := &call{Options: opts, runner: r, skill: e, data: data}
	project, err := c.project(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot install the dependencies of %s: %w", e.Name, err)
	}
	return c.invoke(ctx, project, name, args)
}

type call struct {
	Options
	runner *run.Runner
	skill  *catalog.Entry
	// data is the skill's data folder. The skill can plant links there, so knack goes through this root.
	data *os.Root
}

// request is what runner.cjs reads on its standard input.
type request struct {
	Dir    string          `json:"dir"`
	Link   string          `json:"link,omitempty"`
	Entry  string          `json:"entry"`
	Tool   string          `json:"tool"`
	Args   json.RawMessage `json:"args"`
	Result string          `json:"result"`
}

func (c *call) invoke(ctx context.Context, project, name string, args json.RawMessage) (json.RawMessage, error) {
	dir, remove, err := c.scratch()
	if err != nil {
		return nil, err
	}
	defer remove()
	script, resultFile := filepath.Join(dir, "runner.cjs"), filepath.Join(dir, "result")
	if err := c.data.WriteFile(script, []byte(runnerSource), 0o600); err != nil {
		return nil, err
	}
	// It stays open, so the tool cannot put something else in its place.
	result, err := c.data.OpenFile(resultFile, os.O_RDONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	defer result.Close()

	req := request{Dir: c.skill.Dir, Entry: c.skill.Manifest.Entry, Tool: name, Args: args, Result: c.abs(resultFile)}
	argv := []string{"node", "--no-warnings"}
	if project != "" {
		// Seen through a link in the project, the skill finds the project's node_modules.
		req.Link, argv = c.abs(filepath.Join(project, "skill")), append(argv, "--preserve-symlinks")
	}
	input, err := json.Marshal(req)
	if err != nil {
		return nil, err
	}
	var printed tail
	log := io.MultiWriter(&printed, c.Log)
	ended, err := c.run(ctx, run.Command{
		Argv: append(argv, c.abs(script)), Timeout: c.Timeout,
		Stdin: strings.NewReader(string(input)), Stdout: log, Stderr: log,
	})
	if err != nil {
		return nil, err
	}
	value, err := c.outcome(result, ended, printed.String())
	if err != nil {
		return nil, withDenials(fmt.Errorf("tool %s of %s %w", name, c.skill.Name, err), ended)
	}
	for _, denial := range ended.Denials {
		fmt.Fprintln(c.Log, denial)
	}
	return value, nil
}

func (c *call) run(ctx context.Context, cmd run.Command) (run.Result, error) {
	cmd.Skill, cmd.Tool, cmd.Confine, cmd.Ask, cmd.MaxOutput = c.skill, true, true, c.Ask, maxLogBytes
	ended, err := c.runner.Run(ctx, cmd)
	for _, warning := range ended.Warnings {
		fmt.Fprintln(c.Log, warning)
	}
	return ended, cmp.Or(err, ctx.Err())
}

// scratch makes a folder in the data folder that no other call uses.
func (c *call) scratch() (dir string, remove func(), err error) {
	dir = filepath.Join(nodeFolder, "tmp-"+rand.Text())
	return dir, func() { _ = c.data.RemoveAll(dir) }, c.data.MkdirAll(dir, 0o700)
}

func (c *call) abs(name string) string { return filepath.Join(c.data.Name(), name) }
