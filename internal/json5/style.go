package json5

import (
	"math"
	"strconv"
	"strings"
)

// style is how a text writes its values. Without evidence it is plain JSON, so that JSON stays JSON.
type style struct {
	newline, indent string
	space           string // after a colon or comma
	lastComma       string // after the last element, when each has a line
	quote, keyQuote byte   // keyQuote is 0 for bare keys

	inline bool // write on one line
	tall   bool // give even a short list a line for each item
}

// styleOf reads the style of the text. The keys of near, which may be nil, count most.
func (src source) styleOf(root, near *Node) style {
	s := style{newline: "\n", indent: "  ", space: " ", quote: '"', keyQuote: '"'}
	if at := strings.IndexAny(string(src), "\r\n"); at >= 0 {
		s.newline = src.lineEndAt(at)
	}
	if all := elements(root); len(all) > 0 {
		if last := all[len(all)-1]; src.commaAfter(last.value.End) >= 0 {
			s.lastComma = ","
		}
		if src.startsLine(all[0].start) {
			s.indent = strings.TrimPrefix(src.indent(all[0].start), src.indent(root.Start))
		}
	}
	if text := firstString(root); text != nil {
		s.quote = src[text.Start]
	}
	for _, object := range []*Node{root, near} {
		if object != nil && len(object.Members) > 0 {
			src.learnKeys(&s, object.Members)
		}
	}
	return s
}

func (src source) learnKeys(s *style, members []Member) {
	if s.space = " "; src[members[0].Value.Start-1] == ':' {
		s.space = ""
	}
	for _, m := range members {
		if first := src[m.Start]; first != '"' && first != '\'' {
			s.keyQuote = 0
			return
		} else if canBeBare(m.Key) { // other keys had no choice
			s.keyQuote = first
		}
	}
}

func firstString(n *Node) *Node {
	if n.Kind == String {
		return n
	}
	for _, e := range elements(n) {
		if found := firstString(e.value); found != nil {
			return found
		}
	}
	return nil
}

func canBeBare(key string) bool {
	for i := range len(key) {
		if !isWordByte(key[i]) {
			return false
		}
	}
	return key != "" && !isDigit(key[0])
}

// element writes a member of an object, or an item of a list, on a line with the given indent.
func (s style) element(container *Node, key string, value *Node, indent string) string {
	switch {
	case container.Kind == Array:
		return s.value(value, indent)
	case s.keyQuote != 0:
		key = Quote(key, s.keyQuote)
	case !canBeBare(key):
		key = Quote(key, s.quote)
	}
	return key + ":" + s.space + s.value(value, indent)
}

func (s style) value(n *Node, indent string) string {
	switch n.Kind {
	case Null:
		return "null"
	case Bool:
		return strconv.FormatBool(n.Bool)
	case Number:
		return formatNumber(n.Number)
	case String:
		return Quote(n.Text, s.quote)
	default:
		return s.container(n, indent)
	}
}

func (s style) container(n *Node, indent string) string {
	const shortList = 60
	inner, nested := indent+s.indent, s
	nested.tall = false
	var parts []string
	for _, m := range n.Members {
		parts = append(parts, nested.element(n, m.Key, m.Value, inner))
	}
	for _, item := range n.Items {
		parts = append(parts, nested.value(item, inner))
	}
	opener, closer := "{", "}"
	if n.Kind == Array {
		opener, closer = "[", "]"
	}
	line := strings.Join(parts, ","+s.space)
	switch {
	case len(parts) == 0:
		return opener + closer
	case s.inline, n.Kind == Array && !s.tall && len(line) <= shortList && !strings.Contains(line, s.newline):
		return opener + s.padding(n) + line + s.padding(n) + closer
	}
	lead := s.newline + inner
	return opener + lead + strings.Join(parts, ","+lead) + s.lastComma + s.newline + indent + closer
}

// padding is the space inside the brackets of a container on one line.
func (s style) padding(container *Node) string {
	if container.Kind == Array {
		return ""
	}
	return s.space
}

func formatNumber(f float64) string {
	if math.IsInf(f, 0) {
		return strings.Replace(strconv.FormatFloat(f, 'g', -1, 64), "Inf", "Infinity", 1)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}
