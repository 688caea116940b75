package powershell

import "slices"

const maxAlternatives = 32

// A read is a variable as a statement found it.
type read struct {
	name  string
	value value
}

// set assigns a variable. In a block that may be skipped, its old values stay possible.
func (e *evaluator) set(name string, v value) {
	old, had := e.vars[name]
	v.others = nil
	if had && e.branches > 0 {
		v.Value = v.With(old.Value)
		others := old.others
		old.others = nil
		for _, other := range append(slices.Clip(others), old) {
			if !other.informative() || other.same(v) || slices.ContainsFunc(v.others, other.same) {
				continue
			}
			v.others = append(v.others, other)
		}
		if v.partial = old.partial; len(v.others) > maxAlternatives {
			v.others, v.partial = v.others[1:], true
		}
	}
	e.vars[name] = v
}

// get reads a variable, and notes one that has several possible values.
func (e *evaluator) get(name string) (value, bool) {
	v, ok := e.vars[name]
	if other, chosen := e.chosen[name]; chosen {
		return other, true
	}
	if len(v.others) > 0 && !slices.ContainsFunc(e.uncertain, func(r read) bool { return r.name == name }) {
		e.uncertain = append(e.uncertain, read{name, v})
	}
	v.others, v.partial = nil, false
	return v, ok
}

// everyWay runs a statement, and again for each other value of each variable that it reads.
func (e *evaluator) everyWay(assigns bool, run func() value) value {
	outer := e.uncertain
	e.uncertain = nil
	out := run()
	reads := e.uncertain
	e.branches++
	for _, r := range reads {
		name, v := r.name, r.value
		if v.partial && !assigns {
			e.m.Incomplete(e.at(), "the variable "+name+" has too many possible values")
		}
		for _, other := range v.others {
			e.chosen[name] = other
			out.Value = out.With(run().Value)
			delete(e.chosen, name)
		}
	}
	e.branches--
	e.uncertain = outer
	return out
}
