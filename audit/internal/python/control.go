package python

import (
	"slices"
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
)

// notable are the kinds of origin for which code is worth running again.
const notable = flow.Fetched | flow.Socket | flow.Decoded | flow.Environment | flow.Private | flow.Captured | flow.Key

func (v *value) kinds() (kinds flow.Taint) {
	for _, o := range v.flat().Origins {
		kinds |= o.Kind
	}
	return kinds
}

// noteChange records that the variable name, held in slot, is about to take in v.
func (e *evaluator) noteChange(name string, slot, v *value, existed bool) {
	if v.Origins == nil && v.obj == nil {
		return
	}
	gained := v.kinds() & notable &^ slot.kinds()
	if gained == 0 {
		return
	}
	if existed {
		e.carried++
	}
	if e.scope.parent == nil || e.scope.parent.find(name) == slot {
		e.stored |= gained
	}
}

// repeat runs the body of a loop, and again if that left data for the next round.
func (e *evaluator) repeat(run func()) {
	before := e.carried
	if run(); e.carried > before {
		run()
	}
}

// capture binds the names in the pattern of a case to the subject of the match.
func (e *evaluator) capture(lo, hi int) {
	for i := lo; i < hi && e.word(i) != "if"; i++ {
		if e.tokens[i].kind == name && e.word(i-1) != "." && !flow.Listed(" . ( = ", e.word(i+1)) &&
			!flow.Listed(" None True False as _ ", e.word(i)) {
			e.bind(e.word(i), derived(e.subject))
		}
	}
}

// decorate applies the skill's own decorators above statement i to fn.
func (e *evaluator) decorate(i int, fn value) value {
	for i--; i >= 0 && e.word(e.statements[i].lo) == "@"; i-- {
		lo, hi := e.statements[i].lo+1, e.statements[i].hi
		if lo == hi {
			break
		}
		if own := e.scope.find(e.word(lo)); own != nil && own.is(callable) {
			fn = either(fn, e.apply(e.tuple(lo, hi), &call{at: e.at(lo), args: []value{fn}}))
		}
	}
	return fn
}

// partial evaluates functools.partial.
func partial(c *call) value {
	bound := container(partialCall, slices.Clone(c.args)...)
	bound.obj.keywords = slices.Clone(c.keywords)
	return bound
}

func (e *evaluator) applyPartial(o *object, c *call) value {
	whole := &call{at: c.at, args: slices.Concat(o.items[1:], c.args), keywords: slices.Concat(c.keywords, o.keywords)}
	e.steps -= len(whole.args) + len(whole.keywords)
	return o.items[0].each(func(target value) value { return e.apply(target, whole) })
}

// isFunction reports whether v, as an argument, may be there to be called.
func (v *value) isFunction() bool {
	return v.is(callable) || v.is(partialCall) || v.ref == "exec" || v.ref == "eval" || v.isReference() && strings.Contains(v.ref, ".")
}
