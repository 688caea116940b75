// Package json5 reads and edits JSON5 (https://spec.json5.org).
//
// [Parse] gives a tree whose nodes know their byte offsets, so that a caller
// can point at a line, and so that an edit can replace one value and leave
// comments and layout as they were. Input is UTF-8.
package json5

import (
	"bytes"
	"fmt"
	"unicode/utf8"
)

// Kind is the type of a JSON5 value.
type Kind uint8

// The kinds of value.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

// String names the kind as a message would: "a string", "an object".
func (k Kind) String() string {
	return [...]string{"null", "true or false", "a number", "a string", "a list", "an object"}[k]
}

// Node is one value. Its source text is data[Start:End].
type Node struct {
	Kind       Kind
	Bool       bool
	Start, End int
	Number     float64
	Text       string   // of a String, with escapes resolved
	Items      []*Node  // of an Array
	Members    []Member // of an Object, in source order, repeated keys included
}

// Member is one key and value of an object.
type Member struct {
	Key   string
	Start int // offset of the key, or of its opening quote
	Value *Node
}

// Get returns the value under key, the last one if the key is repeated.
// It returns nil if there is none, or if n is nil or not an object.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	for i := len(n.Members) - 1; i >= 0; i-- {
		if n.Members[i].Key == key {
			return n.Members[i].Value
		}
	}
	return nil
}

// Value returns what encoding/json would store in an any: nil, bool, float64,
// string, []any or map[string]any. Unlike JSON, a number may be infinite or NaN.
func (n *Node) Value() any {
	switch n.Kind {
	case Bool:
		return n.Bool
	case Number:
		return n.Number
	case String:
		return n.Text
	case Array:
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = item.Value()
		}
		return items
	case Object:
		members := make(map[string]any, len(n.Members))
		for _, m := range n.Members {
			members[m.Key] = m.Value.Value()
		}
		return members
	default:
		return nil
	}
}

// SyntaxError says where and why a text is not JSON5.
type SyntaxError struct {
	Offset       int // in bytes, from 0
	Line, Column int // from 1; columns count characters
	Msg          string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Msg)
}

// Position turns a byte offset into a line and a column, both counted from 1.
func Position(data []byte, offset int) (line, column int) {
	before := data[:offset]
	line = 1 + bytes.Count(before, []byte("\n")) + bytes.Count(before, []byte("\r")) - bytes.Count(before, []byte("\r\n"))
	lineStart := bytes.LastIndexAny(before, "\r\n") + 1
	return line, 1 + utf8.RuneCount(before[lineStart:])
}
