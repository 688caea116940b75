package search

import (
	"strings"
	"testing"
)

func TestTokenizer(t *testing.T) {
	// A plus marks a part of a word, and a dot a character of a run.
	for text, want := range map[string]string{
		"Two words,\r\n\tsnake_case-kebab": "two words snake case kebab",
		"webSearch":                        "websearch +web +search",
		"HTTPServer PDFs s3Bucket":         "httpserver +http +server pdfs s3bucket +s3 +bucket",
		"\ufeffÉcole naïve Łódź İZMİR":     "ecole naive lodz izmir",
		"ΟΔΌΣ οδός":                        "οδοσ οδοσ",
		"ﬁle—it’s✅done":                    "file it s done",
		"用API查天气":                          "用 api .查 查天 .天 天气 .气",
		"カ\u3099ス":                         ".ガ ガス .ス",
		"हिन्दी":                           "हिन्दी",
		"bad\xffbyte":                      "bad byte",
		strings.Repeat("x", 65) + " short": "short",
	} {
		var got []string
		tk := tokenizer{emit: func(token []byte, kind tokenKind) {
			got = append(got, [...]string{wordPart: "+", character: "."}[kind]+string(token))
		}}
		tk.scan([]byte(text))
		if got := strings.Join(got, " "); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}
