package js

import (
	"slices"

	"github.com/knack-skills/knack/audit/internal/flow"
)

const maxCallees = 256

// A rival is one more function that a value may be.
type rival struct {
	ref  string
	fn   *closure
	next *rival
}

// alsoCalls records that calling v may call b.
func (v *value) alsoCalls(b *value) {
	if b.fn == nil && (b.ref == "" || b.obj != nil || modelOf(b.ref) == nil) && b.callees == nil {
		return
	}
next:
	for c := (&rival{b.ref, b.fn, b.callees}); c != nil; c = c.next {
		if c.fn == v.fn && c.ref == v.ref {
			continue
		}
		count := 0
		for have := v.callees; have != nil; have = have.next {
			if count++; have.ref == c.ref && (have.fn == c.fn || have.fn != nil && c.fn != nil && have.fn.node == c.fn.node) || count > maxCallees {
				continue next
			}
		}
		v.callees = &rival{c.ref, c.fn, v.callees}
	}
}

// applyAll calls each function that v may be.
func (e *evaluator) applyAll(v value, c *call) value {
	if e.calls++; e.calls > 2*maxCallDepth {
		e.budget = 0
	}
	defer func() { e.calls-- }()
	others := v.callees
	v.callees = nil
	out := e.apply(v, c)
	for count := 0; others != nil; others, count = others.next, count+1 {
		if count == maxCallees {
			e.m.Incomplete(c.at, "a call has too many possible targets")
		}
		out = either(out, e.apply(value{Value: v.Value, ref: others.ref, fn: others.fn}, c))
	}
	return out
}

// loop runs a loop once, and again if that left data for the next round.
func (e *evaluator) loop(n *node) {
	before := e.carried
	e.eval(n.a)
	if e.eval(n.b); e.carried > before {
		e.eval(n.a)
		e.eval(n.b)
	}
}

// give adds v to what the function at hand returns or yields.
func (e *evaluator) give(v value) {
	if e.result.Text == "" && e.result.Origins == nil {
		e.result = v
	} else {
		e.result = e.branch(e.result, v)
	}
}

// emit calls the listeners of an event, whatever they listen on.
func (e *evaluator) emit(c *call) {
	if e.mix(c.rest(1)...).Has(notable) {
		for _, fn := range slices.Clone(e.all.listeners[c.arg(0).Text]) {
			e.invoke(fn, c.this, c.rest(1))
		}
	}
}

// secrets returns unknown text with only those origins that arithmetic must not wash out.
func secrets(values ...flow.Value) value { return of(flow.Mix(values...).Without(^secret)) }
