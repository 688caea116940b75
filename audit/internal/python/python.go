// Package python evaluates Python code abstractly and tells a flow.Machine what it does.
//
// The evaluator works straight on tokens. It takes every branch, follows calls into the
// skill's own functions, and at the end runs each function that nothing called.
package python

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/knack-skills/knack/audit/internal/flow"
)

// The tables that this package keeps in the Machine.
const (
	globalsByFile   = "python globals"
	modulesByName   = "python modules"
	importersByName = "python importers"
)

const (
	baseSteps     = 300_000
	stepsPerToken = 60
	bytesPerStep  = 1024
	maxPasses     = 4 // over one file, as the modules that it imports turn up
)

// A unit is a scanned source.
type unit struct {
	scanner
	src      *flow.Source
	baseLine int
	passes   int
}

// scanners keep their buffers, so that a unit takes only the room that it needs.
var scanners = sync.Pool{New: func() any { return new(scanner) }}

func newUnit(src *flow.Source) *unit {
	s := scanners.Get().(*scanner)
	s.scan(src.Text)
	u := &unit{src: src, baseLine: 1}
	u.text, u.tokens, u.statements = s.text, slices.Clone(s.tokens), slices.Clone(s.statements)
	s.text = ""
	scanners.Put(s)
	return u
}

func (u *unit) word(i int) string {
	t := &u.tokens[i]
	return u.text[t.start:t.end]
}

func (u *unit) at(i int) flow.Pos { return u.src.At(u.baseLine + int(u.tokens[i].line)) }

// find returns the index of the first word outside brackets from lo on, or hi.
func (u *unit) find(lo, hi int, word string) int {
	for i := lo; i < hi; i = int(u.tokens[i].after) {
		if u.tokens[i].first == word[0] && u.word(i) == word {
			return i
		}
	}
	return hi
}

// inside returns the range of tokens within the bracket opened at i.
func (u *unit) inside(i int) (lo, hi int) {
	hi = int(u.tokens[i].after)
	if hi > i+1 && u.tokens[hi-1].kind == closing {
		hi--
	}
	return i + 1, hi
}

// An evaluator makes one pass over one unit.
type evaluator struct {
	frame
	m         *flow.Machine
	root      *unit
	steps     int // left
	depth     int
	effects   int // how many library calls with effects were made
	contacts  int // how many of them reached the system or the network
	functions []*function
	writers   []*writer
	journal   []change
	stack     []value    // arguments of the calls under way
	carried   int        // how often a variable gained a notable origin
	stored    flow.Taint // the notable kinds in variables that functions share
	thrown    value      // and not yet caught
	subject   value      // of the latest match
	printed   value
	spareUnit *unit            // for the fields of f-strings
	options   map[string]value // argparse defaults
}

// A frame is the place being evaluated.
type frame struct {
	*unit
	scope      *scope
	pos, end   int
	conditions int // the branches that are not for loops
	branches   int
	result     *value
}

// Analyze evaluates a Python file or fragment. Fragments of one file share their variables.
func Analyze(m *flow.Machine, src *flow.Source) { evaluate(m, newUnit(src)) }

func evaluate(m *flow.Machine, u *unit) {
	if u.passes++; u.passes > maxPasses {
		return
	}
	globals, shared := m.Import(globalsByFile, u.src.File).(*scope)
	if !shared {
		globals = &scope{}
		m.Export(globalsByFile, u.src.File, globals)
	}
	e := &evaluator{m: m, root: u, steps: baseSteps + stepsPerToken*len(u.tokens)}
	e.frame = frame{unit: u, scope: globals, result: new(value)}
	e.block(0, len(u.statements))
	e.runUncalled()
	for _, w := range e.writers {
		if !w.used {
			m.WriteFile(w.at, w.path, flow.Unknown())
		}
	}
	m.Output(flow.Mix(e.printed.Value, u.src.Outer))
	if e.steps < 0 {
		m.Incomplete(u.src.At(1), "the Python code is too deeply nested or takes too many steps")
	}
	if module := moduleName(u.src); module != "" && (!shared || u.passes > 1) {
		m.Export(modulesByName, module, globals)
		importers, _ := m.Import(importersByName, module).([]*unit)
		for _, importer := range importers {
			if importer != u && (importer.passes <= u.passes || u.passes == 1) {
				evaluate(m, importer)
			}
		}
	}
}

func moduleName(src *flow.Source) string {
	file, ok := strings.CutSuffix(src.File, ".py")
	if !ok || src.Snippet {
		return ""
	}
	return path.Base(strings.TrimSuffix(file, "/__init__"))
}

// module returns the module of a dotted name. One that is not known yet may be a file of
// the skill still to come, which then has this unit evaluated again.
func (e *evaluator) module(dotted string) value {
	v, last := reference(dotted), dotted[strings.LastIndexByte(dotted, '.')+1:]
	if globals, ok := e.m.Import(modulesByName, last).(*scope); ok {
		v.obj = &object{kind: module, attrs: globals}
	} else if !e.root.src.Snippet {
		if importers, _ := e.m.Import(importersByName, last).([]*unit); !slices.Contains(importers, e.root) {
			e.m.Export(importersByName, last, append(importers, e.root))
		}
	}
	return v
}

// enter counts a step and a level of recursion. After true, the caller must call leave.
func (e *evaluator) enter() bool {
	if e.steps--; e.steps < 0 || e.depth >= maxNesting {
		e.steps, e.pos = -1, e.end
		return false
	}
	e.depth++
	return true
}

func (e *evaluator) leave() { e.depth-- }

// charge counts work on text as steps.
func (e *evaluator) charge(v value) value {
	e.steps -= len(v.Text) / bytesPerStep
	return v
}
