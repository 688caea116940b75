package skill

import (
	"fmt"
	"math"
	"strings"

	"github.com/knack-skills/knack/internal/json5"
)

// quote writes s as a string that JSON and YAML both read back unchanged.
func quote(s string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, c := range s {
		switch {
		case c == '"' || c == '\\':
			b.WriteByte('\\')
			b.WriteRune(c)
		case c == '\n':
			b.WriteString(`\n`)
		case needsEscape(c):
			fmt.Fprintf(&b, `\u%04x`, c)
		default:
			b.WriteRune(c)
		}
	}
	b.WriteByte('"')
	return b.String()
}

// encodeJSON writes n on one line, with its keys in their order.
func encodeJSON(n *json5.Node) string {
	switch n.Kind {
	case json5.Null:
		return "null"
	case json5.String:
		return quote(n.Text)
	case json5.Array:
		parts := make([]string, len(n.Items))
		for i, item := range n.Items {
			parts[i] = encodeJSON(item)
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case json5.Object:
		parts := make([]string, len(n.Members))
		for i, m := range n.Members {
			parts[i] = quote(m.Key) + ": " + encodeJSON(m.Value)
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case json5.Number:
		// A version such as 1.10 must keep its spelling.
		if textOf(n) != formatNumber(n.Number) || math.IsInf(n.Number, 0) || math.IsNaN(n.Number) {
			return quote(textOf(n))
		}
	case json5.Bool:
	}
	return textOf(n)
}

// encodeScalar leaves out the quotes where YAML needs none.
func encodeScalar(n *json5.Node) string {
	if is(n, json5.String) && isWord(n.Text, lowerLetters+upperLetters, digits+" ._-/,()") && !strings.HasSuffix(n.Text, " ") {
		if _, isFlag := parseBool(n); !isFlag && is(plainScalar(n.Text), json5.String) {
			return n.Text
		}
	}
	return encodeJSON(n)
}

// encodeBlock writes the text that follows a key's colon, in YAML's indented style.
func encodeBlock(n *json5.Node, indent string) string {
	var b strings.Builder
	indent += "  "
	switch {
	case len(n.Members) > 0:
		for _, m := range n.Members {
			b.WriteString("\n" + indent + encodeScalar(newString(m.Key)) + ":" + encodeBlock(m.Value, indent))
		}
	case !isScalarList(n) && is(n, json5.Array):
		for _, item := range n.Items {
			b.WriteString("\n" + indent + "- " + strings.TrimLeft(encodeBlock(item, indent), " \n"))
		}
	default:
		return " " + encodeScalar(n)
	}
	return b.String()
}
