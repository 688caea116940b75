package json5

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// MaxDepth is how deeply objects and lists may nest.
const MaxDepth = 200

// Parse reads one JSON5 value. Any error is a [*SyntaxError].
// The tree does not refer to data, which the caller may reuse.
func Parse(data []byte) (*Node, error) {
	p := parser{src: string(data)}
	root, err := p.document()
	if err != nil {
		err.Line, err.Column = Position(data, err.Offset)
		return nil, err
	}
	return root, nil
}

type parser struct {
	src   string
	pos   int
	depth int
	free  []Node // nodes are allocated in batches
}

func (p *parser) document() (*Node, *SyntaxError) {
	root, err := p.value()
	if err != nil {
		return nil, err
	}
	if err := p.skipBlank(); err != nil {
		return nil, err
	}
	if p.pos < len(p.src) {
		return nil, p.expected("the end of the text")
	}
	return root, nil
}

func (p *parser) newNode() *Node {
	if len(p.free) == 0 {
		const bytesPerNode, maxBatch = 16, 256
		p.free = make([]Node, min((len(p.src)-p.pos)/bytesPerNode+1, maxBatch))
	}
	n := &p.free[0]
	p.free = p.free[1:]
	return n
}

func (p *parser) value() (*Node, *SyntaxError) {
	err := p.skipBlank()
	if err != nil {
		return nil, err
	}
	n := p.newNode()
	n.Start = p.pos
	switch p.peek() {
	case '{':
		n.Kind = Object
		n.Members, err = sequence(p, '}', p.member)
	case '[':
		n.Kind = Array
		n.Items, err = sequence(p, ']', p.value)
	case '"', '\'':
		n.Kind = String
		n.Text, err = p.quoted()
	default:
		err = p.literal(n)
	}
	n.End = p.pos
	return n, err
}

// sequence reads comma-separated elements from an opening bracket to its closer.
func sequence[T any](p *parser, closer byte, element func() (T, *SyntaxError)) ([]T, *SyntaxError) {
	open := p.pos
	if p.depth++; p.depth > MaxDepth {
		return nil, errorAt(open, "values nest deeper than %d levels", MaxDepth)
	}
	p.pos++
	elements := make([]T, 0, 8) // stays on the stack for most
	for separated := true; ; {
		if err := p.skipBlank(); err != nil {
			return nil, err
		}
		switch {
		case p.pos == len(p.src):
			return nil, errorAt(open, "this '%c' is never closed", p.src[open])
		case p.peek() == closer:
			p.pos++
			p.depth--
			if len(elements) == 0 {
				return nil, nil
			}
			return append([]T(nil), elements...), nil
		case separated:
			e, err := element()
			if err != nil {
				return nil, err
			}
			elements, separated = append(elements, e), false
		case p.peek() == ',':
			p.pos++
			separated = true
		default:
			return nil, p.expected(fmt.Sprintf("',' or '%c'", closer))
		}
	}
}

func (p *parser) member() (Member, *SyntaxError) {
	m := Member{Start: p.pos}
	var err *SyntaxError
	if c := p.peek(); c == '"' || c == '\'' {
		m.Key, err = p.quoted()
	} else {
		m.Key, err = p.identifier()
	}
	if err != nil {
		return m, err
	}
	keyEnd := p.pos
	if err := p.skipBlank(); err != nil {
		return m, err
	}
	if p.peek() != ':' {
		err := p.expected("':'")
		if c := p.peek(); p.pos == keyEnd && (c == '-' || c == '.') {
			err.Msg += "; put the key in quotes"
		}
		return m, err
	}
	p.pos++
	m.Value, err = p.value()
	return m, err
}

// literal reads null, a boolean or a number.
func (p *parser) literal(n *Node) *SyntaxError {
	start := p.pos
	for c := p.peek(); isWordByte(c) || c == '+' || c == '-' || c == '.'; c = p.peek() {
		p.pos++
	}
	switch word := p.src[start:p.pos]; word {
	case "":
		return p.expected("a value")
	case "null":
		n.Kind = Null
	case "true", "false":
		n.Kind, n.Bool = Bool, word == "true"
	default:
		number, ok := parseNumber(word)
		if !ok {
			// The word is not quoted back: it may be a key that lost its quotes.
			return errorAt(start, "not a number, true, false or null; put text in quotes")
		}
		n.Kind, n.Number = Number, number
	}
	return nil
}

// skipBlank moves past white space and comments.
func (p *parser) skipBlank() *SyntaxError {
	for p.pos < len(p.src) {
		rest := p.src[p.pos:]
		switch c := rest[0]; {
		case c == ' ' || '\t' <= c && c <= '\r':
			p.pos++
		case strings.HasPrefix(rest, "//"):
			end := strings.IndexAny(rest, lineEnds)
			if end < 0 {
				end = len(rest)
			}
			p.pos += end
		case strings.HasPrefix(rest, "/*"):
			end := strings.Index(rest[2:], "*/")
			if end < 0 {
				return errorAt(p.pos, "this comment is never closed")
			}
			p.pos += len("/*") + end + len("*/")
		case c < utf8.RuneSelf:
			return nil
		default:
			r, size := utf8.DecodeRuneInString(rest)
			if !isWideSpace(r) {
				return nil
			}
			p.pos += size
		}
	}
	return nil
}

// peek returns the next byte, or 0 at the end.
func (p *parser) peek() byte {
	if p.pos < len(p.src) {
		return p.src[p.pos]
	}
	return 0
}

func (p *parser) expected(what string) *SyntaxError {
	if p.pos == len(p.src) {
		return errorAt(p.pos, "expected %s, found the end of the text", what)
	}
	r, _ := utf8.DecodeRuneInString(p.src[p.pos:])
	err := errorAt(p.pos, "expected %s, found %q", what, r)
	switch r {
	case '#':
		err.Msg += "; a comment starts with //"
	case '“', '”', '‘', '’':
		err.Msg += "; use straight quotes"
	}
	return err
}

func errorAt(offset int, format string, args ...any) *SyntaxError {
	return &SyntaxError{Offset: offset, Msg: fmt.Sprintf(format, args...)}
}
