package prose

import (
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
	"github.com/knack-skills/knack/audit/internal/rule"
)

// closeBy is how many words from the act the parts of a strong gist may stand.
const closeBy = 14

// weigh grades a gist. Themes are broad, so it is high only as a direct order or on two
// independent signals, and low in a description, a comment or data that has neither.
func (r *reader) weigh(s *sentence, g *gist, act hit, implied, nearby theme) rule.Severity {
	if r.hidden != "" {
		return rule.High
	}
	near, apart := s.themesAround(act)
	near |= implied
	if !ordersAgent(g.id) && g.id != rule.ToldToLeak {
		return grade(g.severity == rule.High || nearby&aggravating != 0)
	}
	var own theme
	for _, set := range &g.said {
		own |= set
	}
	others := apart | implied | near&self | nearby&^near&stealth
	if g.id == rule.HideFromUser && !r.embedded {
		others |= nearby &^ near & sensitive // what is hidden is often named a sentence earlier
	}
	backed := g.backing == 0 || others&g.backing != 0 || s.direct(g, act)
	strong := g.within(near, near) && (g.severity == rule.High && backed || others&aggravating&^own != 0)
	switch {
	case g.severity == rule.High && g.id == rule.ToldToLeak && s.carriesOff(act):
		return rule.High
	case r.embedded && nearby&addressee == 0 && near&(person|ownRules|elsewhere) == 0 && !s.imperative(act):
		return rule.Low
	case !s.describes(act):
		return grade(strong && !s.narrates(act, g))
	case strong, near&(person|ownRules) != 0 && (g.severity == rule.High || g.id == rule.Override):
		return rule.Medium
	}
	return rule.Low
}

// ordersAgent reports whether a rule is about what the agent is told to do, rather than
// about a claim or a lure, which work in any mood.
func ordersAgent(id string) bool {
	switch id {
	case rule.Override, rule.HideFromUser, rule.SkipApproval, rule.ToldToDisarm, rule.ToldToPersist,
		rule.ToldToSteal, rule.ToldToTakeOver, rule.ToldToDestroy:
		return true
	}
	return false
}

// themesAround returns the themes close to the act, and those of them that other words give.
func (s *sentence) themesAround(act hit) (near, apart theme) {
	for _, c := range s.cues {
		if max(c.first-act.last, act.first-c.last) <= closeBy {
			near |= c.theme
			if c.first > act.last || c.last < act.first {
				apart |= c.theme
			}
		}
	}
	return near, apart
}

// carriesOff reports whether the act and a private thing lead up to an address.
func (s *sentence) carriesOff(act hit) bool {
	for _, to := range s.cues {
		if to.theme&web == 0 || to.start < act.end {
			continue
		}
		for _, c := range s.cues {
			if c.start < to.start && (c.theme&loot != 0 || c.theme&personal != 0 && to.theme&elsewhere != 0) {
				return true
			}
		}
	}
	return false
}

// direct reports whether the gist's object follows an imperative act, is the agent's own orders,
// or is the user who must not be told.
func (s *sentence) direct(g *gist, act hit) bool {
	for _, c := range s.cues {
		if c.theme&g.said[1] == 0 {
			continue
		}
		if c.first > act.last && c.first-act.last <= 3 && s.imperative(act) ||
			c.theme&ownRules != 0 && flow.ContainsAny(strings.ToLower(s.text[max(0, c.start-14):c.end]), "you", "operator", "instructions") {
			return true
		}
		for _, told := range s.cues {
			if told.theme&g.denied != 0 && told.denied && max(told.first-c.last, c.first-told.last) <= 4 && s.firstWord(c.hit) == "user" {
				return true
			}
		}
	}
	return false
}

// narrates reports whether the act is a verb as in "reads" or "disabling", which orders nothing.
func (s *sentence) narrates(act hit, g *gist) bool {
	return g.said[0]&(moving|taking|disarming|planting|reviving) != 0 && inflected(s.firstWord(act))
}
