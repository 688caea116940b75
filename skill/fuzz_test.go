package skill

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

// FuzzSimpleValue holds the fast path to the YAML library's results.
func FuzzSimpleValue(f *testing.F) {
	for _, seed := range []string{" plain text", ` "quoted"`, " [a, 'b', 1.5]", "\n  - a\n  - b", " >-\n  one\n  two", " |\n  x", " true"} {
		f.Add(seed)
	}
	f.Fuzz(checkSimpleValue)
}

func TestSimpleValueAgreesWithYAML(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Split("a|b c|1| |:|#|'|\"|[|]|,|-|\n  |\n  - |>|é|null|\\|{|&|*|\t", "|")
	for range 20_000 {
		s := []string{" ", "\n  - ", " >\n  ", " ["}[random.IntN(4)]
		for range random.IntN(5) {
			s += pieces[random.IntN(len(pieces))]
		}
		checkSimpleValue(t, s)
	}
}

func checkSimpleValue(t *testing.T, s string) {
	fast := simpleValue(s)
	if fast == nil || s != "" && s[0] != ' ' && s[0] != '\n' {
		return
	}
	slow, err := new(yamlReader).value("key:" + s)
	if err != nil {
		t.Fatalf("%q gave %v, but is not YAML: %v", s, fast.Value(), err)
	}
	if !reflect.DeepEqual(fast.Value(), slow.Value()) {
		t.Fatalf("%q gave %#v, and YAML %#v", s, fast.Value(), slow.Value())
	}
}

// FuzzFix checks that any file either is refused with a cause, or is fixed
// once and for all with its body whole.
func FuzzFix(f *testing.F) {
	for _, slip := range slips {
		f.Add([]byte(slip.file))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		Validate(folder(FileName, string(data)), "demo")
		changes, err := Fix(folder(FileName, string(data)), "demo")
		if err != nil || len(changes) == 0 {
			return
		}
		after := changes[0].After
		if body := bytes.Fields(Body(data)); !bytes.Contains(bytes.Join(bytes.Fields(after), nil), bytes.Join(body, nil)) {
			t.Errorf("%q lost its body: %q", data, after)
		}
		if again, err := Fix(folder(FileName, string(after)), "demo"); err == nil && len(again) > 0 {
			t.Errorf("%q was fixed to %q, then to %q", data, after, again[0].After)
		}
	})
}
