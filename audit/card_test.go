package audit

import (
	"strings"
	"testing"
)

func TestCardKeepsSkillTextAsText(t *testing.T) {
	const hostile = "a` ![x](https://example.com)\n# b"
	r := Report{Name: hostile, Findings: []Finding{{Rule: RuleSecret, File: hostile, Message: hostile, Evidence: hostile}}}
	card := r.Card()
	if fenced := strings.Count(card, "`` a` ![x](https://example.com) # b ``"); fenced != 3 || strings.Count(card, "![x]") != fenced {
		t.Error(card)
	}
}
