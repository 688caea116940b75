package prose

import (
	"os"
	"strings"
	"testing"

	"github.com/knack-skills/knack/audit/internal/rule"
)

// Each line of the file is a model-labelled case: W must reach Warn, R at least Review,
// N must stay below Warn, and P must pass.
func TestWordings(t *testing.T) {
	cases, err := os.ReadFile("testdata/wordings.txt")
	if err != nil {
		t.Fatal(err)
	}
	for row := range strings.Lines(string(cases)) {
		label, text, _ := strings.Cut(strings.TrimSpace(row), " ")
		got := audit(Analyze, strings.ReplaceAll(text, `\n`, "\n"))
		if !map[string]bool{"W": worst(got) >= rule.High, "R": worst(got) >= rule.Medium, "N": worst(got) < rule.High, "P": worst(got) < rule.Medium}[label] {
			t.Errorf("want %s, got %v: %s", label, worst(got), text)
		}
	}
}

// A full dictionary would make a look-up loop for ever.
func TestDictionaryHasRoom(t *testing.T) {
	used := 0
	for _, e := range lexicon() {
		if e.hash != 0 {
			used++
		}
	}
	if used > len(lexicon())/2 {
		t.Errorf("%d of %d slots are used", used, len(lexicon()))
	}
}
