// Package names holds the variables and properties of the script evaluators.
package names

import "slices"

// A table is searched in turn up to this size, which is quicker than making a map.
const maxSearched = 24

// An Entry is a name and its value.
type Entry[V any] struct {
	Name  string
	Value V
}

// A Table holds names in the order that they were first set. The zero Table is empty.
type Table[V any] struct {
	entries []Entry[V]
	index   map[string]int
}

// All returns the entries in order.
func (t *Table[V]) All() []Entry[V] { return t.entries }

// Find returns the place of a name's value, which holds until a name is added, or nil.
func (t *Table[V]) Find(name string) *V {
	if t.index != nil {
		if i, ok := t.index[name]; ok {
			return &t.entries[i].Value
		}
		return nil
	}
	for i := range t.entries {
		if have := t.entries[i].Name; len(have) == len(name) && (name == "" || have[0] == name[0]) && have == name {
			return &t.entries[i].Value
		}
	}
	return nil
}

// Set adds a name, or replaces its value.
func (t *Table[V]) Set(name string, v V) {
	if old := t.Find(name); old != nil {
		*old = v
		return
	}
	t.entries = append(t.entries, Entry[V]{name, v})
	if t.index == nil && len(t.entries) > maxSearched {
		t.index = make(map[string]int, 2*maxSearched)
	}
	for i := len(t.index); t.index != nil && i < len(t.entries); i++ {
		t.index[t.entries[i].Name] = i
	}
}

// Clear empties the table and keeps its room.
func (t *Table[V]) Clear() { t.entries, t.index = t.entries[:0], nil }

// Grow makes room for n more names.
func (t *Table[V]) Grow(n int) { t.entries = slices.Grow(t.entries, n) }
