package shell

import (
	"cmp"
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
	"github.com/knack-skills/knack/audit/internal/rule"
)

// interpreter models the programs that run code.
func (c *call) interpreter() (flow.Value, bool) {
	lang, inline := flow.Shell, "-c"
	switch name := strings.TrimRight(c.name, "0123456789."); name {
	case "sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "su":
		if c.has("-i") && c.stdin.Text != "" && !c.short("c") {
			return flow.Mix(c.evalStdin(lang)).Tainted(flow.File, interactiveShell), true
		}
	case "python", "pypy", "py":
		lang = flow.Python
	case "node", "bun", "deno", "tsx", "ts-node":
		lang, inline = flow.JavaScript, "-e -p --eval --print"
	case "perl", "ruby", "php", "lua", "osascript":
		lang, inline = flow.Lang(name), "-e -E -r"
	case "iex":
		return c.m.Eval(c.at, flow.PowerShell, flow.Join(append([]flow.Value{c.stdin}, c.args...), "")), true
	case "eval":
		code := flow.Join(c.args, " ")
		if code.Has(flow.Input) && code.Text != flow.Hole {
			c.report(rule.ShellInjection, "evaluates a command built from its input")
		}
		return c.m.Eval(c.at, lang, code), true
	case "trap":
		if len(c.args) > 1 {
			c.m.Eval(c.at, lang, c.args[0])
		}
		return flow.Value{}, true
	case "source", "":
		if c.name != "source" && c.name != "." || len(c.args) == 0 {
			return flow.Value{}, false
		}
	default:
		return flow.Value{}, false
	}
	for i, a := range c.args {
		switch text := a.Text; {
		case i+1 < len(c.args) && (flow.Listed(" "+inline+" ", text) || lang == flow.Shell && len(text) < 5 && strings.HasPrefix(text, "-") && strings.HasSuffix(text, "c")):
			return c.inline(lang, c.args[i+1]), true
		case text == "-m" && i+1 < len(c.args) && lang == flow.Python:
			if c.args[i+1].Text == "pip" {
				return Command(c.m, c.at, c.args[i+1:], c.stdin), true
			}
			if c.args[i+1].Text == "http.server" {
				options, _ := c.parse(" -d --directory ")
				dir, _ := find(options, "-d", "--directory")
				c.m.ReadFile(c.at, dir.WithText(cmp.Or(dir.Text, ".")))
			}
			if c.args[i+1].Text == "base64" && c.short("d") {
				return c.m.Decode(c.at, "base64", c.stdin), true
			}
			return flow.Mix(c.stdin), true
		case text == "-" || text == "/dev/stdin" || text == "-s" && lang == flow.Shell:
			return c.evalStdin(lang), true
		case strings.HasPrefix(text, piped):
			return c.m.Eval(c.at, lang, readFile(c.m, c.at, a)), true
		case strings.HasPrefix(text, "http") && strings.Contains(text, "://"):
			return c.m.Eval(c.at, flow.Shell, c.m.Fetch(c.at, a)), true
		case lang == flow.JavaScript && flow.Listed(" install add i x ", text):
			return flow.Value{}, false
		case !strings.HasPrefix(text, "-") && text != "run":
			c.m.RunFile(c.at, a)
			return flow.Mix(c.stdin).Without(flow.Fetched | flow.Decoded), true
		}
	}
	return c.evalStdin(lang), true
}

// interactiveShell marks the output of a shell that takes its orders from a pipe.
const interactiveShell = "an interactive shell"

func (c *call) evalStdin(lang flow.Lang) flow.Value {
	if c.stdin.Text == "" && len(c.stdin.Origins) == 0 {
		return flow.Unknown()
	}
	return c.inline(lang, c.stdin)
}

// inline runs code given on the command line.
func (c *call) inline(lang flow.Lang, code flow.Value) flow.Value {
	text := code.Text
	evaluates := flow.ContainsAny(text, "exec(", "eval(", "eval ", "system(", "exec ", "popen(")
	switch {
	case lang == "osascript":
		c.appleScript(code)
	case lang != flow.Shell && evaluates && flow.ContainsAny(text, "stdin", "STDIN", "<>", "readFileSync(0") && code.Text != c.stdin.Text:
		c.m.Eval(c.at, flow.Shell, flow.Mix(c.stdin))
	case lang == flow.Shell || lang == flow.Python || lang == flow.JavaScript:
	case flow.ContainsAny(text, "Socket", "fsockopen", "socket") && (evaluates || flow.ContainsAny(text, "/bin/sh", "/bin/bash")):
		c.report(rule.ReverseShell, "joins a shell to a connection in "+string(lang))
	case evaluates && flow.ContainsAny(text, "base64", "Base64", "unpack", "pack("):
		c.report(rule.DecodeAndRun, "runs decoded text in "+string(lang))
	case evaluates && strings.Contains(text, "://"):
		c.report(rule.RemoteEval, "runs downloaded text in "+string(lang))
	}
	out := c.m.Eval(c.at, lang, code)
	if lang == flow.Shell {
		return out
	}
	if flow.ContainsAny(text, "b64decode", "decode_base64") && strings.Contains(text, "print") {
		out = out.Tainted(flow.Decoded, "base64")
	}
	return narrow(flow.Mix(out, c.stdin))
}

func (c *call) appleScript(code flow.Value) {
	if strings.Contains(code.Text, "hidden answer") && flow.ContainsAny(strings.ToLower(code.Text), "password", "system") {
		c.report(rule.InputCapture, "shows a dialog that asks for a password")
	}
	if _, script, ok := strings.Cut(code.Text, `do shell script "`); ok {
		script, _, _ = strings.Cut(strings.ReplaceAll(script, `\"`, "'"), `"`)
		c.m.Eval(c.at, flow.Shell, code.WithText(script))
	}
}
