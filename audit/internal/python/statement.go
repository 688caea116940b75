package python

import (
	"slices"

	"github.com/knack-skills/knack/audit/internal/flow"
)

// A loop is run once for each member only within these sizes, in tokens.
const (
	maxUnrolled = 40_000 // of all its rounds
	smallLoop   = 40     // of one round, if no member is significant
)

// A body is the code under a header: tokens on the header's line, then statements.
type body struct {
	lo, hi      int
	first, last int
}

// A change is an assignment within a branch, which may not have been taken.
type change struct {
	slot *value
	old  value
}

func (u *unit) size(b body) int {
	if b.last > b.first {
		return u.statements[b.last-1].hi - b.lo
	}
	return b.hi - b.lo + 1
}

func (e *evaluator) block(i, last int) {
	for i < last && e.enter() {
		i = e.statement(i, last)
		e.leave()
	}
}

func (e *evaluator) run(b body) {
	e.simple(b.lo, b.hi)
	e.block(b.first, b.last)
}

// branch runs code that may be skipped: afterwards a variable has its old or its new value.
func (e *evaluator) branch(run func()) {
	mark := len(e.journal)
	e.branches++
	run()
	e.branches--
	for _, c := range e.journal[mark:] {
		*c.slot = either(*c.slot, c.old)
	}
	e.journal = e.journal[:mark]
}

// statement evaluates statement i with its body, and returns the index of the next.
func (e *evaluator) statement(i, last int) int {
	s := e.statements[i]
	if e.word(s.lo) == "async" && s.lo+1 < s.hi {
		s.lo++
	}
	keyword := e.word(s.lo)
	switch keyword {
	case "def", "class", "for", "with", "try", "finally", "if", "elif", "else", "while", "except", "case", "match":
	default:
		e.simple(s.lo, s.hi)
		return i + 1
	}
	colon := e.find(s.lo, s.hi, ":")
	if colon == s.hi || keyword == "match" && colon+1 < s.hi {
		e.simple(s.lo, s.hi)
		return i + 1
	}
	b := body{colon + 1, s.hi, i + 1, i + 1}
	for b.last < last && e.statements[b.last].indent > s.indent {
		b.last++
	}
	switch lo := s.lo + 1; keyword {
	case "def":
		if open := e.find(lo, colon, "("); open < colon {
			from, to := e.inside(open)
			e.bind(e.word(lo), e.decorate(i, e.define(from, to, b)))
		}
	case "class":
		e.class(lo, colon, b)
	case "for":
		in := e.find(lo, colon, "in")
		over := e.data(e.tuple(in+1, colon))
		e.branch(func() { e.loop(lo, in, over, e.size(b), func() { e.run(b) }) })
	case "with", "try", "finally":
		e.with(lo, colon)
		e.run(b)
	case "match":
		e.subject = e.data(e.tuple(lo, colon))
		e.run(b)
	case "while":
		e.branch(func() {
			e.repeat(func() {
				e.tuple(lo, colon)
				e.run(b)
			})
		})
	default:
		if keyword == "case" {
			e.capture(lo, colon)
		}
		e.with(lo, colon)
		if as := e.find(lo, colon, "as"); keyword == "except" && as < colon {
			e.assign(as+1, colon, derived(e.thrown))
			e.thrown = value{}
		}
		e.conditions++
		e.branch(func() { e.run(b) })
		e.conditions--
	}
	return b.last
}

// loop binds the targets from lo to hi to each member of over, and reports whether they were known.
func (e *evaluator) loop(lo, hi int, over value, size int, run func()) bool {
	items, ok := over.members()
	e.steps -= len(items) / 16
	if ok && size > smallLoop && !slices.ContainsFunc(items, value.significant) {
		ok = false
	}
	if !ok || len(items)*size > min(maxUnrolled, e.steps/8) || e.depth > maxNesting/2 {
		e.assign(lo, hi, over.each(value.element))
		e.repeat(run)
		return false
	}
	for _, item := range items {
		e.assign(lo, hi, item)
		run()
	}
	return true
}

// with evaluates a header's expressions, and binds any that "as" names.
func (e *evaluator) with(lo, hi int) {
	if lo < hi && e.word(lo) == "(" && int(e.tokens[lo].after) == hi {
		lo, hi = e.inside(lo)
	}
	for lo < hi {
		comma := e.find(lo, hi, ",")
		as := e.find(lo, comma, "as")
		e.assign(as+1, comma, e.tuple(lo, as))
		lo = comma + 1
	}
}

func (e *evaluator) class(lo, colon int, b body) {
	attrs, outer := &scope{}, e.scope
	class := value{Value: flow.Unknown(), obj: &object{kind: instance, attrs: attrs}}
	if base := e.tuple(lo+1, colon); base.is(instance) {
		class.obj.base = base.obj
		e.steps -= len(base.obj.attrs.vars.All())
		attrs.copyFrom(base.obj.attrs)
	}
	e.bind(e.word(lo), class)
	defined := len(e.functions)
	attrs.parent, e.scope = outer, attrs
	e.run(b)
	attrs.parent, e.scope = nil, outer
	for _, fn := range e.functions[defined:] {
		if fn.closure == attrs {
			fn.closure, fn.class = outer, class.obj
		}
	}
}

func (e *evaluator) simple(lo, hi int) {
	if lo >= hi {
		return
	}
	if t := e.tokens[lo]; t.kind == str && lo+1 == hi && isQuote(t.first) {
		return // a docstring
	}
	if e.onlyReports(lo, hi) {
		return
	}
	switch e.word(lo) {
	case "import":
		e.imports("", lo+1, hi)
	case "from":
		if i := e.find(lo, hi, "import"); i < hi {
			e.imports(e.dotted(lo+1, i), i+1, hi)
		}
	case "return", "yield":
		v := e.tuple(lo+1, hi)
		if e.word(lo) == "yield" {
			v = container(list, v, derived(v))
		}
		*e.result = either(*e.result, v)
	case "global", "nonlocal":
		for i := lo + 1; i < hi && e.scope.parent != nil; i += 2 {
			e.scope.vars.Set(e.word(i), e.scope.parent.slot(e.word(i)))
		}
	case "raise":
		e.thrown = derived(e.thrown, e.tuple(lo+1, hi))
	case "assert", "del":
		e.tuple(lo+1, hi)
	case "!", "%": // a notebook's shell escape
		line := e.text[e.tokens[lo].end:e.tokens[hi-1].end]
		e.m.Eval(e.at(lo), flow.Shell, e.src.Lit(line))
	default:
		e.assignment(lo, hi)
	}
}

// onlyReports spots the commonest statement of all, a message that calls nothing, so that its text need not be built.
func (e *evaluator) onlyReports(lo, hi int) bool {
	if hi-lo < 3 || e.word(lo) != "print" || int(e.tokens[lo+1].after) != hi || e.src.Snippet {
		return false
	}
	if _, redefined := e.scope.get("print"); redefined {
		return false
	}
	args := e.text[e.tokens[lo+1].start+1 : e.tokens[hi-1].end]
	return !flow.ContainsAny(args, "(", ":=", "environ") &&
		(e.find(lo+2, hi, "file") == hi || e.word(hi-2) == "stderr") && e.find(lo+2, hi, "**") == hi
}

func (e *evaluator) assignment(lo, hi int) value {
	if !e.enter() {
		return unknown()
	}
	defer e.leave()
	for i := lo; i < hi && (e.tokens[i].first != 'l' || e.word(i) != "lambda"); i = int(e.tokens[i].after) {
		if t := &e.tokens[i]; t.kind != operator || t.first == '.' {
			continue
		}
		switch op := e.word(i); op {
		case "=":
			v := e.assignment(i+1, hi)
			e.assign(lo, e.find(lo, i, ":"), v)
			return v
		case "+=", "-=", "/=", "|=", "%=", "^=", "*=":
			v := e.operate(op[:1], e.tuple(lo, i), e.tuple(i+1, hi))
			e.assign(lo, i, v)
			return v
		}
	}
	return e.tuple(lo, hi)
}

func (e *evaluator) bind(name string, v value) {
	count := len(e.scope.vars.All())
	slot := e.scope.slot(name)
	e.noteChange(name, slot, &v, count == len(e.scope.vars.All()))
	if e.branches > 0 && (slot.informative() || len(slot.Origins) > 0) {
		e.journal = append(e.journal, change{slot, *slot})
	}
	*slot = v
}

// assign stores v in the targets from lo to hi.
func (e *evaluator) assign(lo, hi int, v value) {
	if lo >= hi || !e.enter() {
		return
	}
	defer e.leave()
	if e.find(lo, hi, ",") < hi {
		for n := 0; lo < hi; n++ {
			comma := e.find(lo, hi, ",")
			e.assign(lo, comma, v.each(func(v value) value { return v.item(integer(n)) }))
			lo = comma + 1
		}
		return
	}
	last := lo
	for int(e.tokens[last].after) < hi {
		last = int(e.tokens[last].after)
	}
	switch t := e.tokens[last]; {
	case t.kind == name && (last == lo || e.word(last-1) != "."):
		e.bind(e.word(last), v)
	case t.kind == name:
		e.setAttribute(e.at(last), e.tuple(lo, last-1), e.word(last), v)
		e.taintVariable(lo, v)
	case t.kind == opening && last == lo:
		from, to := e.inside(last)
		e.assign(from, to, v)
	case t.kind == opening:
		target, key := e.tuple(lo, last), e.tuple(e.inside(last))
		switch {
		case target.ref == "os.environ" && target.obj == nil:
			e.m.SetEnv(e.at(last), key.Text, v.flat())
		case target.is(dict):
			target.obj.put(key, v)
		case target.obj != nil:
			target.obj.hold(v)
		}
		e.taintVariable(lo, v)
		e.noteEdit(lo, hi, v)
	}
}

// taintVariable records that v went into some part of the variable named at token i.
func (e *evaluator) taintVariable(i int, v value) {
	if slot := e.scope.find(e.word(i)); slot != nil && !slot.is(instance) && !slot.isReference() && slot.ref != optionsType {
		e.noteChange(e.word(i), slot, &v, true)
		slot.Value = slot.With(v.flat())
	}
}

func (e *evaluator) setAttribute(at flow.Pos, target value, name string, v value) {
	switch {
	case target.is(instance) || target.is(module):
		slot := target.obj.attrs.slot(name)
		before := len(slot.Origins)
		if *slot = either(v, *slot); len(slot.Origins) > before {
			target.obj.attrs.origins++
		}
	case name == "verify" && v.isFalse(), name == "verify_mode" && v.ref == "ssl.CERT_NONE",
		v.ref == "ssl._create_unverified_context":
		e.tlsOff(at)
	case target.obj != nil:
		target.obj.hold(v)
	}
}
