package js

import (
	"slices"
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
)

func (e *evaluator) assignment(n *node) value {
	v, how := e.eval(n.b), "="
	if n.text != "=" {
		v, how = e.binary(strings.TrimSuffix(n.text, "="), e.eval(n.a), v), "+="
	}
	if n.a.kind == nodeMember && n.a.b.kind == nodeString {
		e.checkTLS(n.a.b.text, n.b)
	}
	e.bind(n.a, v, how)
	return v
}

// bind gives v to a name, member or pattern. How is "=", "+=" or the keyword of a declaration.
func (e *evaluator) bind(target *node, v value, how string) {
	if target == nil {
		return
	}
	e.budget--
	switch target.kind {
	case nodeName:
		e.bindName(target.text, v, how)
	case nodeMember:
		e.store(target, v)
	case nodeAssign:
		if fallback := e.eval(target.b); v.vague() || v.obj == nil && fallback.Text == flow.Hole && v.Text == flow.Hole {
			v = either(v, fallback)
		}
		e.bind(target.a, v, how)
	case nodeSpread:
		e.bind(target.a, v, how)
	case nodeObject:
		for _, p := range target.list {
			if p.kind == nodeSpread {
				e.bind(p, v, how)
			} else {
				e.bind(p.b, e.member(v, e.eval(p.a)), how)
			}
		}
	case nodeArray:
		for i, item := range target.list {
			if item != nil && item.kind == nodeSpread {
				e.bind(item, v, how)
			} else {
				e.bind(item, e.member(v, integer(i)), how)
			}
		}
	default:
		e.eval(target)
	}
}

func (e *evaluator) bindName(name string, v value, how string) {
	s := e.scope
	if how == "=" || how == "+=" {
		if old, home := s.lookup(name); old != nil {
			if how == "=" && home != s { // the block may not run
				v = either(v, *old)
			}
			e.sharedChanged = e.sharedChanged || home.outer == nil && v.Has(notable) && !old.Has(notable)
			if v.Has(notable) && !old.Has(notable) {
				e.carried++
			}
			if home.captured {
				e.noteChange(old, &v)
			}
			*old = v
			return
		}
		for s.outer != nil {
			s = s.outer
		}
	}
	for how == "var" && !s.function {
		s = s.outer
	}
	s.Set(name, v)
}

// noteChange has functions run afresh once a variable or property that they may read
// gains a notable origin, a place or a function.
func (e *evaluator) noteChange(old, v *value) {
	var gained flow.Taint
	for _, o := range v.Origins {
		if o.Kind&notable != 0 && !slices.Contains(old.Origins, o) {
			gained |= o.Kind
		}
	}
	if gained != 0 || old.vague() && (v.ref != "" || v.fn != nil) || v.Text != old.Text && strings.Contains(v.Text, "/") {
		e.all.changes++
		e.all.stored |= gained
	}
}
