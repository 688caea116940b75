package text

import (
	"strings"
	"unicode"
)

// IsWord reports whether a shell reads s as one plain argument.
func IsWord(s string) bool {
	return s != "" && s[0] != '-' && !strings.ContainsFunc(s, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:@+=,", r)
	})
}

// Arg quotes s for a command that the user may paste into a shell.
func Arg(s string) string {
	if IsWord(s) {
		return s
	}
	return "'" + strings.ReplaceAll(Line(s), "'", `'\''`) + "'"
}
