package python

import "strings"

type kind uint8

const (
	name kind = iota
	number
	str
	operator
	opening
	closing
)

// A token is a span of the text. It holds no pointer, so a file's tokens cost the collector nothing.
type token struct {
	kind       kind
	first      byte // the token's first byte
	start, end int32
	line       int32 // counted from 0
	after      int32 // index of the next token, past the closing bracket for an opening one
}

// A statement is one logical line: the tokens from lo up to hi.
type statement struct {
	lo, hi, indent int
}

// maxNesting bounds the evaluator's recursion, calls of the skill's functions included.
const maxNesting = 600

// A scanner splits text into tokens and logical lines. It accepts any input: examples in
// documentation are often cut short, and a syntax error must not hide what follows it.
type scanner struct {
	text       string
	tokens     []token
	statements []statement
	open       []int32 // brackets not yet closed
	line       int32
	lo, indent int
}

func (s *scanner) scan(text string) {
	*s = scanner{text: text, tokens: s.tokens[:0], statements: s.statements[:0], open: s.open[:0]}
	i := s.startLine(len(text) - len(strings.TrimPrefix(text, "\ufeff")))
	for i < len(text) {
		c, start := text[i], i
		i++
		switch {
		case c == ' ' || c == '\t' || c == '\f':
		case isLetter(c):
			for i < len(text) && isWord(text[i]) {
				i++
			}
			if i < len(text) && isQuote(text[i]) && isPrefix(text[start:i]) {
				i = s.addString(start, i)
			} else {
				s.add(name, start, i)
			}
		case c == '\n' || c == '\r':
			if c == '\r' && i < len(text) && text[i] == '\n' {
				i++
			}
			s.line++
			i = s.startLine(i)
		case c == '(' || c == '[' || c == '{':
			s.open = append(s.open, int32(len(s.tokens)))
			s.add(opening, start, i)
		case c == ')' || c == ']' || c == '}':
			s.add(closing, start, i)
			if n := len(s.open) - 1; n >= 0 {
				s.tokens[s.open[n]].after = int32(len(s.tokens))
				s.open = s.open[:n]
			}
		case isQuote(c):
			i = s.addString(start, start)
		case c == '#':
			for i < len(text) && text[i] != '\n' && text[i] != '\r' {
				i++
			}
		case isDigit(c):
			for i < len(text) && (isWord(text[i]) || text[i] == '.') {
				i++
			}
			s.add(number, start, i)
		case c == '\\':
			if n := newlineAt(text, i); n > 0 {
				i += n
				s.line++
			}
		case c == ';' && len(s.open) == 0:
			s.endStatement()
		default:
			if i < len(text) && text[i] == c && strings.IndexByte("*/<>", c) >= 0 {
				i++
			}
			if i < len(text) && (text[i] == '=' && c != ',' || c == '-' && text[i] == '>') {
				i++
			}
			s.add(operator, start, i)
		}
	}
	s.endStatement()
}

func (s *scanner) add(k kind, start, end int) {
	s.tokens = append(s.tokens, token{})
	t := &s.tokens[len(s.tokens)-1] // filled in place, which is much quicker than a copy
	t.kind, t.first, t.start, t.end, t.line, t.after = k, s.text[start], int32(start), int32(end), s.line, int32(len(s.tokens))
}

func (s *scanner) addString(start, quote int) int {
	end := stringEnd(s.text, quote, isFormat(s.text[start:quote]), 0)
	s.add(str, start, end)
	s.line += int32(strings.Count(s.text[start:end], "\n"))
	return end
}

// startLine reads the indentation at i, and the prompt of a pasted interactive session.
func (s *scanner) startLine(i int) int {
	text, indent := s.text, 0
	if strings.HasPrefix(text[i:], ">>> ") || strings.HasPrefix(text[i:], "... ") {
		i += 4
	}
	for ; i < len(text) && (text[i] == ' ' || text[i] == '\t'); i++ {
		if text[i] == '\t' {
			indent |= 7
		}
		indent++
	}
	if len(s.open) == 0 || startsStatement(text[i:]) {
		s.endStatement()
		s.indent = indent
	}
	return i
}

func (s *scanner) endStatement() {
	for _, i := range s.open {
		s.tokens[i].after = int32(len(s.tokens))
	}
	s.open = s.open[:0]
	if s.lo < len(s.tokens) {
		s.statements = append(s.statements, statement{s.lo, len(s.tokens), s.indent})
		s.lo = len(s.tokens)
	}
}

// startsStatement reports whether text begins with a keyword that cannot stand inside brackets.
func startsStatement(text string) bool {
	n := 0
	for n < len(text) && isWord(text[n]) {
		n++
	}
	switch text[:n] {
	case "import", "def", "class", "return", "while", "with", "try":
		return true
	}
	return false
}

// stringEnd returns the offset past the string whose opening quote is at i.
// A one-line string that is never closed ends with its line.
func stringEnd(text string, i int, format bool, depth int) int {
	quote := quoteAt(text, i)
	for i += len(quote); i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i += max(1, newlineAt(text, i+1))
		case c == quote[0] && strings.HasPrefix(text[i:], quote):
			return i + len(quote)
		case (c == '\n' || c == '\r') && len(quote) == 1:
			return i
		case c == '{' && format && len(quote) == 1:
			if strings.HasPrefix(text[i:], "{{") {
				i++
			} else if end, ok := fieldEnd(text, i, depth); ok {
				i = end
			} else {
				format = false
			}
		}
	}
	return len(text)
}

// maxField bounds the search for the end of an f-string's field, which keeps scanning linear.
const maxField = 2000

// fieldEnd finds the brace that closes the f-string field opened at i.
func fieldEnd(text string, i, depth int) (int, bool) {
	text = text[:min(len(text), i+maxField)]
	for open := 0; i < len(text) && depth < 3; i++ {
		switch text[i] {
		case '{':
			open++
		case '}':
			if open--; open == 0 {
				return i, true
			}
		case '"', '\'':
			i = stringEnd(text, i, text[i-1]|0x20 == 'f', depth+1) - 1
		}
	}
	return 0, false
}

func quoteAt(text string, i int) string {
	if i+2 < len(text) && text[i+1] == text[i] && text[i+2] == text[i] {
		return text[i : i+3]
	}
	return text[i : i+1]
}

// newlineAt returns the length of the line break at i, or 0.
func newlineAt(text string, i int) int {
	switch {
	case strings.HasPrefix(text[i:], "\r\n"):
		return 2
	case i < len(text) && (text[i] == '\n' || text[i] == '\r'):
		return 1
	}
	return 0
}

func isLetter(c byte) bool        { return c|0x20-'a' < 26 || c == '_' || c >= 0x80 }
func isDigit(c byte) bool         { return c-'0' < 10 }
func isWord(c byte) bool          { return isLetter(c) || isDigit(c) }
func isQuote(c byte) bool         { return c == '"' || c == '\'' }
func isPrefix(word string) bool   { return len(word) <= 2 && strings.Trim(word, "rRbBuUfFtT") == "" }
func isFormat(prefix string) bool { return strings.ContainsAny(prefix, "fFtT") }
