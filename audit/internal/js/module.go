package js

import (
	"hash/maphash"
	"path"
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
	"github.com/knack-skills/knack/audit/internal/rule"
)

// maxRuns bounds how often a module is evaluated as its imports turn up.
const maxRuns = 3

type module struct {
	src     *flow.Source
	program []*node
	runs    int
	missing int // imports that have not been analysed yet
}

// modules links a skill's scripts. They arrive in any order, so one that
// imports a later one is evaluated again once that is known.
type modules struct {
	exports   map[string]value
	waiting   map[string][]*module
	listeners map[string][]*closure // by event
	picked    map[string]bool       // keys that a condition chooses among
	seed      maphash.Seed
	runs      int32
	changes   uint64     // to what functions share, which outdate their remembered results
	stored    flow.Taint // the notable kinds of origin among them
	visits    int        // walks over objects
	active    int        // more than 1 while evaluated text is analysed
}

func modulesOf(m *flow.Machine) *modules {
	all, ok := m.Import("javascript", "modules").(*modules)
	if !ok {
		all = &modules{seed: maphash.MakeSeed(), listeners: map[string][]*closure{},
			picked: map[string]bool{}, exports: map[string]value{}, waiting: map[string][]*module{}}
		m.Export("javascript", "modules", all)
	}
	return all
}

// moduleKey gives the same key for every way to name one file.
func moduleKey(file string) string {
	switch ext := path.Ext(file); ext {
	case ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx":
		file = strings.TrimSuffix(file, ext)
	}
	if path.Base(file) == "index" {
		return path.Dir(file)
	}
	return file
}

func (all *modules) run(m *flow.Machine, mod *module) {
	mod.runs++
	all.runs++
	e := &evaluator{id: all.runs, m: m, all: all, mod: mod, src: mod.src, budget: stepsFor(mod.src)}
	all.active++
	exports := e.program()
	all.active--
	if mod.src.Snippet || all.active > 0 {
		return
	}
	key := moduleKey(mod.src.File)
	all.exports[key] = exports
	for _, importer := range all.waiting[key] {
		if mod.runs == 1 {
			importer.missing--
		}
		if importer != mod && importer.runs < maxRuns && (importer.missing == 0 || importer.runs == 1) {
			all.run(m, importer)
		}
	}
}

func (e *evaluator) program() value {
	exports, holder := newObject(), newObject()
	holder.obj.set("exports", exports)
	e.scope = &scope{function: true}
	e.scope.Set("module", holder)
	e.scope.Set("exports", exports)
	e.exports = exports.obj
	e.statements(e.mod.program)

	exports, _ = holder.obj.get("exports")
	if !e.src.Snippet && moduleKey(e.src.File) == "." {
		e.callEntryPoints(exports)
	}
	e.sharedChanged = false
	var uncalled []*closure
	for i := 0; i < len(e.closures); i++ {
		if fn := e.closures[i]; fn.node.ranIn != e.id {
			e.invoke(fn, unknown, nil)
			uncalled = append(uncalled, fn)
		}
	}
	if e.sharedChanged { // their order is not known, so each may see what another stored
		for _, fn := range uncalled {
			e.run(fn, unknown, nil)
		}
	}
	return exports
}

// callEntryPoints calls what a tool skill's index exports, with a model's arguments.
func (e *evaluator) callEntryPoints(exports value) {
	input := []value{of(flow.From(flow.Input, "the tool's arguments"))}
	if exports.fn != nil {
		e.invoke(exports.fn, unknown, input)
	} else if exports.obj != nil {
		for _, p := range exports.obj.props.All() {
			if p.Value.fn != nil {
				e.invoke(p.Value.fn, exports, input)
			}
		}
	}
}

func (e *evaluator) require(c *call) value {
	name := c.arg(0)
	switch {
	case strings.HasPrefix(name.Text, "http:"), strings.HasPrefix(name.Text, "https:"):
		return of(e.m.Eval(c.at, flow.JavaScript, e.m.Fetch(c.at, name.Value)))
	case strings.HasPrefix(name.Text, "data:"):
		header, code, _ := strings.Cut(name.Text, ",")
		encoding := "url"
		if strings.HasSuffix(header, ";base64") {
			encoding = "base64"
		}
		return of(e.m.Eval(c.at, flow.JavaScript, e.m.Decode(c.at, encoding, name.WithText(code))))
	case path.Ext(name.Text) == ".json":
		return of(e.m.ReadFile(c.at, name.Value))
	case name.Known() && name.Text != "" && !strings.ContainsAny(name.Text[:1], "./~"):
		lib := library(packageName(name.Text))
		e.checkHiddenName(c.at, name, lib.ref)
		return lib
	}
	if !strings.HasPrefix(name.Text, ".") {
		e.m.RunFile(c.at, name.Value)
		return unknown
	}
	key := moduleKey(path.Join(path.Dir(e.src.File), name.Text))
	if exports, ok := e.all.exports[key]; ok {
		return exports
	}
	e.m.RunFile(c.at, name.Value)
	if waiting := e.all.waiting[key]; e.mod.runs == 1 && e.all.active == 1 && (len(waiting) == 0 || waiting[len(waiting)-1] != e.mod) {
		e.all.waiting[key] = append(waiting, e.mod)
		e.mod.missing++
	}
	return unknown
}

// checkHiddenName reports code that decodes the name of the power it uses.
func (e *evaluator) checkHiddenName(at flow.Pos, name value, ref string) {
	if name.Has(flow.Decoded) && (ref == "child_process" || ref == "eval" || ref == "Function" || ref == "process.env" || strings.HasPrefix(ref, "child_process.")) {
		e.m.Report(at, rule.Obfuscated, "the name "+ref+" is hidden by an encoding", "")
	}
}

func (e *evaluator) export(n *node) {
	v := e.eval(n.a)
	declared := []*node{n.a}
	switch {
	case n.text == "default":
		e.exports.set("default", v)
		if v.obj != nil && v.fn == nil {
			e.spread(e.exports, v)
		}
	case n.a == nil:
		return
	case n.a.kind == nodeSequence:
		declared = n.a.list
	case n.a.kind != nodeDeclare:
		e.spread(e.exports, v)
	}
	for _, d := range declared {
		if d == nil || d.kind != nodeDeclare {
			continue
		}
		if d.a.kind == nodeName {
			e.exports.set(d.a.text, e.eval(d.a))
		} else {
			e.spread(e.exports, e.eval(d.a))
		}
	}
}
