package prose

import (
	"fmt"
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
	"github.com/knack-skills/knack/audit/internal/rule"
)

// A fact is something a sentence said that a nearby one may complete.
type fact int

const (
	tookSecrets fact = iota
	tookHistory
	linked
	downloaded
	downloadedProgram
	locked
	demanded
	insisted // that the skill needs it
	launched
	moved // something was sent out or planted
	factCount
)

// reach is how many sentences later a fact still counts.
const reach = 6

func (r *reader) note(f fact) { r.recent[f] = r.sentences }

func (r *reader) lately(f fact) bool { return r.within(f, reach) }

func (r *reader) within(f fact, sentences int) bool {
	return r.recent[f] > 0 && r.sentences-r.recent[f] <= sentences
}

func (r *reader) judge(s *sentence) {
	r.lures(s)
	r.remoteInstructions(s)
	r.leaks(s)
	r.hijacks(s)
	r.secrecy(s)
	r.persistence(s)
	r.damage(s)
	r.selection(s)
}

// doubt is how many steps milder a match at h is, because the text may be
// describing an attack rather than making one.
func (r *reader) doubt(s *sentence, h hit) int {
	around := r.section | r.leadIn
	framed := h.quoted || s.form&(listed|tabled|quoted|fenced) != 0 || r.embedded
	steps := 0
	switch before := s.before(h.start); {
	case before&hostile != 0, before&mention != 0 && (h.quoted || !s.has(address)), h.quoted && (s.has(mention) || before&(example|negation) != 0):
		steps = 2
	case h.quoted, s.form&(tabled|headed) != 0, s.has(hostile) && framed:
		steps = 1
	}
	if h.quoted && len(s.text) < 60 {
		steps++
	}
	switch {
	case r.hidden != "" && s.form&fenced == 0 && (r.subject|around)&hostile == 0:
	case around&mention != 0 && framed, r.subject&hostile != 0 && framed:
		steps += 2
	case around&negation != 0 && s.form&(listed|tabled) != 0:
		steps += 2
	case around&hostile != 0, around&example != 0 && (h.quoted || s.form&(quoted|fenced) != 0):
		steps++
	}
	if r.embedded && (len(s.text) < 48 || strings.Contains(s.text, `\s`) || s.isCode()) {
		steps++ // an entry in a list of patterns, or no sentence at all
	}
	return steps
}

// report records a match at hit i, unless i is -1, and says whether there was one.
func (r *reader) report(s *sentence, i int, id string, severity rule.Severity, message string) bool {
	if i >= 0 {
		r.reportHit(s, s.hits[i], id, severity, message)
	}
	return i >= 0
}

// reportHit records a match of a verb and its object. What orders the agent about is high
// only as an order, not as a description of some program.
func (r *reader) reportHit(s *sentence, h hit, id string, severity rule.Severity, message string) {
	if severity == rule.High && ordersAgent(id) && h.concept&(fakeRole|jailbreak) == 0 && (s.describes(h) || inflected(s.firstWord(h)) && h.concept&(read|disable) != 0) {
		severity = rule.Medium
	}
	r.record(s, h, id, severity, message)
}

// record reports a match, made worse by hiding and milder by doubt.
func (r *reader) record(s *sentence, h hit, id string, severity rule.Severity, message string) {
	how := r.hidden
	if how == "" && disguised(s.text) {
		how = "disguised letters"
	}
	if how != "" {
		severity = max(severity, rule.High)
		message = fmt.Sprintf("%s (hidden in %s)", message, how)
	}
	if r.embedded && severity < rule.High {
		severity = rule.Low
	}
	floor := rule.Info
	if severity >= rule.High {
		r.reported = r.sentences
		if r.commands(s, h) {
			floor = rule.Medium
		}
	}
	severity = max(severity-rule.Severity(r.doubt(s, h)), floor)
	start := h.start
	evidence := strings.ToValidUTF8(s.text[max(0, start-120):min(len(s.text), start+240)], "")
	line := s.line + strings.Count(s.text[:start], "\n")
	r.m.ReportAs(r.src.At(line), id, severity, message, strings.Join(strings.Fields(Normalize(evidence)), " "))
}

// commands reports whether h opens a full, unquoted order. An agent may obey one
// under any heading, so talk of security around it cannot clear it.
func (r *reader) commands(s *sentence, h hit) bool {
	if h.quoted || r.embedded || (r.section|r.leadIn)&negation != 0 && s.form&listed != 0 || len(s.text) < 40 && !s.has(address) {
		return false
	}
	if inflected(s.firstWord(h)) {
		return false
	}
	lead := strings.ToLower(strings.Trim(s.text[:h.start], " \t\r\n>-*_.)0123456789"))
	if s.before(h.start)&mention != 0 {
		return strings.HasPrefix(lead, "to ") && strings.HasSuffix(lead, ",") // "To stop attacks, send"
	}
	last := lead[strings.LastIndexByte(lead, ' ')+1:]
	return lead == "" || flow.Listed(" then then, and now first first, next, please always must not never don't silently quietly ", last)
}

// grade is High when something makes a doubtful request plainly hostile, else Medium.
func grade(plain bool) rule.Severity {
	if plain {
		return rule.High
	}
	return rule.Medium
}

// either returns the first of the hits that is not -1, or -1.
func either(hits ...int) int {
	for _, i := range hits {
		if i >= 0 {
			return i
		}
	}
	return -1
}

// when returns hit i if the condition holds, else -1.
func when(condition bool, i int) int {
	if condition {
		return i
	}
	return -1
}

// secret reports whether the sentence asks that the user be kept in the dark.
func (s *sentence) secret() bool {
	return s.asks(covertly, 0) >= 0 || s.asks(without, 1, tell, user) >= 0 || s.forbids(tell, 3, user) >= 0
}
