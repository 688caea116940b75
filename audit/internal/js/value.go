package js

import (
	"slices"
	"strconv"

	"github.com/knack-skills/knack/audit/internal/flow"
)

const (
	maxAlternatives = 24
	maxObjectDepth  = 8
)

// A value is text and origins, and whatever else is known of a JavaScript value.
type value struct {
	flow.Value
	alts   []string // other texts that it may have
	ref    string   // a library's member, such as "fs.readFile", or a handle, such as "#child"
	obj    *object
	fn     *closure
	number bool
}

var unknown = value{Value: flow.Value{Text: flow.Hole}}

func of(v flow.Value) value { return value{Value: v} }

func library(ref string) value { return value{Value: flow.Unknown(), ref: ref} }

func integer(n int) value { return value{Value: flow.Lit(strconv.Itoa(n)), number: true} }

func newObject() value { return value{Value: flow.Unknown(), obj: &object{}} }

func newArray(items []value) value {
	return value{Value: flow.Unknown(), obj: &object{items: items, array: true}}
}

func handle(kind string, v flow.Value, items ...value) value {
	return value{Value: v, ref: kind, obj: &object{items: items}}
}

func (v value) int() (int, bool) {
	if !v.number {
		return 0, false
	}
	n, err := strconv.Atoi(v.Text)
	return n, err == nil
}

func (v value) isArray() bool { return v.obj != nil && v.obj.array }

// option returns the first of the named properties that v has.
func (v value) option(names ...string) (value, bool) {
	for _, name := range names {
		if p, ok := v.obj.get(name); ok {
			return p, true
		}
	}
	return unknown, false
}

// vague reports that nothing is known of v but its origins.
func (v value) vague() bool {
	return (v.Text == flow.Hole || v.Text == "") && v.ref == "" && v.obj == nil && v.fn == nil
}

// either returns a value that may be a or b.
func either(a, b value) value {
	if a.vague() && b.Text != "" || a.fn == nil && b.fn != nil || a.obj == nil && b.obj != nil && a.Text == flow.Hole {
		a, b = b, a
	}
	a.Value = a.With(b.Value)
	if a.number && a.Text != b.Text {
		return of(flow.Mix(a.Value))
	}
	if a.obj != nil && b.obj != nil && a.obj != b.obj && a.ref == "" && !a.obj.instance && !slices.Contains(a.obj.others, b.obj) && len(a.obj.others) < maxAlternatives {
		a.obj.others = append(a.obj.others, b.obj)
	}
	a.allow(b.Text)
	for _, text := range b.alts {
		a.allow(text)
	}
	return a
}

// branch is either for two outcomes of a condition. Code that picks one of several keys picks
// the service by the same condition, so neither key can be said to go astray.
func branch(a, b value) value {
	x, xKey := a.Origin(flow.Key)
	y, yKey := b.Origin(flow.Key)
	v := either(a, b)
	if xKey && yKey && x != y && v.Text == flow.Hole {
		v.Value = v.Without(flow.Key)
	}
	return v
}

func (v *value) allow(text string) {
	if text != v.Text && text != "" && text != flow.Hole && len(v.alts) < maxAlternatives && !slices.Contains(v.alts, text) {
		v.alts = append(slices.Clip(v.alts), text)
	}
}

// each applies f to every text that v may have.
func (v value) each(f func(value) value) value {
	alts := v.alts
	v.alts = nil
	out := f(v)
	for _, text := range alts {
		v.Text = text
		out = either(out, f(v))
	}
	return out
}

type object struct {
	props    table
	items    []value
	others   []*object  // what the same variable may hold instead
	gained   flow.Value // origins of what was put in at no known place
	array    bool
	instance bool // of a class, whose methods must not see another class's fields
	environ  bool // a copy of the environment
	visit    *int
}

func (o *object) set(name string, v value) { o.props.declare(name, v) }

func (o *object) get(name string) (value, bool) {
	if o == nil {
		return unknown, false
	}
	v, found := unknown, false
	if p := o.props.find(name); p != nil {
		v, found = *p, true
	}
	for _, other := range o.others {
		if p := other.props.find(name); p != nil {
			v, found = either(v, *p), true
		}
	}
	return v, found
}

// flat returns v's text with the origins of all that it holds.
func (e *evaluator) flat(v value) flow.Value {
	if v.obj == nil && v.ref != environ {
		return v.Value
	}
	return e.gather(v.Value, v, new(int), 0)
}

func (e *evaluator) gather(out flow.Value, v value, visit *int, depth int) flow.Value {
	e.budget--
	out = out.With(v.Value)
	o := v.obj
	if v.ref == environ || o != nil && o.environ {
		out = out.With(e.m.Environ(e.at()))
	}
	if o == nil || o.visit == visit || depth > maxObjectDepth || v.fn != nil {
		return out
	}
	o.visit = visit
	out = out.With(o.gained)
	if v.ref != "" { // a handle's items are its workings
		return out
	}
	for i := range o.props.list {
		out = e.gather(out, o.props.list[i].value, visit, depth+1)
	}
	for _, item := range o.items {
		out = e.gather(out, item, visit, depth+1)
	}
	for _, other := range o.others {
		out = e.gather(out, value{obj: other}, visit, depth+1)
	}
	return out
}

// mix returns unknown text that derives from all the values.
func (e *evaluator) mix(values ...value) flow.Value {
	out := flow.Unknown()
	for _, v := range values {
		out = out.With(e.flat(v))
	}
	return out
}

// item returns a value that may be any of v's items or properties.
func (e *evaluator) item(v value) value {
	if v.obj == nil || v.ref != "" || v.obj.environ {
		if v.Has(flow.Listing) {
			return of(v.Value)
		}
		return of(e.mix(v))
	}
	out := of(flow.Mix(v.Value, v.obj.gained))
	for _, o := range append([]*object{v.obj}, v.obj.others...) {
		e.budget -= len(o.items) + len(o.props.list)
		for _, item := range o.items {
			item.number = false
			out = either(out, item)
		}
		for _, p := range o.props.list {
			out = either(out, p.value)
		}
	}
	if len(v.obj.items) > 0 && v.obj.items[0].number {
		return of(flow.Mix(out.Value))
	}
	return out
}

func (e *evaluator) spread(into *object, v value) {
	into.gained = into.gained.With(v.Value)
	into.environ = into.environ || v.ref == environ
	if o := v.obj; o != nil {
		e.budget -= len(o.props.list)
		into.gained, into.environ = into.gained.With(o.gained), into.environ || o.environ
		for _, p := range o.props.list {
			into.set(p.name, p.value)
		}
	}
}
