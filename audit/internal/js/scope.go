package js

type binding struct {
	name  string
	value value
}

// A table holds names in order. It is searched in turn until it is large.
type table struct {
	list  []binding
	index map[string]int
}

func (t *table) find(name string) *value {
	if t.index != nil {
		if i, ok := t.index[name]; ok {
			return &t.list[i].value
		}
		return nil
	}
	for i := range t.list {
		if t.list[i].name == name {
			return &t.list[i].value
		}
	}
	return nil
}

func (t *table) declare(name string, v value) {
	if old := t.find(name); old != nil {
		*old = v
		return
	}
	t.list = append(t.list, binding{name, v})
	if t.index == nil && len(t.list) > 24 {
		t.index = map[string]int{}
	}
	for i := len(t.index); t.index != nil && i < len(t.list); i++ {
		t.index[t.list[i].name] = i
	}
}

type scope struct {
	table
	outer    *scope
	function bool
	captured bool // by a closure, so it outlives its block
}

// push opens a scope. Most are used again, which spares the collector.
func (e *evaluator) push(outer *scope, function bool) {
	s := e.spareScope
	if s == nil {
		s = &scope{table: table{list: make([]binding, 0, 4)}}
	}
	e.spareScope, s.outer, s.function = s.outer, outer, function
	e.scope = s
}

func (e *evaluator) pop(to *scope) {
	if s := e.scope; !s.captured {
		s.list, s.index, s.outer = s.list[:0], nil, e.spareScope
		e.spareScope = s
	}
	e.scope = to
}

func (s *scope) lookup(name string) (*value, *scope) {
	for ; s != nil; s = s.outer {
		if v := s.find(name); v != nil {
			return v, s
		}
	}
	return nil, nil
}
