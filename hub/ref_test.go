package hub_test

import (
	"testing"

	"github.com/knack-skills/knack/hub"
)

var refs = map[string]string{ // "" is refused
	"demo": "demo", "@Al.B/My-Skill\r\n": "@al.b/my-skill", "a": "a", "old--slug": "old--slug",
	"": "", "@al": "", "@/demo": "", "al/demo": "", "@al/a/b": "", "..": "", "-": "", "@../demo": "", "a?b": "", "dеmo": "",
}

var registries = map[string]string{
	"HTTPS://Hub.Test:443/": "https://hub.test", "hub.test/team/": "https://hub.test/team", "http://hub.test:80": "http://hub.test",
	"localhost:8080": "http://localhost:8080", "[::1]:8080": "http://[::1]:8080", "https://127.0.0.1:80": "https://127.0.0.1:80",
	"": "", "ftp://hub.test": "", "https://al:pw@hub.test": "", "https://hub.test?x": "", "https://": "", "hub test": "",
}

func parseRef(s string) (string, error) {
	ref, err := hub.ParseRef(s)
	return ref.String(), err
}

// fuzzSpelling checks the known cases, and that a result reads as itself.
func fuzzSpelling(f *testing.F, parse func(string) (string, error), cases map[string]string) {
	for input := range cases {
		f.Add(input)
	}
	f.Fuzz(func(t *testing.T, input string) {
		got, err := parse(input)
		if want, known := cases[input]; known && (got != want || (err != nil) != (want == "")) {
			t.Fatalf("%q gives %q, %v; want %q", input, got, err, want)
		}
		if again, _ := parse(got); again != got {
			t.Fatalf("%q gives %q, and then %q", input, got, again)
		}
	})
}

func FuzzParseRef(f *testing.F)      { fuzzSpelling(f, parseRef, refs) }
func FuzzParseRegistry(f *testing.F) { fuzzSpelling(f, hub.ParseRegistry, registries) }
