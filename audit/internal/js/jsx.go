package js

import "strings"

// tryElement reads a JSX element, or nothing if what follows is not one.
func (l *lexer) tryElement() bool {
	if c := l.peek(1); !isNameByte(c) && c != '>' {
		return false
	}
	pos, line, tokens, open := l.pos, l.line, len(l.tokens), len(l.open)
	l.emit(tokPunct, "[")
	if l.element() {
		l.emit(tokPunct, "]")
		l.tokens[tokens].partner = l.last()
		return true
	}
	if l.exceeded {
		return true
	}
	l.jsxTries -= l.pos - pos
	l.pos, l.line, l.tokens, l.open = pos, line, l.tokens[:tokens], l.open[:open]
	return false
}

func (l *lexer) element() bool {
	defer func() { l.depth-- }()
	if !l.enter() {
		return false
	}
	inTag := true
	for l.pos++; l.pos < len(l.src); {
		switch c := l.src[l.pos]; {
		case c == '{':
			l.embedded()
			l.emit(tokPunct, ",")
		case inTag && c == '/' && l.peek(1) == '>':
			l.pos += 2
			return true
		case inTag && c == '/' && l.peek(1) == '/':
			l.skipLine()
		case inTag && (c == '"' || c == '\''):
			l.pos++
			l.skipPast(c)
		case inTag && strings.IndexByte("(),;", c) >= 0:
			return false
		case !inTag && c == '<' && l.peek(1) == '/':
			return l.skipPast('>')
		case !inTag && c == '<':
			if !l.element() {
				return false
			}
		default:
			inTag = inTag && c != '>'
			if c == '\n' {
				l.line++
			}
			l.pos++
		}
	}
	return false
}

func (l *lexer) skipPast(c byte) bool {
	n := strings.IndexByte(l.src[l.pos:], c)
	if n < 0 {
		l.advance(len(l.src))
		return false
	}
	l.advance(l.pos + n + 1)
	return true
}
