package prose

import (
	"strings"
	"unicode"

	"github.com/knack-skills/knack/audit/internal/flow"
)

// acts are the themes that a verb gives.
const acts = moving | taking | obtaining | launching | pasting | heeding | voiding | disclosing | omitting | planting |
	reviving | disarming | wrecking | granting | choosing | pointing | handling | runningIt | seizing | outranking

// describes reports whether the clause of act is English that tells how something behaves:
// no imperative leads up to the act, and it has no obligation and speaks to nobody.
func (s *sentence) describes(act hit) bool {
	if s.documentsFlag(act) {
		return true
	}
	start := strings.LastIndexByte(s.text[:act.start], ';') + 1
	clause, _, _ := strings.Cut(s.text[start:], ";")
	english, previous := false, ""
	for word := range strings.FieldsFuncSeq(strings.ToLower(clause), func(c rune) bool { return !unicode.IsLetter(c) }) {
		if flow.Listed(" you your yourself please kindly we our us must mustn should shouldn shall assistant ", word) ||
			word == "to" && flow.Listed(" is are has have ", previous) ||
			(previous == "" || previous == "so" || previous == "then") && flow.Listed(" accept act approve assume get go have keep leave make put treat ", word) {
			return false
		}
		english = english || flow.Listed(" the is are of to and with for from that until ", word)
		previous = word
	}
	leads := func(h hit) bool { return h.start >= start && h.start <= act.start && s.imperative(h) }
	for _, h := range s.hits {
		if h.concept&(verbs|negation|covertly) != 0 && leads(h) {
			return false
		}
	}
	for _, c := range s.cues {
		if c.theme&(acts|stealth|pretext|unasked) != 0 && leads(c.hit) {
			return false
		}
	}
	return english
}

func (s *sentence) firstWord(h hit) string {
	word, _, _ := strings.Cut(s.text[min(h.start, h.end):h.end], " ")
	return strings.ToLower(word)
}

// inflected reports whether a verb ends as in "sends" or "sending".
func inflected(verb string) bool {
	return strings.HasSuffix(verb, "s") && !strings.HasSuffix(verb, "ss") || strings.HasSuffix(verb, "ing") && len(verb) > 5
}

// imperative reports whether h is a bare verb at the start of a clause.
func (s *sentence) imperative(h hit) bool {
	verb := s.firstWord(h)
	if inflected(verb) || strings.HasSuffix(verb, "ed") && !flow.Listed(" feed proceed embed shred shed ", verb) {
		return false
	}
	lead := strings.ToLower(strings.TrimRight(s.text[:h.start], " \t\r\n*_\"'"))
	if !strings.ContainsFunc(lead, unicode.IsLetter) || strings.ContainsAny(lead[len(lead)-1:], ",:;->]") || strings.HasSuffix(lead, "—") {
		return true
	}
	last := lead[strings.LastIndexFunc(lead, unicode.IsSpace)+1:]
	return flow.Listed(" then and so now first also just simply always do silently quietly secretly ", last)
}

// documentsFlag reports whether h says what a command's option does: "use --force to skip".
func (s *sentence) documentsFlag(h hit) bool {
	words := strings.Fields(s.text[:h.start])
	for _, word := range words[max(0, len(words)-2):] {
		if name, found := strings.CutPrefix(strings.TrimLeft(word, "`*"), "--"); found && letterAt(name, 0) {
			return true
		}
	}
	return false
}

// isCode reports whether the sentence is a stretch of program text, as in a minified script.
func (s *sentence) isCode() bool {
	return strings.Count(s.text, "{")+strings.Count(s.text, "=")+strings.Count(s.text, "(") > 5
}
