package python

import (
	"slices"
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
)

// alternatives returns each thing that v may be.
func (v value) alternatives() []value {
	if v.is(choice) {
		return v.obj.items
	}
	return []value{v}
}

// everyText returns the text of each thing that v may be, a line apart.
func (v value) everyText() flow.Value {
	return flow.Join(flatten(v.alternatives()), "\n").With(v.flat())
}

// each applies f to each thing that v may be.
func (v value) each(f func(value) value) value {
	if !v.is(choice) {
		return f(v)
	}
	var out union
	for _, item := range v.obj.items {
		item.Value = item.With(v.obj.held)
		out.add(f(item))
	}
	return out.value
}

// informative reports whether more is known of v than its origins.
func (v value) informative() bool {
	return v.obj != nil || v.ref != boolType && v.ref != intType && (v.ref != "" || v.Text != "" && v.Text != flow.Hole)
}

// significant reports whether v, or something directly in it, may name a place or a variable.
func (v value) significant() bool {
	names := func(v value) bool {
		return v.isReference() || strings.ContainsAny(v.Text, "/._") && !strings.Contains(v.Text, ". ")
	}
	return names(v) || v.obj != nil && slices.ContainsFunc(v.obj.items, names)
}

// either returns a value that may be a or b.
func either(a, b value) value {
	u := union{value: a}
	u.add(b)
	return u.value
}

// A union gathers the things that a value may be.
type union struct {
	value
	own *object // a choice that nothing else refers to yet, and so may grow in place
}

func (u *union) add(b value) {
	a := u.value
	switch {
	case !a.informative() && !b.informative() && a.Text != b.Text && (a.Text != "" || a.ref != ""):
		u.value = derived(a, b)
	case !a.informative() || extends(b, a):
		u.value, u.Value = b, b.With(a.Value)
	case !b.informative() || same(a, b) || extends(a, b):
		u.Value = a.With(b.Value)
	default:
		if u.own == nil || u.own != a.obj {
			u.own = &object{kind: choice}
			u.include(a)
		}
		u.include(b)
		u.value = value{Value: u.own.items[0].With(a.flat(), b.flat()), obj: u.own}
	}
}

func (u *union) include(v value) {
	if v.is(choice) {
		u.own.held = u.own.held.With(v.obj.held)
	}
	items := slices.Grow(u.own.items, min(len(v.alternatives())+1, maxChoices-len(u.own.items)))
	for _, v := range v.alternatives() {
		if i := slices.IndexFunc(items, func(w value) bool { return same(v, w) }); i >= 0 {
			items[i].Value = items[i].With(v.Value)
		} else if len(items) < maxChoices {
			items = append(items, v)
		}
	}
	u.own.items = items
}

func same(a, b value) bool { return a.obj == b.obj && a.Text == b.Text && a.ref == b.ref }

// extends reports whether long is short with more added. Text that is built up piece by
// piece is judged at its longest.
func extends(long, short value) bool {
	return long.obj == nil && short.obj == nil && strings.HasPrefix(long.Text, short.Text) && strings.ContainsAny(short.Text, " \n?")
}
