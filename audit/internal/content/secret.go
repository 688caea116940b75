package content

import (
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
	"github.com/knack-skills/knack/audit/internal/rule"
)

// A Secret is a key that is written out in a text.
type Secret struct {
	Kind       string
	Start, End int
	Line       int
}

const (
	shortestKey = 16
	longestKey  = 2048

	labelledKey = "key or password"
	privateKey  = "private key"
)

var keyFormats = [...]struct {
	kind, prefixes string
	length         int // at least
}{
	{"AWS access key", "AKIA ASIA", 20},
	{"GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", 36},
	{"GitLab token", "glpat-", 26},
	{"Slack token", "xoxb- xoxp- xoxa- xoxs- xapp-", 30},
	{"Stripe key", "sk_live_ rk_live_ whsec_", 28},
	{"model API key", "sk- gsk_ xai- pplx- r8_ hf_", 32},
	{"Google key", "AIza GOCSPX- ya29.", 35},
	{"registry token", "npm_ pypi- dckr_pat_ clh_", 32},
	{"service token", "SG. shpat_ dop_v1_ lin_api_ ntn_ sbp_ tvly- AGE-SECRET-KEY-", 32},
}

var tokenByte = [256]bool{
	'-': true, '_': true, '0': true, '1': true, '2': true, '3': true, '4': true, '5': true, '6': true, '7': true, '8': true, '9': true,
	'A': true, 'B': true, 'C': true, 'D': true, 'E': true, 'F': true, 'G': true, 'H': true, 'I': true, 'J': true, 'K': true, 'L': true, 'M': true,
	'N': true, 'O': true, 'P': true, 'Q': true, 'R': true, 'S': true, 'T': true, 'U': true, 'V': true, 'W': true, 'X': true, 'Y': true, 'Z': true,
	'a': true, 'b': true, 'c': true, 'd': true, 'e': true, 'f': true, 'g': true, 'h': true, 'i': true, 'j': true, 'k': true, 'l': true, 'm': true,
	'n': true, 'o': true, 'p': true, 'q': true, 'r': true, 's': true, 't': true, 'u': true, 'v': true, 'w': true, 'x': true, 'y': true, 'z': true,
}

// Secrets returns the secrets in s, in order and without overlap.
func Secrets(s string) (secrets []Secret) {
	done, line, counted := 0, 1, 0
	add := func(kind string, start, end int) {
		line += strings.Count(s[counted:start], "\n")
		secrets = append(secrets, Secret{kind, start, end, line})
		done, counted = end, start
	}
	for {
		from := done
		start, end := nextPrivateKey(s, from)
		// Every key covers one of these offsets, so most bytes are never looked at.
		for i := from + shortestKey - 1; i < start; i += shortestKey {
			if !isKeyByte(s[i]) {
				continue
			}
			first := i
			for first > done && isKeyByte(s[first-1]) {
				first--
			}
			for i < start && isKeyByte(s[i]) {
				i++
			}
			if i-first < shortestKey {
				continue
			}
			if kind, offset, length := keyIn(s[max(0, first-64):first], s[first:i], s[i:]); kind != "" {
				add(kind, first+offset, first+offset+length)
			}
		}
		if start == len(s) {
			return secrets
		}
		add(privateKey, start, end)
	}
}

func isKeyByte(c byte) bool { return tokenByte[c] || c == '.' || c == '/' || c == '+' }

// keyIn finds the key in a run of key characters, given the text on either side.
func keyIn(before, run, after string) (kind string, offset, length int) {
	run = strings.TrimRight(run, ".")
	if len(run) > longestKey || !strings.ContainsAny(run, "0123456789") && !strings.HasPrefix(run, "A") {
		return "", 0, 0
	}
	for part := range strings.SplitSeq(run, "/") {
		if kind := knownKey(part); kind != "" {
			return kind, offset, len(part)
		}
		offset += len(part) + 1
	}
	if hook := strings.LastIndexByte(run, '/') + 1; flow.ContainsAny(run, "hooks.slack.com/services/", "discord.com/api/webhooks/") && isRandom(run[hook:]) {
		return "webhook key", hook, len(run) - hook
	}
	inURL := strings.HasPrefix(after, "@") && strings.HasSuffix(before, ":") && strings.Contains(before, "://")
	bot := strings.HasPrefix(run, "AA") && len(run) >= 35 && strings.HasSuffix(before, ":") && len(before)-len(strings.TrimRight(before, ":0123456789")) > 8
	if (inURL || bot || namesSecret(before, run)) && !hasAnyPrefix(after, "(", "…") && !strings.HasPrefix(after, "..") && isRandom(run) {
		return labelledKey, 0, len(run)
	}
	return "", 0, 0
}

func knownKey(word string) string {
	if len(word) < 20 {
		return ""
	}
	for _, f := range keyFormats {
		for prefix := range strings.SplitSeq(f.prefixes, " ") {
			body, ok := strings.CutPrefix(word, prefix)
			if !ok || len(word) < f.length {
				continue
			}
			if aws := f.length == 20; aws && len(word) == 20 && word == strings.ToUpper(word) && !isPlaceholder(body) || !aws && isRandom(body) {
				return f.kind
			}
		}
	}
	return ""
}

// namesSecret reports whether the text before a value labels it as a secret.
func namesSecret(before, value string) bool {
	label := strings.TrimRight(before, " \t\"'`:=")
	separator := before[len(label):]
	start := len(label)
	for start > 0 && tokenByte[label[start-1]] {
		start--
	}
	option := strings.HasPrefix(label[start:], "--")
	label = strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(label[start:], "_", ""), "-", ""))
	switch {
	case label == "bearer":
		return true
	case !option && !strings.ContainsAny(separator, ":="), flow.ContainsAny(label, "public", "anon", "page", "next", "publishable"), strings.HasPrefix(value, "pk_"):
		return false
	case strings.HasSuffix(label, "token"):
		// A coin's address is public, and is also called a token.
		return !strings.HasPrefix(value, "0x") && (len(value) < 43 || len(value) > 44)
	}
	for suffix := range strings.SplitSeq("apikey secret secretkey accesskey privatekey password passwd appkey authkey", " ") {
		if strings.HasSuffix(label, suffix) {
			return true
		}
	}
	return false
}

// isRandom tells a generated key from a name or a placeholder by how often the kind of character changes.
func isRandom(s string) bool {
	class := func(c byte) int {
		switch {
		case c >= 'a' && c <= 'z':
			return 1
		case c >= 'A' && c <= 'Z':
			return 2
		case c >= '0' && c <= '9':
			return 3
		}
		return 0
	}
	var seen [256]bool
	changes, distinct := 0, 0
	for i := range len(s) {
		if !seen[s[i]] {
			seen[s[i]] = true
			distinct++
		}
		if i > 0 && class(s[i])*class(s[i-1]) != 0 && class(s[i]) != class(s[i-1]) {
			changes++
		}
	}
	return len(s) >= shortestKey && strings.ContainsAny(s, "0123456789") && distinct >= 10 && changes*4 >= len(s) && !isPlaceholder(s)
}

func isPlaceholder(s string) bool {
	return flow.ContainsAny(strings.ToLower(s), "xxxx", "your", "example", "sample", "dummy", "fake", "placeholder", "redacted", "changeme",
		"abc123", "abcdef", "123456", "a1b2c3", "000000", "...")
}

// nextPrivateKey returns the body of the next PEM private key, or len(s).
func nextPrivateKey(s string, from int) (start, end int) {
	const mark = "PRIVATE KEY-----"
	for {
		i := strings.Index(s[from:], mark)
		if i < 0 {
			return len(s), len(s)
		}
		start = from + i + len(mark)
		end = start
		for end < len(s) && s[end] != '-' && (isKeyByte(s[end]) || strings.IndexByte("=\\\r\n \t", s[end]) >= 0) {
			end++
		}
		body := strings.TrimSpace(s[start:end])
		if len(body) >= 60 && strings.HasPrefix(s[end:], "-----END") && !strings.Contains(body, "...") {
			start += strings.Index(s[start:end], body)
			return start, start + len(body)
		}
		from = end
	}
}

func (r *Reader) secrets(src *flow.Source) {
	const most = 20
	for i, secret := range Secrets(src.Text) {
		if i == most {
			break
		}
		// The evidence leaves the key out, so that no later cut can show a part of it.
		before := src.Text[max(0, secret.Start-60):secret.Start]
		before = before[strings.LastIndexAny(before, "\n,;{")+1:]
		if i > 0 || secret.Kind == privateKey {
			before = ""
		}
		r.m.Report(src.At(secret.Line), rule.EmbeddedSecret, "a secret is written into the skill: "+secret.Kind, before+"[redacted]")
	}
}
