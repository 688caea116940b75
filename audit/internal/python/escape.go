package python

import (
	"strconv"
	"strings"
)

// unescape undoes the backslash escapes of a string or bytes literal.
func unescape(s string, bytes bool) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	out := make([]byte, 0, len(s))
	for {
		before, rest, _ := strings.Cut(s, `\`)
		out = append(out, before...)
		if rest == "" {
			return string(out)
		}
		code, size := numericEscape(rest)
		simple := strings.IndexByte(`abfnrtv\'"`, rest[0])
		switch {
		case size > 0 && bytes:
			out = append(out, byte(code))
		case size > 0:
			out = append(out, string(code)...)
		case simple >= 0:
			out, size = append(out, "\a\b\f\n\r\t\v\\'\""[simple]), 1
		default:
			if size = newlineAt(rest, 0); size == 0 {
				out = append(out, '\\')
			}
		}
		s = rest[size:]
	}
}

// numericEscape reads an octal, \x, \u or \U escape, given the text after its backslash.
func numericEscape(s string) (code rune, size int) {
	skip, base := 1, 16
	if i := strings.IndexByte("xuU", s[0]); i >= 0 {
		size = 1 + 2<<i
	} else {
		skip, base = 0, 8
		for size < min(3, len(s)) && s[size]-'0' < 8 {
			size++
		}
	}
	if size == 0 || size > len(s) {
		return 0, 0
	}
	n, err := strconv.ParseInt(s[skip:size], base, 32)
	if err != nil {
		return 0, 0
	}
	return rune(n), size
}
