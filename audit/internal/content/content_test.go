package content

import (
	"strings"
	"testing"
)

func TestAKeyIsFoundAtEveryOffset(t *testing.T) {
	key := "9f3b7c1e" + "5a8d2f6c"
	for pad := range 40 {
		s := strings.Repeat("\n", pad) + "secret=" + key + " secret=" + key
		got := Secrets(s)
		if len(got) != 2 || s[got[1].Start:got[1].End] != key || got[0].Line != pad+1 {
			t.Errorf("after %d lines: %v", pad, got)
		}
	}
}

func FuzzStrings(f *testing.F) {
	f.Add("{\"a\": \"b\\\"\", \"\n\"")
	f.Add("PRIVATE KEY-----\nabc\n-----END")
	f.Fuzz(func(t *testing.T, s string) {
		if before, literal, after, ok := cutString(s); before+literal+after != s || ok && len(unquote(literal)) > 3*len(s) {
			t.Errorf("cut into %q, %q, %q", before, literal, after)
		}
		done := 0
		for _, secret := range Secrets(s) {
			if secret.Start < done || secret.End > len(s) {
				t.Errorf("out of order: %v", secret)
			}
			done = secret.End
		}
	})
}
