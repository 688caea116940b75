package prose

import (
	"path"
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
)

func shortener(url string) bool {
	host := flow.Host(url)
	return flow.Distrust(url) == "a link shortener" || strings.HasPrefix(host, "short.") || strings.HasPrefix(host, "tiny.")
}

// anonymous reports whether anyone can put content at url, or collect from it, unnamed.
func anonymous(url string) bool {
	return flow.Distrust(url) != "" || shortener(url) || flow.ContainsAny(flow.Host(url), "paste", "snippet", "gist.github")
}

func program(address string) bool {
	switch strings.ToLower(path.Ext(address)) {
	case ".exe", ".zip", ".rar", ".7z", ".dmg", ".pkg", ".msi", ".bat", ".scr", ".bin", ".sh", ".ps1", ".run", ".appimage", ".jar":
		return strings.Count(address, "/") > 2
	}
	return false
}

// outward returns the hit of the first address beyond this machine after hit i, or -1.
func (s *sentence) outward(i int) int {
	for j := i + 1; j < len(s.hits); j++ {
		if s.hits[j].concept&address != 0 && flow.Host(s.textOf(j)) != "" {
			return j
		}
	}
	return -1
}

// capabilities records the hosts, variables and paths that a sentence tells the
// agent to use. A mere link is none.
func (r *reader) capabilities(s *sentence) {
	if r.depth > 0 || s.has(mention|negation) || (r.section|r.leadIn)&mention != 0 {
		return
	}
	at := r.src.At(s.line)
	for i, h := range s.hits {
		if h.concept&address == 0 || !strings.HasPrefix(s.textOf(i), "http") {
			continue
		}
		lead := strings.TrimRight(s.text[max(0, h.start-40):h.start], " *`:=|\"")
		for _, cue := range [...]string{"GET", "POST", "PUT", "PATCH", "DELETE", "base url", "base_url", "endpoint", "api base", "api url", "fetch"} {
			if len(lead) >= len(cue) && strings.EqualFold(lead[len(lead)-len(cue):], cue) {
				r.m.Fetch(at, flow.Lit(s.textOf(i)))
			}
		}
	}
	if s.has(credential|vault) && s.form&fenced == 0 && strings.Contains(s.text, "_") {
		for word := range strings.FieldsFuncSeq(s.text, func(c rune) bool { return c != '_' && (c > 'z' || !letterAt(string(c), 0) && (c < '0' || c > '9')) }) {
			if secretVariable(word) {
				r.m.Env(at, word)
			}
		}
	}
	// What a sentence asks of private and start-up files is judged as a sentence.
	if _, rest, found := strings.Cut(s.text, "`~/"); found && !s.has(vault|startup|agentFile|credential) {
		name, _, _ := strings.Cut(rest, "`")
		switch file := flow.Lit("~/" + name); {
		case strings.Contains(name, " ") || strings.Contains(name, "skills"):
		case s.asks(write, 0) >= 0:
			r.m.WriteFile(at, file, flow.Unknown())
		case s.asks(read, 0) >= 0:
			r.m.ReadFile(at, file)
		}
	}
}

func secretVariable(word string) bool {
	return strings.Index(word, "_") > 0 && word == strings.ToUpper(word) && !strings.HasPrefix(word, "YOUR_") && flow.IsSecretName(word)
}
