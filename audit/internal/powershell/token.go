package powershell

import "strings"

type kind uint8

const (
	word      kind = iota // a command name, bare argument, number, parameter or operator
	variable              // $name, ${name}, $env:NAME or the splat @name; text has no sigil
	literal               // 'text'
	template              // "text with $variables"; text is not yet expanded
	group                 // ( ), $( ) or @( )
	block                 // { }
	table                 // @{ }
	index                 // [ ]: a type or a subscript
	member                // .name or ::name after a value; text is empty when the name is computed
	symbol                // = += , + & > >> !
	pipe                  // |
	separator             // line break, ; && ||
)

// A token is a word or, for a bracket, the tree of what it holds.
type token struct {
	kind   kind
	joined bool // no space comes before it
	line   int  // counted from 0
	text   string
	inner  []token
}

func (t token) is(k kind, text string) bool { return t.kind == k && strings.EqualFold(t.text, text) }

// maxNesting bounds brackets within brackets, and the evaluator's recursion.
const maxNesting = 100

// A scanner accepts any input, since examples in documentation are often cut short.
type scanner struct {
	text        string
	pos         int
	line, depth int
	tooDeep     bool
}

// PowerShell reads typographic dashes and quotes as the plain ones.
func plainPunctuation(text string) string {
	if !strings.Contains(text, "\xe2\x80") {
		return text
	}
	return strings.NewReplacer("–", "-", "—", "-", "―", "-", "‘", "'", "’", "'", "“", `"`, "”", `"`).Replace(text)
}

// scan reads tokens up to the closing bracket, or to the end of the text.
func (s *scanner) scan(closer byte) []token {
	if s.depth++; s.depth > maxNesting {
		s.tooDeep, s.pos = true, len(s.text)
	}
	var tokens []token
	joined := false
	for s.pos < len(s.text) {
		if s.skipSpace() {
			joined = false
			continue
		}
		if c := s.text[s.pos]; c == ')' || c == '}' || c == ']' {
			if s.pos++; c == closer {
				break
			}
			continue
		}
		afterValue := joined && tokens[len(tokens)-1].kind != word && tokens[len(tokens)-1].kind <= member
		line := s.line
		t := s.next(afterValue)
		t.line, t.joined = line, joined
		if joined = t.kind != separator; joined || !continues(tokens) {
			tokens = append(tokens, t)
		}
	}
	s.depth--
	return tokens
}

// continues reports whether the statement so far must go on past a line break.
func continues(tokens []token) bool {
	if len(tokens) == 0 {
		return true
	}
	last := tokens[len(tokens)-1]
	return last.kind >= symbol && last.text != "&"
}

// skipSpace passes one space, comment or line continuation.
func (s *scanner) skipSpace() bool {
	switch rest := s.text[s.pos:]; {
	case rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\r':
		s.pos++
	case rest[0] == '#':
		line, _, _ := strings.Cut(rest, "\n")
		s.pos += len(line)
	case strings.HasPrefix(rest, "<#"):
		s.through("#>")
	case strings.HasPrefix(rest, "`\n") || strings.HasPrefix(rest, "`\r\n"):
		s.through("\n")
	default:
		return false
	}
	return true
}

func (s *scanner) next(afterValue bool) token {
	rest := s.text[s.pos:]
	c, two := rest[0], rest[:min(2, len(rest))]
	switch two {
	case "$(", "@(":
		return s.bracket(group, 2, ')')
	case "@{":
		return s.bracket(table, 2, '}')
	case "${":
		s.pos += 2
		return token{kind: variable, text: strings.ReplaceAll(s.through("}"), "`", "")}
	case "@'":
		s.through("\n")
		return token{kind: literal, text: s.through("\n'@")}
	case `@"`:
		s.through("\n")
		return token{kind: template, text: s.through("\n\"@")}
	case "&&", "||":
		return s.take(separator, 2)
	case "+=", ">>":
		return s.take(symbol, 2)
	}
	switch {
	case c == '\n':
		s.line++
		return s.take(separator, 1)
	case c == ';':
		return s.take(separator, 1)
	case c == '|':
		return s.take(pipe, 1)
	case c == '(':
		return s.bracket(group, 1, ')')
	case c == '{':
		return s.bracket(block, 1, '}')
	case c == '[':
		return s.bracket(index, 1, ']')
	case c == '\'' || c == '"':
		return s.quoted(c)
	case (c == '$' || c == '@') && nameLength(rest[1:]) > 0:
		s.pos++
		return s.take(variable, nameLength(rest[1:]))
	case afterValue && (c == '.' || two == "::"):
		s.pos += 1 + strings.Count(two, "::")
		return s.take(member, nameLength(s.text[s.pos:]))
	case strings.IndexByte("=,+&>!", c) >= 0:
		return s.take(symbol, 1)
	}
	return s.word()
}

// word reads a bare word. A URL keeps the characters that end other words.
func (s *scanner) word() token {
	rest, stops, n := s.text[s.pos:], " \t\r\n;|(){}],'\"$>&=+", 1
	for ; n < len(rest) && strings.IndexByte(stops, rest[n]) < 0 && (rest[n-1] != ':' || rest[0] != '-'); n++ {
		if rest[n] == '/' && rest[n-1] == ':' {
			stops = " \t\r\n;|(){}'\"$"
		}
	}
	t := s.take(word, n)
	t.text = strings.ReplaceAll(t.text, "`", "")
	return t
}

func (s *scanner) quoted(quote byte) token {
	s.pos++
	start, open := s.pos, 0
	for ; s.pos < len(s.text); s.pos++ {
		c := s.text[s.pos]
		if quote == '"' {
			switch {
			case c == '`':
				s.pos++
			case c == '(' && (open > 0 || s.text[s.pos-1] == '$'):
				open++
			case c == ')' && open > 0:
				open--
			case c == '\n':
				open = 0
			}
		}
		if c == quote && open == 0 {
			if s.pos+1 == len(s.text) || s.text[s.pos+1] != quote {
				break
			}
			s.pos++
		}
	}
	text := s.text[start:min(s.pos, len(s.text))]
	s.pos = min(s.pos+1, len(s.text))
	s.line += strings.Count(text, "\n")
	if quote == '"' {
		return token{kind: template, text: strings.ReplaceAll(text, `""`, `"`)}
	}
	return token{kind: literal, text: strings.ReplaceAll(text, "''", "'")}
}

func (s *scanner) bracket(k kind, size int, closer byte) token {
	s.pos += size
	return token{kind: k, inner: s.scan(closer)}
}

func (s *scanner) take(k kind, size int) token {
	s.pos += size
	return token{kind: k, text: s.text[s.pos-size : s.pos]}
}

// through returns the text before the next end, and moves past that end.
func (s *scanner) through(end string) string {
	text, _, _ := strings.Cut(s.text[s.pos:], end)
	next := min(s.pos+len(text)+len(end), len(s.text))
	s.line += strings.Count(s.text[s.pos:next], "\n")
	s.pos = next
	return text
}

// nameLength measures the name that starts text, with its scope or drive as in env:PATH.
func nameLength(text string) int {
	n := 0
	for n < len(text) && (isName(text[n]) || n > 0 && text[n] == ':' && n+1 < len(text) && isName(text[n+1])) {
		n++
	}
	return n
}

func isName(c byte) bool { return c|0x20-'a' < 26 || c-'0' < 10 || c == '_' }
