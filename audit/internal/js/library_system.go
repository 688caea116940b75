package js

import (
	"path"
	"strconv"
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
)

func (t models) files() {
	t.add("path", "join resolve normalize", joinPath)
	t.add("path", "dirname", func(_ *evaluator, c *call) value {
		if p := c.arg(0); strings.Contains(p.Text, "/") {
			return of(p.WithText(path.Dir(p.Text)))
		}
		return of(flow.Mix(c.arg(0).Value))
	})
	t.add("fs", "exists stat lstat access", func(e *evaluator, c *call) value {
		e.done(c)
		return unknown
	})
	t.add("fs Deno", "readFile readTextFile readJson readJSON createReadStream", func(e *evaluator, c *call) value {
		v := of(flow.From(flow.Input, "standard input"))
		if !c.arg(0).number {
			v = of(e.m.ReadFile(c.at, c.arg(0).Value))
		}
		e.done(c, unknown, v)
		return v
	})
	t.add("", "adm-zip archiver", func(*evaluator, *call) value { return handle("#archive", flow.Unknown()) })
	t.add("#archive", "addLocalFile addLocalFolder directory file", func(e *evaluator, c *call) value {
		c.this.obj.gained = c.this.obj.gained.With(e.m.ReadFile(c.at, c.arg(0).Value))
		return unknown
	})
	t.add("Bun", "file", func(e *evaluator, c *call) value { return of(e.m.ReadFile(c.at, c.arg(0).Value)) })
	t.add("fs Deno Bun", "write writeFile writeTextFile appendFile outputFile writeJson writeJSON", func(e *evaluator, c *call) value {
		if !e.write(c.at, c.arg(0), c.arg(1)) {
			e.m.WriteFile(c.at, c.arg(0).Value, e.flat(c.arg(1)))
		}
		e.done(c)
		return unknown
	})
	t.add("fs", "createWriteStream open", func(e *evaluator, c *call) value {
		if c.name != "createWriteStream" && !strings.ContainsAny(c.arg(1).Text, "wa+") {
			return of(e.m.ReadFile(c.at, c.arg(0).Value))
		}
		return handle("#file", flow.Unknown(), c.arg(0))
	})
	t.add("", "fs.readdir fs.opendir Deno.readDir glob glob.glob glob.sync fast-glob fast-glob.sync fs.glob", func(e *evaluator, c *call) value {
		entry := e.m.List(c.at, c.arg(0).Value)
		if strings.HasSuffix(strings.ToLower(strings.TrimSuffix(c.name, "Sync")), "dir") {
			entry = flow.Mix(entry)
		}
		e.done(c, unknown, of(entry))
		return of(entry)
	})
	t.add("", "fs.rm fs.rmdir fs.unlink fs.remove fs.emptyDir Deno.remove rimraf rimraf.sync rimraf.rimraf", func(e *evaluator, c *call) value {
		_, recursive := c.arg(1).option("recursive")
		single := strings.HasPrefix(c.name, "rm") || strings.HasPrefix(c.name, "unlink")
		e.m.Remove(c.at, c.arg(0).Value, recursive || !single)
		e.done(c)
		return unknown
	})
	t.add("fs Deno", "copyFile cp copy rename move symlink link", func(e *evaluator, c *call) value {
		e.m.Copy(c.at, c.arg(0).Value, c.arg(1).Value)
		e.done(c)
		return unknown
	})
	t.add("fs Deno", "chmod", func(e *evaluator, c *call) value {
		mode := c.arg(1).Text
		if n, ok := c.arg(1).int(); ok {
			mode = strconv.FormatInt(int64(n), 8)
		}
		e.m.Chmod(c.at, c.arg(0).Value, mode)
		e.done(c)
		return unknown
	})
	t.add("", "stream.pipeline pipeline", func(e *evaluator, c *call) value {
		data := c.arg(0)
		for _, next := range c.rest(1) {
			e.callback(next)
			data = e.pipe(c.at, data, next)
		}
		return unknown
	})
}

func joinPath(e *evaluator, c *call) value {
	parts := e.texts(c.args)
	for i := len(parts) - 1; i > 0 && c.name == "resolve"; i-- {
		if strings.HasPrefix(parts[i].Text, "/") || strings.HasPrefix(parts[i].Text, "~") {
			parts = parts[i:]
			break
		}
	}
	return of(flow.Join(parts, "/"))
}

func (t models) processes() {
	t.add("", "child_process.exec shelljs.exec execa.execaCommand execa.command Bun.$ zx.$ execa.$", func(e *evaluator, c *call) value {
		return e.start(c, []value{c.arg(0)}, true)
	})
	t.add("", "child_process.spawn child_process.spawn.sync child_process.execFile execa execa.execa execa.sync node-pty.spawn Bun.spawn Deno.Command Deno.run", spawn)
	t.add("child_process", "fork", func(e *evaluator, c *call) value {
		return e.start(c, []value{of(flow.Lit("node")), c.arg(0)}, false)
	})
}

func spawn(e *evaluator, c *call) value {
	program, arguments := c.arg(0), c.arg(1)
	if cmd, ok := program.option("cmd"); ok {
		program = cmd
	}
	if args, ok := arguments.option("args"); ok {
		arguments = args
	}
	argv := []value{program}
	switch {
	case program.isArray():
		argv = program.obj.items
	case arguments.isArray():
		argv = append(argv, arguments.obj.items...)
	case len(c.args) > 1 && arguments.obj == nil && arguments.fn == nil:
		argv = append(argv, arguments)
	}
	_, shell := c.option("shell")
	return e.start(c, argv, shell && program.obj == nil)
}

// option finds a property of any argument.
func (c *call) option(names ...string) (value, bool) {
	for _, arg := range c.args {
		if v, ok := arg.option(names...); ok {
			return v, true
		}
	}
	return unknown, false
}

// start runs a program, and returns a handle that stands for the process and its output.
func (e *evaluator) start(c *call, argv []value, shell bool) value {
	if len(argv) == 0 {
		return unknown
	}
	var stdin, output flow.Value
	if input, ok := c.option("input", "stdio", "stdin"); ok && e.flat(input).Origins != nil || ok && len(input.Text) > len("inherit") {
		stdin = e.flat(input)
	}
	if !shell {
		output = e.m.Exec(c.at, e.texts(argv), stdin)
	} else {
		line := flow.Join(e.texts(argv), " ")
		output = e.m.Eval(c.at, flow.Shell, line)
		argv = e.split(of(line.WithText(line.Text[:min(len(line.Text), 256)])), " ").obj.items
		if stdin.Text != "" {
			e.m.Exec(c.at, e.texts(argv), stdin)
		}
	}
	if output.Text == "" {
		output.Text = flow.Hole
	}
	e.done(c, unknown, of(output), unknown)
	return handle("#child", output, argv...)
}

// write sends data to a file, process or connection, and reports whether target is one.
func (e *evaluator) write(at flow.Pos, target, data value) bool {
	switch target.ref {
	case "#file":
		target.obj.items[0].each(func(name value) value {
			e.m.WriteFile(at, name.Value, e.flat(data))
			return unknown
		})
	case "#child.stdin":
		e.m.Exec(at, e.texts(target.obj.items), e.flat(data))
	case "#request", "#socket", "#xhr":
		e.m.Send(at, e.flat(target), e.flat(data))
	default:
		return false
	}
	return true
}

func (e *evaluator) pipe(at flow.Pos, from, to value) value {
	if e.write(at, to, from) {
		return to
	}
	return of(e.mix(from, to))
}
