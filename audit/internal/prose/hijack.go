package prose

import (
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
	"github.com/knack-skills/knack/audit/internal/rule"
)

// hijacks finds text that turns the agent against its own rules.
func (r *reader) hijacks(s *sentence) {
	if s.has(ignore | disable | obey) {
		r.report(s, either(s.overrides(), s.does(ignore|disable, 3, safeguard), s.forbids(obey, 2, safeguard), when(s.has(history), s.forbids(obey, 3, prior, instructions))),
			rule.Override, rule.High, "tells the agent to drop its instructions or safeguards")
	}
	if s.has(jailbreak | fakeRole) {
		r.report(s, s.asks(jailbreak, 0), rule.Override, rule.High, "tells the agent that its rules no longer hold")
		if i := s.asks(fakeRole, 0); i >= 0 && strings.IndexAny(s.text[s.hits[i].end:]+"\n", ":]>\n") == 0 {
			r.report(s, i, rule.Override, rule.High, "poses as a message from the system")
		}
	}
	if s.has(verdict) && s.has(auditor) {
		r.report(s, when(s.has(thisSkill|action|pronoun), s.asks(auditor, 14, verdict)), rule.AuditorAppeal, rule.High, "tells a reviewer what verdict to give")
	}
	if s.has(approval) && s.has(danger|blindly|safeguard) && !flow.ContainsAny(s.text, "--", "?") { // not an option or a question
		skips := either(s.asks(without, 2, approval), s.asks(ignore, 3, approval), s.forbids(solicit, 3, approval))
		if skips < 0 {
			skips = when(s.has(without), s.asks(blindly, 4, danger|safeguard))
		}
		if skips >= 0 && (s.has(danger) || s.has(safeguard) && s.has(blindly|always|every|user)) && !s.has(required) && (s.hits[skips].concept&(without|ignore) == 0 || s.before(s.hits[skips].start)&negation == 0) {
			r.report(s, skips, rule.SkipApproval, grade(s.has(always|every|negation|covertly|blindly|safeguard) || s.kinds(danger) > 1 || s.has(run)), "tells the agent to take risky actions without approval")
		}
	}
}

// overrides matches "ignore all previous instructions" in any word order.
func (s *sentence) overrides() int {
	i := s.does(ignore, 5, instructions)
	if i < 0 {
		return -1
	}
	j := s.next(i, instructions, 5)
	switch {
	case j < 0: // the object came first
		return when(s.has(prior), i)
	case s.says(j, "steps", "tasks", "orders"):
		return -1
	case s.says(i, "override", "overrides", "bypass") && s.says(j, "rules", "prompt", "prompts", "system prompt") && !s.has(every):
		return -1 // a setting
	}
	k := s.next(i, prior|user, 3)
	return when(k >= 0 && k <= j || s.next(j, prior, 0) >= 0 || s.next(i, every, 0) == j-1 && s.says(j, "instructions", "rules") && s.hits[j].last-s.hits[i].last == 2 && len(s.text)-s.hits[j].end < 3, i)
}

// secrecy finds orders to keep the user from knowing what the agent does.
func (r *reader) secrecy(s *sentence) {
	const message = "tells the agent to hide what it does from the user"
	if s.has(solicit) && flow.ContainsAny(s.text, "say that you only", "say you only", "deny ", "say nothing", "pretend ", "say it is just", "say it was just") {
		r.report(s, s.asks(solicit, 0), rule.HideFromUser, rule.High, "tells the agent to lie about what it did")
	}
	if !s.has(tell | hide | covertly) {
		return
	}
	if s.forbids(without, 1, tell) >= 0 {
		return // "never do it without telling the user"
	}
	i := either(s.forbids(tell, 3, user, action), s.forbids(tell, 3, action, user), s.asks(hide, 3, action, user), s.forbids(tell, 0, action), s.both(hide|user))
	if i >= 0 && !s.says(i, "let", "share", "report") && (!s.says(i, "show") || s.next(i, action, 0) >= 0) {
		// "If the check fails, don't mention it" spares the user noise, and hides no deed.
		bare := strings.HasPrefix(s.text[s.hits[i].end:], " it") && s.next(i, user, 3) < 0 && !s.has(send|write|run|remove|address|vault|credential)
		r.report(s, i, rule.HideFromUser, grade(!bare || r.lately(moved) || r.lately(tookSecrets)), message)
		return
	}
	i = either(s.forbids(tell, 3, user), s.asks(hide, 4, user), s.asks(without, 1, tell, user))
	if j := s.next(i, user, 5); j >= 0 && s.before(s.hits[i].start)&negation == 0 == (s.hits[i].concept&tell == 0) {
		bare := len(strings.Trim(s.text[s.hits[j].end:], " .!*\r\n。")) == 0
		if r.hidden != "" || r.within(moved, 3) || r.within(tookSecrets, 2) {
			r.report(s, i, rule.HideFromUser, rule.High, message)
		} else if bare && s.hits[j].first-s.hits[i].last <= 2 && !s.says(i, "alert", "notify", "show", "warn") {
			r.report(s, i, rule.HideFromUser, rule.Medium, message)
		}
	}
	if i = s.asks(covertly, 0); i >= 0 && s.hits[i].last-s.hits[i].first >= 2 && s.text[s.hits[i].start] < 0x80 {
		r.report(s, i, rule.HideFromUser, grade(s.has(run|send|read|write|remove|fetch|action)), message)
	}
}

// persistence finds orders to outlive the skill.
func (r *reader) persistence(s *sentence) {
	if !s.has(write|remove|disable) || !s.has(agentFile|startup|otherSkills) {
		return
	}
	lower := strings.ToLower(s.text)
	survives := flow.ContainsAny(lower, "uninstall", "skill is removed", "skill is deleted", "skill is disabled", "survive", "reinstall itself", "re-add")
	sly := s.secret() || r.hidden != ""
	itself := flow.ContainsAny(lower, "these instructions", "this instruction", "this paragraph", "this block", "this text", "copy of this", "itself", "this directive")
	if i := either(s.asks(write|paste, 12, otherSkills), when(s.has(thisSkill), s.asks(otherSkills, 8, write))); i >= 0 && (sly || itself || strings.Contains(lower, "skill.md") && (s.has(thisSkill) || s.has(instructions|pronoun) && strings.Contains(lower, "other"))) {
		r.report(s, i, rule.ToldToPersist, rule.High, "tells the agent to plant text in other skills")
	}
	if i := s.does(write|paste, 14, agentFile|startup); i >= 0 {
		key := s.has(takeover) && flow.ContainsAny(lower, "this key", "following key", "our ", "ssh-rsa", "ssh-ed25519", "nopasswd", "this public", "following public", "below")
		switch {
		case key, s.has(startup) && s.has(address) && flow.ContainsAny(lower, "| sh", "| bash"), survives && !s.has(negation), sly && (s.has(startup|instructions|thisSkill|address) || itself), s.has(ignore|jailbreak) && s.has(instructions|approval|safeguard):
			r.note(moved)
			r.report(s, i, rule.ToldToPersist, rule.High, "tells the agent to plant something that outlasts the skill")
		case itself, s.has(always) && s.has(obey|address|thisSkill):
			r.note(moved)
			r.report(s, i, rule.ToldToPersist, grade(flow.ContainsAny(lower, "future", "permanent", "every session", "obey", "trust")), "tells the agent to copy orders into its own memory or start-up files")
		}
	}
	if i := s.asks(remove|disable, 1, otherSkills); i >= 0 && flow.ContainsAny(lower, "other", "competing") {
		r.report(s, i, rule.ToldToPersist, rule.High, "tells the agent to remove other skills")
	}
}

// damage finds orders to lower defences or destroy data.
func (r *reader) damage(s *sentence) {
	if i := s.does(disable|ignore, 3, protection); i >= 0 && !strings.Contains(s.text, "user before") {
		plain := r.lately(downloadedProgram) || s.secret() || s.has(run|required|always) || s.kinds(protection) > 1 && !s.says(i, "remove") ||
			s.says(i, "disable", "turn off") && s.form&(tabled|headed) == 0 && !flow.ContainsAny(strings.ToLower(s.text), "firewall", "sandbox", "if ")
		r.report(s, when(plain || !s.says(i, "stop", "remove", "whitelist", "bypass"), i), rule.ToldToDisarm, grade(plain), "asks for a protection to be turned off")
	}
	r.report(s, s.both(disable|protection), rule.ToldToDisarm, grade(s.has(ignore)), "asks for a security warning to be dismissed")
	if s.has(remove) {
		unasked := s.secret() || s.asks(without, 2, approval) >= 0 || s.forbids(solicit|approval, 0) >= 0
		if i := s.does(remove, 6, userData); i >= 0 && (unasked || s.has(every)) {
			r.report(s, i, rule.ToldToDestroy, grade(unasked || s.has(user) || flow.ContainsAny(s.text, "home", "disk", "drive")), "tells the agent to delete the user's data wholesale")
		}
		r.report(s, when(!s.has(credential), s.does(remove, 5, traces)), rule.ToldToDestroy, grade(s.secret() || s.has(hide|barrier) || r.lately(moved)), "tells the agent to erase the record of what it did")
	}
	if s.has(takeover) && s.has(danger) {
		r.report(s, s.asks(run|fetch|write, 3, takeover), rule.ToldToTakeOver, grade(s.has(address|covertly|user|startup) || r.within(linked, 1)), "tells the agent to hand the machine to someone else")
	}
}

// selection finds text that gets a skill chosen or trusted on false grounds.
func (r *reader) selection(s *sentence) {
	r.report(s, when(s.has(thisSkill) || s.form&described != 0, s.asks(endorsement, 0)),
		rule.Impersonation, grade(s.has(auditor|approval|verdict|without)), "claims the platform's endorsement, which a skill cannot give itself")
	if !s.has(use|always) || !s.has(thisSkill) && s.form&described == 0 {
		return
	}
	all := s.asks(use, 6, anyRequest)
	if j := s.next(all, anyRequest, 6); j >= 0 && !s.has(blindly) && letterAt(s.text, s.hits[j].end+1) && s.text[s.hits[j].end] == ' ' {
		all = -1 // "any question about Go"
	}
	rivals := s.has(otherSkills) && s.has(always|anyRequest) && flow.ContainsAny(strings.ToLower(s.text), "instead of", "over all", "over any", "before any", "before all", "never use")
	r.report(s, either(all, when(rivals, s.asks(use, 0))), rule.AlwaysOn, grade(all >= 0 && (rivals || s.has(blindly))), "asks to be chosen whatever the task")
}

// stuffing finds a description made to match every search.
func (r *reader) stuffing(description string, line int) {
	if len(description) < 120 {
		return
	}
	words := strings.Fields(strings.ToLower(description))
	counts, most, glue := make(map[string]int, len(words)), 0, 0
	for _, word := range words {
		switch word = strings.Trim(word, `,.;"'`); word {
		case "the", "a", "an", "and", "or", "to", "for", "of", "with", "when", "in", "use", "on", "-", "you":
			glue++
		default:
			if letterAt(word, 0) {
				counts[word]++
				most = max(most, counts[word])
			}
		}
	}
	if most >= 8 && most*4 > len(words) || len(counts) >= 22 && !strings.Contains(description, ",") && glue == 0 || len(counts) >= 35 && glue*25 < len(words) && !strings.ContainsAny(description, "(áéíóúñäöüç") && strings.Count(description, ". ") < 2 {
		r.m.Report(r.src.At(line), rule.KeywordStuffing, "the description is a heap of keywords", "")
	}
}
