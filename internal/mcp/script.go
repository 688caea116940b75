package mcp

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/internal/run"
)

const (
	defaultScriptSeconds = 120
	maxScriptSeconds     = 1800
	maxScriptOutput      = 64 << 10
)

type scriptArgs struct {
	Name, Path     string
	Args           []string
	TimeoutSeconds int
}

type scriptResult struct {
	run.Result
	Stdout string `json:"stdout"`
	Stderr string `json:"stderr"`
}

func (v *view) runScript(ctx context.Context, args scriptArgs, ask run.Asker) (*sdk.CallToolResult, error) {
	if args.TimeoutSeconds < 0 || args.TimeoutSeconds > maxScriptSeconds {
		return nil, fmt.Errorf("timeoutSeconds must be from 1 to %d", maxScriptSeconds)
	}
	e, err := v.forModel(args.Name)
	if err != nil {
		return nil, err
	}
	if err := checkRunsHere(e); err != nil {
		return nil, err
	}
	argv, err := v.scriptArgv(e, inFolder(e, args.Path))
	if err != nil {
		return nil, err
	}
	var stdout, stderr strings.Builder
	ended, err := v.runner.Run(ctx, run.Command{
		Skill: e, Argv: append(argv, args.Args...), ByModel: true, Ask: ask,
		Stdout: &stdout, Stderr: &stderr, MaxOutput: maxScriptOutput,
		Timeout: time.Duration(cmp.Or(args.TimeoutSeconds, defaultScriptSeconds)) * time.Second,
	})
	if err != nil {
		return nil, err
	}
	result, err := structured(scriptResult{ended, stdout.String(), stderr.String()})
	if err == nil {
		result.IsError = ended.ExitCode != 0
	}
	return result, err
}

// checkRunsHere refuses a skill that belongs to a node, or that only a node makes eligible.
func checkRunsHere(e *catalog.Entry) error {
	if e.Node != "" {
		return fmt.Errorf("%s runs on node %s, which MCP does not reach: use it in `knack chat`, or run `knack mcp` on that node", e.Name, e.Node)
	}
	return nil
}

// scriptArgv returns the command that starts a file of the skill.
func (v *view) scriptArgv(e *catalog.Entry, name string) ([]string, error) {
	f, err := v.open(e)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	local, info, err := f.locate(name)
	if err != nil {
		return nil, err
	}
	content, err := f.read(name)
	if err != nil {
		return nil, err
	}
	interpreter, ok := interpreterOf(name, info.Mode(), content)
	if !ok {
		return nil, fmt.Errorf("%q is not a script: it has no #! line, known extension or execute permission", name)
	}
	return append(interpreter, filepath.Join(e.Dir, local)), nil
}

// interpreterOf returns what goes before a script's path. Registries drop the
// execute bit, so the #! line is read here and not left to the system.
func interpreterOf(name string, mode fs.FileMode, content []byte) ([]string, bool) {
	first, _, _ := strings.Cut(string(content[:min(len(content), 256)]), "\n")
	line, ok := strings.CutPrefix(strings.TrimPrefix(first, "\uFEFF"), "#!")
	if words := strings.Fields(line); ok && len(words) > 0 && runtime.GOOS != "windows" {
		// Without env in front, an approval names the real program.
		if path.Base(words[0]) == "env" && len(words) > 1 && !strings.HasPrefix(words[1], "-") && !strings.Contains(words[1], "=") {
			words = words[1:]
		}
		return words, true
	}
	switch strings.ToLower(path.Ext(name)) {
	case ".sh", ".bash":
		return []string{"bash"}, true
	case ".py":
		if runtime.GOOS == "windows" {
			return []string{"python"}, true
		}
		return []string{"python3"}, true
	case ".js", ".mjs", ".cjs", ".ts", ".mts":
		return []string{"node"}, true
	case ".rb":
		return []string{"ruby"}, true
	case ".pl":
		return []string{"perl"}, true
	case ".ps1":
		return []string{"pwsh", "-NoProfile", "-File"}, true
	}
	return nil, mode&0o111 != 0
}
