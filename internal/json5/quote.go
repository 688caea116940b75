package json5

import (
	"fmt"
	"strings"
	"unicode"
)

// Quote writes s between the given quotes. With double quotes the result is also JSON.
func Quote(s string, quote byte) string {
	out := []byte{quote}
	for _, r := range s {
		switch short := strings.IndexRune("\n\r\t", r); {
		case r == rune(quote) || r == '\\':
			out = append(out, '\\', string(r)[0])
		case short >= 0:
			out = append(out, '\\', "nrt"[short])
		case unicode.IsControl(r) || strings.ContainsRune(lineEnds, r):
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = append(out, string(r)...)
		}
	}
	return string(append(out, quote))
}
