package js

import "github.com/knack-skills/knack/audit/internal/names"

type scope struct {
	names.Table[value]
	outer    *scope
	function bool
	captured bool // by a closure, so it outlives its block
}

// push opens a scope. Most are used again, which spares the collector.
func (e *evaluator) push(outer *scope, function bool) {
	s := e.spareScope
	if s == nil {
		s = new(scope)
	}
	e.spareScope, s.outer, s.function = s.outer, outer, function
	e.scope = s
}

func (e *evaluator) pop(to *scope) {
	if s := e.scope; !s.captured {
		s.Clear()
		s.outer = e.spareScope
		e.spareScope = s
	}
	e.scope = to
}

func (s *scope) lookup(name string) (*value, *scope) {
	for ; s != nil; s = s.outer {
		if v := s.Find(name); v != nil {
			return v, s
		}
	}
	return nil, nil
}
