package run

import (
	"bytes"
	"encoding/base64"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
)

func TestMaskHoldsAcrossWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(n int) string {
		const letters = "abcdefXYZ0189/+=&?~-_"
		b := make([]byte, n)
		for i := range b {
			b[i] = letters[random.IntN(len(letters))]
		}
		return string(b)
	}
	wrapped := func(s string) string {
		var lines []string
		for s = base64.StdEncoding.EncodeToString([]byte(s)); s != ""; s = s[min(76, len(s)):] {
			lines = append(lines, s[:min(76, len(s))])
		}
		return strings.Join(lines, "\n")
	}
	for range 500 {
		key := word(16 + random.IntN(100))
		m, around := newMasker([]string{key, key[:10]}), word(random.IntN(80))+key+word(random.IntN(5))
		for _, text := range []string{around, url.QueryEscape(around), base64.RawURLEncoding.EncodeToString([]byte(around)), wrapped(around)} {
			var got bytes.Buffer
			o := &output{to: &got, masker: m}
			for rest := text; rest != ""; {
				n := 1 + random.IntN(min(9, len(rest)))
				_, _ = o.Write([]byte(rest[:n]))
				rest = rest[n:]
			}
			_ = o.Close()
			hidden := len(text) - len(strings.ReplaceAll(got.String(), Redacted, ""))
			if got.String() != m.text(text) || hidden < len(key)-shortestEncoded {
				t.Fatalf("key %q in %q gave %q", key, text, &got)
			}
		}
	}
}

func TestOnlyThePossibleStartOfAKeyIsHeld(t *testing.T) {
	var got bytes.Buffer
	o := &output{to: &got, masker: newMasker([]string{"sk-live-123456"}), limit: 30}
	for _, step := range [][2]string{{"Name? ", "Name? "}, {"a task-l", "a ta"}, {"ist\n", "sk-list\n"}, {"use this sk-live-123456", "use this [re"}} {
		got.Reset()
		if _, _ = o.Write([]byte(step[0])); got.String() != step[1] {
			t.Errorf("%q passed on %q, want %q", step[0], &got, step[1])
		}
	}
}

func FuzzWords(f *testing.F) {
	f.Add(`cat "a b" c\ d >e`)
	f.Fuzz(func(t *testing.T, s string) {
		if words := splitWords(s); len(strings.Join(words, "")) > len(s) {
			t.Errorf("%q grew to %q", s, words)
		}
	})
}
