package skill

import (
	"strings"
	"testing"
)

func BenchmarkParse(b *testing.B) {
	body := "---\n" + strings.Repeat("Run the script, then read what it prints.\n", 150)
	for _, c := range []struct{ name, entries string }{
		{"plain", ""},
		{"json metadata", gated},
		{"yaml metadata", "metadata:\n  openclaw:\n    requires:\n      bins: [git]\n"},
		{"repaired", "argument-hint: [a] [b]\n"},
	} {
		b.Run(c.name, func(b *testing.B) {
			data := []byte(head + c.entries + body)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Parse(data, "demo"); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
