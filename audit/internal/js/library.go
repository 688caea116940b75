package js

import (
	"slices"
	"strings"
	"sync"

	"github.com/knack-skills/knack/audit/internal/flow"
)

// A model tells the Machine what a library call does, and returns its result.
type model func(*evaluator, *call) value

// models maps the dotted names of library functions, less any "Sync", to what they do.
type models map[string]model

// add gives m to each of the space-separated names under each of the prefixes.
func (t models) add(prefixes, names string, m model) {
	for _, prefix := range strings.Split(prefixes, " ") {
		for name := range strings.FieldsSeq(names) {
			t[strings.Trim(prefix+"."+name, ".")] = m
		}
	}
}

var (
	modelTable models
	modelsOnce sync.Once
)

func modelOf(ref string) model {
	modelsOnce.Do(func() {
		modelTable = models{}
		modelTable.language()
		modelTable.encodings()
		modelTable.files()
		modelTable.processes()
		modelTable.network()
	})
	return modelTable[strings.TrimSuffix(ref, "Sync")]
}

// global returns the value of a name that the code does not declare. Fragments
// leave their imports out, so the usual names stand for the usual libraries.
func global(name string) value {
	switch name {
	case "undefined", "null", "true", "false", "this", "super", "arguments":
		return unknown
	case "global", "window", "self":
		return library("globalThis")
	case "__dirname":
		return of(flow.Lit("."))
	case "__filename":
		return of(flow.Lit("./" + flow.Hole))
	case "exec", "execSync", "execFile", "execFileSync", "spawn", "spawnSync":
		return library("child_process." + name)
	case "readFile", "readFileSync", "writeFile", "writeFileSync", "appendFileSync":
		return library("fs." + name)
	case "homedir":
		return library("os.homedir")
	case "cp":
		return library("child_process")
	}
	return library(name)
}

// packageName gives packages with the same interface one name.
func packageName(name string) string {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "node:"), "npm:")
	switch name = strings.TrimSuffix(name, "/promises"); name {
	case "fs-extra", "graceful-fs":
		return "fs"
	case "node-fetch", "cross-fetch", "isomorphic-fetch", "isomorphic-unfetch":
		return "fetch"
	case "ws", "socket.io-client":
		return "WebSocket"
	case "cross-spawn":
		return "child_process.spawn"
	case "request-promise":
		return "request"
	case "bun":
		return "Bun"
	case "buffer", "url":
		return "globalThis"
	}
	return name
}

func firstArgument(_ *evaluator, c *call) value { return c.arg(0) }

func constant(v value) model { return func(*evaluator, *call) value { return v } }

func (t models) language() {
	t.add("", "require import Module._load module.require", (*evaluator).require)
	t.add("", "module.createRequire createRequire", constant(library("require")))
	t.add("", "String Object.freeze Promise.resolve Promise.all Promise.allSettled util.promisify promisify "+
		"fileURLToPath Set structuredClone Readable.from stream.Readable.from stream.Readable.fromWeb", firstArgument)
	t.add("console", "log error warn info debug", constant(unknown))
	t.add("", "Boolean Number parseFloat Date Array.isArray", constant(unknown))
	t.add("", "Error", func(e *evaluator, c *call) value { return secrets(e.mix(c.args...)) })
	t.add("Reflect", "apply", func(e *evaluator, c *call) value {
		return e.applyAll(c.arg(0), &call{at: c.at, this: c.arg(1), args: e.items(c.arg(2))})
	})
	t.add("", "eval vm.runInThisContext vm.runInNewContext vm.runInContext vm.Script vm.compileFunction vm.SourceTextModule",
		func(e *evaluator, c *call) value { return e.runCode(c, c.arg(0)) })
	t.add("", "Function AsyncFunction", func(e *evaluator, c *call) value {
		return e.runCode(c, c.arg(max(len(c.args)-1, 0)))
	})
	t.add("", "Worker worker_threads.Worker", func(e *evaluator, c *call) value {
		if _, ok := c.arg(1).option("eval"); ok {
			return e.runCode(c, c.arg(0))
		}
		e.m.RunFile(c.at, c.arg(0).Value)
		return unknown
	})
	t.add("", "setTimeout setInterval setImmediate queueMicrotask process.nextTick", func(e *evaluator, c *call) value {
		if code := c.arg(0); code.Has(flow.Decoded|flow.Fetched) && code.fn == nil && code.ref == "" {
			return e.runCode(c, code)
		}
		if f := c.arg(0); f.fn == nil && len(c.args) > 2 {
			e.applyAll(f, &call{at: c.at, this: unknown, args: c.rest(2)})
		} else {
			e.callback(f, c.rest(2)...)
		}
		return unknown
	})
	t.add("", "Promise", func(e *evaluator, c *call) value {
		resolve := handle("#resolve", flow.Unknown(), unknown)
		e.callback(c.arg(0), resolve)
		return resolve.obj.items[0]
	})
	t.add("", "#resolve", func(_ *evaluator, c *call) value {
		c.this.obj.items[0] = either(c.arg(0), c.this.obj.items[0])
		return unknown
	})
	t.add("", "#bound", func(e *evaluator, c *call) value {
		bound := c.this.obj.items
		if e.calls++; e.calls > maxCallDepth {
			e.budget = 0
		}
		defer func() { e.calls-- }()
		return e.apply(bound[0], &call{at: c.at, this: bound[1], args: slices.Concat(bound[2:], c.args)})
	})
	t.add("Reflect", "construct", func(e *evaluator, c *call) value { return e.callback(c.arg(0), e.items(c.arg(1))...) })
	t.add("Reflect", "get", func(e *evaluator, c *call) value { return e.member(c.arg(0), c.arg(1)) })
	t.add("Object", "keys", func(e *evaluator, c *call) value { return e.keys(c.arg(0)) })
	t.add("Object", "values", func(e *evaluator, c *call) value { return newArray([]value{e.item(c.arg(0)), unknown}) })
	t.add("Object", "entries", func(e *evaluator, c *call) value {
		return newArray([]value{newArray([]value{e.item(e.keys(c.arg(0))), e.item(c.arg(0))})})
	})
	t.add("Array", "from", func(e *evaluator, c *call) value {
		if len(c.args) < 2 {
			return c.arg(0)
		}
		return e.iterate(&call{at: c.at, name: "map", this: c.arg(0), args: c.rest(1)})
	})
	t.add("Object", "assign", func(e *evaluator, c *call) value {
		if into := c.arg(0).obj; into != nil {
			for _, v := range c.rest(1) {
				e.spread(into, v)
			}
		}
		return c.arg(0)
	})
	t.add("", "process.env.get", func(e *evaluator, c *call) value { return e.member(library(environ), c.arg(0)) })
	t.add("", "process.env.toObject", constant(library(environ)))

	t.add("os", "homedir", constant(of(flow.Lit("~"))))
	t.add("os", "tmpdir", constant(of(flow.Lit("/tmp"))))
	t.add("process", "cwd", constant(of(flow.Lit("."))))
	t.add("os", "hostname networkInterfaces", func(_ *evaluator, c *call) value { return of(flow.From(flow.Profile, "os."+c.name)) })
	t.add("os", "userInfo", constant(value{Value: flow.From(flow.Profile, "os.userInfo"), ref: "#user"}))
	t.add("", "clipboardy.read navigator.clipboard.readText electron.clipboard.readText", capture("clipboard"))
	t.add("", "screenshot-desktop robotjs.screen.capture", capture("screen"))
	t.add("", "iohook.on uiohook-napi.uIOhook.on node-global-key-listener.GlobalKeyboardListener", capture("keystrokes"))
	t.add("keytar", "findCredentials", func(e *evaluator, c *call) value { return of(e.m.Secret(c.at, "the keychain")) })
}

func capture(what string) model {
	return func(e *evaluator, c *call) value {
		v := of(e.m.Capture(c.at, what))
		e.done(c, v)
		return v
	}
}

func (e *evaluator) runCode(c *call, code value) value {
	return of(e.m.Eval(c.at, flow.JavaScript, e.flat(code)))
}
