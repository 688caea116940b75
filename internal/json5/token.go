package json5

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const lineEnds = "\n\r\u2028\u2029"

// quoted reads a string in either kind of quotes.
func (p *parser) quoted() (string, *SyntaxError) {
	open, quote := p.pos, p.peek()
	p.pos++
	var decoded []byte
	run := p.pos // start of the text not yet copied to decoded
	for p.pos < len(p.src) {
		switch p.src[p.pos] {
		case quote:
			tail := p.src[run:p.pos]
			p.pos++
			if len(decoded) == 0 {
				return tail, nil
			}
			return string(decoded) + tail, nil
		case '\n', '\r':
			return "", errorAt(open, "this string is not closed on its line")
		case '\\':
			var err *SyntaxError
			if decoded, err = p.escape(append(decoded, p.src[run:p.pos]...)); err != nil {
				return "", err
			}
			run = p.pos
		default:
			p.pos++
		}
	}
	return "", errorAt(open, "this string is never closed")
}

// escape reads one backslash sequence and appends what it stands for.
func (p *parser) escape(out []byte) ([]byte, *SyntaxError) {
	start := p.pos
	r, size := utf8.DecodeRuneInString(p.src[start+1:])
	p.pos += 1 + size
	ok := true
	switch r {
	case 'b', 'f', 'n', 'r', 't', 'v':
		r = rune("\b\f\n\r\t\v"[strings.IndexRune("bfnrtv", r)])
	case '0':
		r, ok = 0, !isDigit(p.peek())
	case '1', '2', '3', '4', '5', '6', '7', '8', '9':
		ok = false
	case 'x':
		r, ok = p.hex(2)
	case 'u':
		if r, ok = p.hex(4); ok && utf16.IsSurrogate(r) {
			r = p.surrogatePair(r)
		}
	case '\r', '\n', '\u2028', '\u2029':
		if r == '\r' && p.peek() == '\n' {
			p.pos++
		}
		return out, nil
	}
	if !ok {
		return nil, errorAt(start, `invalid escape; write a backslash as \\`)
	}
	return utf8.AppendRune(out, r), nil
}

// surrogatePair joins high with the escape that follows. A lone half is U+FFFD, as in encoding/json.
func (p *parser) surrogatePair(high rune) rune {
	start := p.pos
	if low, ok := p.unicodeEscape(); ok {
		if r := utf16.DecodeRune(high, low); r != utf8.RuneError {
			return r
		}
	}
	p.pos = start
	return utf8.RuneError
}

func (p *parser) unicodeEscape() (rune, bool) {
	if !strings.HasPrefix(p.src[p.pos:], `\u`) {
		return 0, false
	}
	p.pos += len(`\u`)
	return p.hex(4)
}

func (p *parser) hex(digits int) (rune, bool) {
	if p.pos+digits > len(p.src) {
		return 0, false
	}
	n, err := strconv.ParseUint(p.src[p.pos:p.pos+digits], 16, 16)
	p.pos += digits
	return rune(uint16(n)), err == nil
}

// identifier reads a key that has no quotes.
func (p *parser) identifier() (string, *SyntaxError) {
	start := p.pos
	for isWordByte(p.peek()) {
		p.pos++
	}
	if p.pos > start && isDigit(p.src[start]) {
		return "", errorAt(start, "a key that starts with a digit needs quotes")
	}
	if c := p.peek(); p.pos > start && c != '\\' && c < utf8.RuneSelf {
		return p.src[start:p.pos], nil
	}
	key := []byte(p.src[start:p.pos])
	for {
		at := p.pos
		r, escaped := p.unicodeEscape()
		if !escaped {
			var size int
			r, size = utf8.DecodeRuneInString(p.src[at:])
			p.pos = at + size
		}
		if !isIdentifierRune(r, len(key) == 0) {
			p.pos = at
			break
		}
		key = utf8.AppendRune(key, r)
	}
	if len(key) == 0 {
		return "", p.expected("a key")
	}
	return string(key), nil
}

func parseNumber(word string) (float64, bool) {
	sign := 1.0
	switch word[0] {
	case '-':
		sign, word = -1, word[1:]
	case '+':
		word = word[1:]
	}
	switch {
	case word == "Infinity":
		return sign * math.Inf(1), true
	case word == "NaN":
		return math.NaN(), true
	case strings.HasPrefix(word, "0x") || strings.HasPrefix(word, "0X"):
		if strings.Trim(word[2:], "0123456789abcdefABCDEF") != "" {
			return 0, false
		}
		word += "p0" // makes it a Go hexadecimal float
	case word == "" || word[0] == '+' || word[0] == '-',
		strings.Trim(word, "0123456789.eE+-") != "",
		len(word) > 1 && word[0] == '0' && isDigit(word[1]):
		return 0, false
	}
	n, err := strconv.ParseFloat(word, 64)
	return sign * n, err == nil || errors.Is(err, strconv.ErrRange)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || isDigit(c) || c == '_' || c == '$'
}

func isIdentifierRune(r rune, first bool) bool {
	if r == '_' || r == '$' || unicode.In(r, unicode.L, unicode.Nl) {
		return true
	}
	return !first && (r == '\u200c' || r == '\u200d' || unicode.In(r, unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc))
}

func isWideSpace(r rune) bool {
	return r == '\ufeff' || r == '\u2028' || r == '\u2029' || unicode.Is(unicode.Zs, r)
}
