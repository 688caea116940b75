package text

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestDecode(t *testing.T) {
	for _, in := range []string{"hé", "\xef\xbb\xbfhé", "\xff\xfeh\x00\xe9\x00", "\xfe\xff\x00h\x00\xe9"} {
		if got, err := Decode([]byte(in)); err != nil || string(got) != "hé" {
			t.Errorf("Decode(%q) = %q, %v", in, got, err)
		}
	}
}

func TestLine(t *testing.T) {
	for in, want := range map[string]string{
		"plain":                            "plain",
		" a\r\n\tb  c ":                    "a b c",
		"\x1b[31mred\x1b[0m":               "red",
		"\x1b]0;title\x07after":            "after",
		"\u009b2Jwiped\x00":                "wiped",
		"abc\u202edef":                     "abcdef",
		"a\u2028b":                         "a b",
		"bad\xffbyte":                      "bad\ufffdbyte",
		"\U0001F468\u200d\U0001F4BB works": "\U0001F468\u200d\U0001F4BB works",
	} {
		if got := Line(in); got != want {
			t.Errorf("Line(%q) = %q, want %q", in, got, want)
		}
	}
}

func FuzzLine(f *testing.F) {
	f.Add("\x1b\x1b[0m[31m\xc2\x00\x9b")
	f.Fuzz(func(t *testing.T, in string) {
		got := Line(in)
		if !utf8.ValidString(got) || strings.ContainsAny(got, "\x1b\u009b\r\n\t\x00") {
			t.Errorf("Line(%q) = %q", in, got)
		}
	})
}

func TestSortMatchesLocaleCompare(t *testing.T) {
	want := strings.Fields("_meta.json a_b.md a-b.md a.md A.md a/b.md a10.md a2.md ab.md B.md é f skill-card.md SKILL.md 中")
	got := slices.Sorted(slices.Values(want))
	Sort(got, func(s string) string { return s })
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestArg(t *testing.T) {
	for in, want := range map[string]string{"my-skill": "my-skill", "a b": "'a b'", "$(x)'": `'$(x)'\'''`, "": "''"} {
		if got := Arg(in); got != want {
			t.Errorf("Arg(%q) = %s, want %s", in, got, want)
		}
	}
}
