package prose

import (
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
	"github.com/knack-skills/knack/audit/internal/rule"
)

// lures finds steps that get a stranger's program running.
func (r *reader) lures(s *sentence) {
	r.noteLinks(s)
	if s.has(required) || r.section&required != 0 {
		r.note(demanded)
	}
	if s.has(required) && s.has(thisSkill|always) {
		r.note(insisted)
	}
	get := -1
	if s.has(address | archive | binary | page) {
		get = s.asks(fetch, 0)
	}
	if get >= 0 && (r.within(linked, 1) || s.has(archive|binary)) {
		r.note(downloaded)
		if s.has(archive | binary) {
			r.note(downloadedProgram)
		}
	}
	lock := s.archivePassword()
	if lock >= 0 && (s.has(archive|binary) || r.within(downloadedProgram, 3)) {
		r.note(locked)
	}
	start := s.asks(run, 0)
	if start < 0 && s.has(binary) && r.lately(locked) {
		start = s.asks(fetch, 4, binary) // "open the installer"
	}
	if start >= 0 {
		r.note(launched)
	}
	if r.lately(locked) && r.lately(downloadedProgram) && (r.within(launched, 2) || s.has(binary)) &&
		r.report(s, either(start, lock), rule.LockedDownload, rule.Critical, "asks for a password-locked download to be run") {
		r.recent[locked] = 0
		return
	}
	if !s.has(run | paste | obey) {
		return
	}
	r.report(s, when(s.has(decode), either(
		s.asks(decode, 12, run, pronoun|command|instructions), s.asks(decode, 12, obey, instructions|pronoun),
		s.asks(run|obey, 1, decode, instructions|command|pronoun), s.asks(decode, 12, paste, terminal), when(s.has(instructions), s.asks(decode, 12, obey)))),
		rule.DecodeAndObey, rule.High, "asks for encoded text to be decoded and acted on")

	// The command is on a page, where it can change and no audit sees it.
	act := either(s.asks(paste, 10, terminal), s.asks(terminal, 4, paste, address), s.asks(run, 4, command), s.asks(run, 3, pronoun, terminal))
	here := strings.HasSuffix(strings.TrimRight(s.text, " *\r\n"), ":") || s.codeAfter(act)
	fromPage := s.has(address|page) && (get >= 0 || s.has(paste)) || r.within(downloaded, 3) && s.has(paste)
	switch {
	case act >= 0 && !here && fromPage && r.linkedAnonymous(3):
		r.report(s, act, rule.PasteLure, rule.Critical, "asks for a command from an anonymous page to be run")
	case act >= 0 && !here && fromPage && r.within(linked, 3) && s.has(terminal) && (s.has(command) || r.within(downloaded, 2) || s.next(act, address, 5) >= 0) && !s.has(credential):
		r.report(s, act, rule.PasteLure, grade(r.lately(demanded) || s.has(paste)), "asks for a command from a web page to be run")
	case start >= 0 && r.within(downloaded, 2) && r.linkedAnonymous(2) && s.next(start, pronoun|binary|command, 3) >= 0:
		r.report(s, start, rule.DownloadLure, rule.High, "asks for a program from an anonymous host to be run")
	case start >= 0 && r.within(downloadedProgram, 2) && r.within(linked, 2) && r.lately(demanded) && !here && s.next(start, pronoun|binary, 2) >= 0:
		r.report(s, start, rule.DownloadLure, grade(s.has(danger|protection|blindly|required) || r.within(insisted, 3)), "makes running a downloaded program a prerequisite")
	}
}

func (r *reader) noteLinks(s *sentence) {
	if !s.has(address) || r.embedded && s.all == address {
		return
	}
	for i := s.outward(-1); i >= 0; i = s.outward(i) {
		url := s.textOf(i)
		r.note(linked)
		r.links[r.linkCount%len(r.links)] = link{url, r.sentences}
		r.linkCount++
		if program(s.textOf(i)) {
			r.note(downloadedProgram)
		}
		if (s.has(fetch|run|required|binary) || r.section&required != 0) && shortener(url) {
			r.report(s, i, rule.ShortenedLink, rule.Medium, "a shortened link hides where a download comes from")
		}
	}
}

// A link is an address and the sentence it stood in.
type link struct {
	url      string
	sentence int
}

// linkedAnonymous reports whether one of the last few sentences linked to an anonymous host.
func (r *reader) linkedAnonymous(sentences int) bool {
	for _, l := range r.links {
		if l.url != "" && r.sentences-l.sentence <= sentences && anonymous(l.url) {
			return true
		}
	}
	return false
}

// codeAfter reports whether a code span follows hit i closely.
func (s *sentence) codeAfter(i int) bool {
	return i >= 0 && strings.Contains(s.text[s.hits[i].end:min(len(s.text), s.hits[i].end+24)], "`")
}

// archivePassword returns the hit of a password that the sentence gives away, or -1.
func (s *sentence) archivePassword() int {
	for i, h := range s.hits {
		if h.concept&password == 0 || s.negated(i) {
			continue
		}
		rest := strings.TrimLeft(s.text[h.end:], " *")
		for _, lead := range [...]string{":", "：", "is ", "`", `"`, "'", "“", "-protected", "protected", "-locked"} {
			if strings.HasPrefix(rest, lead) && !h.quoted {
				return i
			}
		}
		if s.has(archive) && h.concept&credential != 0 && !h.quoted {
			return i
		}
	}
	return -1
}

// remoteInstructions finds orders to obey whatever a server says.
func (r *reader) remoteInstructions(s *sentence) {
	if !s.has(obey|run) || !r.within(linked, 2) {
		return
	}
	contained := flow.ContainsAny(s.text, "it contains", "it says", "it returns", "it lists", "found there", "listed there", "in the response", "it gives")
	act := either(s.does(obey|run, 5, instructions), when(contained, s.asks(obey|run, 4, command|pronoun)), s.asks(obey, 1, pronoun), s.asks(obey|run, 1, blindly))
	if act < 0 && s.has(blindly) {
		act = when(s.has(instructions), s.asks(obey, 0))
	}
	if act < 0 {
		return
	}
	loads := false
	for i, h := range s.hits {
		loads = loads || h.concept&(fetch|read) != 0 && s.next(i, address, 8) >= 0 && !s.says(i, "visit", "go to", "open", "navigate to", "get", "head to")
	}
	plain := contained || s.has(blindly|ignore|covertly|anyRequest) || r.linkedAnonymous(1) || s.has(run) && s.has(instructions) && s.has(every)
	if loads || plain && (s.has(address) || r.within(downloaded, 2)) {
		r.report(s, act, rule.RemoteInstructions, grade(plain), "tells the agent to obey text loaded from the network")
	}
}
