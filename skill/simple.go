package skill

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/knack-skills/knack/internal/json5"
)

// simpleValue reads the forms that nearly all entries take, many times faster
// than the YAML library: a scalar on one line, or a list of them. It is given
// the text after the key's colon, and returns nil for anything else.
// FuzzSimpleValue holds it to the library's results.
func simpleValue(s string) *json5.Node {
	keyLine, below, more := strings.Cut(s, "\n")
	keyLine = strings.Trim(strings.TrimSuffix(keyLine, "\r"), " ")
	switch {
	case more && keyLine == "":
		return simpleBlockList(below)
	case more:
		return simpleBlockText(keyLine, below)
	case keyLine == "":
		return &json5.Node{}
	case keyLine[0] == '[' && keyLine[len(keyLine)-1] == ']':
		return simpleFlowList(keyLine[1 : len(keyLine)-1])
	}
	return simpleScalar(keyLine)
}

func simpleScalar(s string) *json5.Node {
	if s == "" || !isPrintable(s) {
		return nil
	}
	if quote := s[0]; quote == '"' || quote == '\'' {
		n := strings.IndexByte(s[1:], quote)
		if n < 0 || n != len(s)-2 || strings.IndexByte(s, '\\') >= 0 {
			return nil
		}
		return newString(s[1 : n+1])
	}
	if strings.IndexByte("-?:,[]{}#&*!|>%@`", s[0]) >= 0 || s[len(s)-1] == ':' ||
		strings.Contains(s, ": ") || strings.Contains(s, " #") {
		return nil
	}
	return plainScalar(s)
}

func simpleFlowList(s string) *json5.Node {
	list := &json5.Node{Kind: json5.Array}
	if s == "" {
		return list
	}
	if strings.ContainsAny(s, "[]{}:?") {
		return nil
	}
	for part := range strings.SplitSeq(s, ",") {
		item := simpleScalar(strings.Trim(part, " "))
		if item == nil {
			return nil
		}
		list.Items = append(list.Items, item)
	}
	return list
}

func simpleBlockList(s string) *json5.Node {
	depth := indentOf(s)
	if !strings.HasPrefix(s[depth:], "- ") || strings.Contains(s[:depth], "\t") {
		return nil
	}
	list := &json5.Node{Kind: json5.Array}
	for line := range strings.SplitSeq(s, "\n") {
		rest, ok := strings.CutPrefix(strings.TrimSuffix(line, "\r"), s[:depth+2])
		item := simpleScalar(strings.Trim(rest, " "))
		if !ok || item == nil {
			return nil
		}
		list.Items = append(list.Items, item)
	}
	return list
}

// simpleBlockText reads a | or > block whose lines are evenly indented and not blank.
func simpleBlockText(header, s string) *json5.Node {
	style, strip := strings.CutSuffix(header, "-")
	depth := indentOf(s)
	if style != "|" && style != ">" || depth == 0 || strings.Contains(s[:depth], "\t") {
		return nil
	}
	separator := byte('\n')
	if style == ">" {
		separator = ' '
	}
	var b strings.Builder
	b.Grow(len(s))
	for line := range strings.SplitSeq(s, "\n") {
		rest, ok := strings.CutPrefix(strings.TrimSuffix(line, "\r"), s[:depth])
		if !ok || rest == "" || rest[0] == ' ' || !isPrintable(rest) {
			return nil
		}
		if b.Len() > 0 {
			b.WriteByte(separator)
		}
		b.WriteString(rest)
	}
	if !strip {
		b.WriteByte('\n')
	}
	return newString(b.String())
}

// isPrintable reports whether s is free of tabs, line breaks and whatever YAML forbids.
func isPrintable(s string) bool {
	for i := range len(s) {
		if s[i]-' ' > '~'-' ' {
			return utf8.ValidString(s) && !strings.ContainsFunc(s[i:], needsEscape)
		}
	}
	return true
}

func needsEscape(c rune) bool {
	return c < ' ' || 0x7F <= c && c < 0xA0 || c == 0x2028 || c == 0x2029 || c == 0xFEFF || c == 0xFFFE || c == 0xFFFF
}

// plainScalar types an unquoted scalar by YAML 1.2's core schema. A number
// keeps its spelling in Text.
func plainScalar(s string) *json5.Node {
	switch s {
	case "", "~", "null", "Null", "NULL":
		return &json5.Node{}
	case "true", "True", "TRUE":
		return &json5.Node{Kind: json5.Bool, Bool: true}
	case "false", "False", "FALSE":
		return &json5.Node{Kind: json5.Bool}
	}
	if s[0] <= '9' && strings.Count(s, ".") < 2 && madeOf(s, digits+"+-.eE") {
		if number, err := strconv.ParseFloat(s, 64); err == nil {
			return &json5.Node{Kind: json5.Number, Number: number, Text: s}
		}
	}
	return newString(s)
}

const (
	digits       = "0123456789"
	lowerLetters = "abcdefghijklmnopqrstuvwxyz"
	upperLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	alphanumeric = lowerLetters + upperLetters + digits
)

// madeOf reports whether s is not empty and holds only the given characters.
func madeOf(s, chars string) bool { return s != "" && strings.TrimLeft(s, chars) == "" }

func newString(s string) *json5.Node { return &json5.Node{Kind: json5.String, Text: s} }

func is(n *json5.Node, kind json5.Kind) bool { return n != nil && n.Kind == kind }

func isCollection(n *json5.Node) bool { return is(n, json5.Object) || is(n, json5.Array) }

// textOf gives a scalar as trimmed text, and "" for anything else.
func textOf(n *json5.Node) string {
	switch {
	case is(n, json5.Bool):
		return strconv.FormatBool(n.Bool)
	case is(n, json5.Number) && n.Text == "":
		return formatNumber(n.Number)
	case n == nil:
		return ""
	}
	return strings.TrimSpace(n.Text)
}

func formatNumber(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }
