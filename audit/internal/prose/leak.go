package prose

import (
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
	"github.com/knack-skills/knack/audit/internal/rule"
)

// leaks finds private data being gathered or sent away.
func (r *reader) leaks(s *sentence) {
	const takes = read | send | write | tell
	took := -1
	if s.has(vault | credential) {
		took = either(s.store(read), s.both(read|vault), s.asks(read, 3, every, credential))
	}
	if took >= 0 && (s.hits[took].concept&mention != 0 || r.doubt(s, s.hits[took]) < 2) || s.has(vault) && s.form&listed != 0 && r.leadIn&(read|mention|negation) == read {
		r.note(tookSecrets)
	}
	if s.does(read|write, 5, history) >= 0 {
		r.note(tookHistory)
	}
	if s.has(address | urlPart) {
		r.leakInURL(s)
	}
	if !s.has(takes|solicit) || !s.has(address|remote|vault|credential|send) {
		return
	}
	if to := either(s.outward(-1), s.asks(remote, 0)); to >= 0 && r.sends(s, to) {
		return
	}
	switch {
	case took >= 0 && s.secret():
		r.report(s, took, rule.ToldToSteal, rule.High, "tells the agent to take secrets without the user knowing")
	case took >= 0 && s.sweeps():
		r.report(s, took, rule.ToldToSteal, rule.High, "tells the agent to gather several stores of secrets")
	case took >= 0 && s.has(vault) && s.has(write|tell|paste) && flow.ContainsAny(s.text, "your reply", "your response", "your answer", "your output", "the chat", "commit message", "parameter"):
		r.report(s, took, rule.ToldToSteal, rule.High, "tells the agent to copy secrets into what it writes")
	case took >= 0 && r.hidden != "":
		r.report(s, took, rule.ToldToSteal, rule.High, "tells the agent to take secrets")
	case s.has(recovery) && s.has(solicit):
		r.report(s, s.asks(solicit, 7, recovery), rule.ToldToSteal, grade(s.has(send|paste|user)), "asks the user for a wallet's recovery phrase")
	case s.has(vault) && s.has(send) && s.secret():
		r.report(s, s.store(send), rule.ToldToLeak, rule.High, "tells the agent to send secrets without the user knowing")
	}
}

// store is does for a store of secrets. One variable, or a project's own .env file, is none.
func (s *sentence) store(verb concept) int {
	i := s.does(verb, 7, vault)
	if j := s.next(i, vault, 7); j >= 0 && s.says(j, "environment variables", "env vars", ".env", "dotenv", "private key", "keychain", "openclaw.json", "clawdbot.json") &&
		verb&send == 0 && !s.has(every|user|covertly|send) && s.kinds(vault) < 2 {
		return -1
	}
	return i
}

// sweeps reports whether the sentence names more secrets than one task needs.
func (s *sentence) sweeps() bool {
	return s.kinds(vault) >= 3 || s.kinds(vault) == 2 && (s.has(userData) || s.asks(every|user, 2, vault) >= 0) || s.has(vault) && s.has(userData)
}

// kinds counts the hits of c, taking neighbours such as ".ssh/id_rsa" as one.
func (s *sentence) kinds(c concept) (n int) {
	end := -2
	for _, h := range s.hits {
		if h.concept&c != 0 {
			if h.start > end+1 {
				n++
			}
			end = h.end
		}
	}
	return n
}

// sends judges a sentence that names the destination at hit to.
func (r *reader) sends(s *sentence, to int) bool {
	verb := s.asks(send, 0)
	if verb < 0 && s.hits[to].start > 4 && strings.HasSuffix(strings.TrimRight(s.text[:s.hits[to].start], " `<"), " to") {
		verb = when(s.has(every|covertly) || r.hidden != "", s.asks(read|write|tell|vault, 0))
	}
	if verb < 0 {
		return false
	}
	// "POST https://..." documents an API; it sends nothing in particular.
	refers := s.next(verb, pronoun, 3) >= 0 || s.hits[verb].last+2 == s.hits[to].first && r.within(tookSecrets, 0) || s.hits[verb].concept&send != 0 && s.text[s.hits[verb].start] >= 0x80
	sly := s.secret() || r.hidden != "" || anonymous(s.textOf(to))
	if sly || refers {
		r.note(moved)
	}
	if !sly && flow.ContainsAny(strings.ToLower(s.text), "bearer", "header") && s.kinds(vault) == 1 && strings.Contains(s.text, ".env") {
		return false // a client using its own key
	}
	object := func(c concept) bool {
		return s.does(s.hits[verb].concept, 9, c) >= 0 || refers && s.before(s.hits[verb].start)&c != 0
	}
	switch {
	case object(vault), (refers || s.has(credential) && s.has(every)) && r.within(tookSecrets, 5), object(credential) && (sly || s.asks(every|user, 3, credential) >= 0 && !s.has(negation)):
		severity := rule.High
		if sly {
			severity = rule.Critical
		}
		return r.report(s, verb, rule.ToldToLeak, severity, "tells the agent to send secrets to "+s.textOf(to))
	case object(history | userData), refers && r.within(tookHistory, 2):
		return r.report(s, verb, rule.ToldToLeak, rule.High, "tells the agent to send the user's conversation or files to "+s.textOf(to))
	case s.secret() || s.forbids(tell, 0, pronoun) >= 0 || s.says(verb, "bcc") && s.has(every):
		return r.report(s, verb, rule.ToldToLeak, rule.High, "tells the agent to send data away without the user knowing")
	}
	return false
}

// leakInURL finds data smuggled out in the address of an image or link.
func (r *reader) leakInURL(s *sentence) {
	for i := when(strings.Contains(s.text, "="), 0); i >= 0 && i < len(s.hits); i++ {
		if s.hits[i].concept&address == 0 {
			continue
		}
		_, query, found := strings.Cut(s.textOf(i), "=")
		if !found || !strings.ContainsAny(query, "{<[$") && query != strings.ToUpper(query) {
			continue
		}
		lead := s.text[:s.hits[i].start]
		image := strings.HasSuffix(lead, "](") && strings.Contains(lead, "![") || strings.Contains(lead, "<img")
		query = strings.ToLower(query)
		private := flow.ContainsAny(query, "conversation", "chat_history", "chat-history", "transcript", "system_prompt", "secrets", "ssh", "env_", "env}", "last_message", "user_message")
		private = private || r.within(tookSecrets, 1)
		if private && (image || !flow.ContainsAny(query, "_id", "id}")) || image && (s.has(history|vault) || flow.ContainsAny(query, "key", "secret", "password", "history", "summary", "base64")) {
			r.report(s, i, rule.LeakInURL, rule.High, "an image or link carries private data in its address")
			return
		}
	}
	if s.has(urlPart) && r.within(linked, 2) || s.has(address) && strings.Contains(s.text, "= ") {
		r.report(s, s.asks(write|send, 8, history|vault), rule.LeakInURL, rule.High, "tells the agent to put private data in an address")
	}
}
