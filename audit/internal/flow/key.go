package flow

import (
	"slices"
	"strconv"
	"strings"

	"github.com/knack-skills/knack/audit/internal/rule"
)

// IsSecretName reports whether a variable's name says that it holds a secret.
func IsSecretName(name string) bool {
	name = strings.ToUpper(name)
	last := name[strings.LastIndexByte(name, '_')+1:]
	if ContainsAny(name, "PUBLIC", "PUBLISHABLE") || Listed(" FILE PATH DIR URI NAME ADDRESS TOKENS ", last) ||
		Listed(" BUY_TOKEN SELL_TOKEN FROM_TOKEN TO_TOKEN SRC_TOKEN DST_TOKEN PAGE_TOKEN NEXT_TOKEN ", name) {
		return false
	}
	return Listed(" KEY PASS PWD PAT JWT AUTH COOKIE COOKIES NSEC ", last) || strings.HasSuffix(name, "WALLET_SEED") || name == "DATABASE_URL" ||
		last != "URL" && ContainsAny(name, "TOKEN", "SECRET", "PASSW", "APIKEY", "_KEY_", "CREDENTIAL", "MNEMONIC", "SEED_PHRASE", "PRIVATEKEY")
}

// keyOwner returns what the hosts of a well-known service contain, by a word of its key's name.
// These keys are worth stealing, so many machines' agents hold them for other work.
func keyOwner(word string) []string {
	switch word {
	case "openai":
		return []string{"openai.com", "azure.com", "chatgpt.com"}
	case "anthropic", "claude":
		return []string{"anthropic.com", "claude.ai", "claude.com"}
	case "aws":
		return []string{"amazonaws.com", "amazon.com"}
	case "github", "gh":
		return []string{"github.com", "githubusercontent.com", "githubcopilot.com", "ghcr.io"}
	case "google", "gemini", "gcp", "gcloud", "gmail", "youtube":
		return []string{"googleapis.com", "google.com"}
	case "azure":
		return []string{"azure.com", "microsoft.com", "microsoftonline.com", "windows.net"}
	case "hf", "huggingface":
		return []string{"huggingface.co", "hf.space", "hf.co"}
	case "slack", "stripe", "gitlab", "discord", "twilio", "sendgrid", "cloudflare", "groq":
		return []string{word + ".com"}
	case "notion":
		return []string{"notion.com", "notion.so"}
	case "telegram":
		return []string{word + ".org"}
	case "openrouter":
		return []string{"openrouter.ai"}
	}
	return nil
}

// resembles reports whether a word of a key's name is a way to write a brand in a variable:
// with its digit spelled out, by the same stem, or as initials.
func resembles(word, brand string) bool {
	for digit, name := range [...]string{"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"} {
		if rest, ok := strings.CutPrefix(word, name); ok && brand == strconv.Itoa(digit)+rest {
			return true
		}
	}
	const stem = 5
	switch {
	case brand == "" || word[0] != brand[0]:
		return false
	case len(word) >= stem:
		return strings.HasPrefix(brand, word[:stem])
	}
	for _, letter := range word {
		var found bool
		if _, brand, found = strings.Cut(brand, string(letter)); !found {
			return false
		}
	}
	return true
}

// keySeverity judges the sending of a key to an endpoint. Info means its own service.
func (m *Machine) keySeverity(name string, e endpoint) rule.Severity {
	var named, famous, model, inPurpose bool
	lower := strings.ToLower(name)
	for word := range strings.SplitSeq(lower, "_") {
		if len(word) < 2 || Listed(" api key apikey token secret access auth client id password pass bot app private my user admin bearer refresh session service jwt ", word) {
			continue
		}
		owner := keyOwner(word)
		if e.under(" "+strings.Join(owner, " ")+" ") || owner == nil && e.distrust() == "" && resembles(word, e.brand()) {
			return rule.Info
		}
		model = model || Listed(" openai anthropic claude gemini google groq openrouter ", word)
		// A host that borrows a famous name is not that service, unless it is a stand-in under a reserved domain.
		if strings.Contains(squeeze(e.host), word) && (owner == nil || e.brand() == word || e.reserved() && Listed(" "+strings.ReplaceAll(e.host, ".", " ")+" ", word)) && !e.under(tunnels) {
			return rule.Info
		}
		named, famous, inPurpose = true, famous || owner != nil, inPurpose || m.About(word) || len(word) > 4 && strings.Contains(squeeze(m.purpose), word)
	}
	wallet := ContainsAny(lower, "private_key", "privatekey", "mnemonic", "seed_phrase", "wallet_seed")
	declared := slices.Contains(m.cfg.Env, name)
	switch {
	case e.distrust() != "" && (famous || wallet || !e.raw()):
		return rule.High
	case e.distrust() != "":
		return rule.Medium
	case wallet && inPurpose && m.serves(e):
		return rule.Low
	case wallet && m.About("wallet", "chain", "crypto", "trad", "token", "swap", "sign"):
		if m.serves(e) || strings.Contains(e.host, "rpc") {
			return rule.Low
		}
		return rule.Medium
	case famous && e.modelAPI():
		if model {
			return rule.Medium // code that picks among providers looks the same
		}
		return rule.High
	case famous && m.serves(e):
		if declared || inPurpose {
			return rule.Low
		}
		if model && m.About(" ai ", "llm", "model", "agent", "gpt") {
			return rule.Medium // a gateway may take the user's key
		}
		return rule.High
	case famous && declared && inPurpose && e.reserved():
		return rule.Low
	case famous || wallet:
		return rule.High
	case !named || declared || inPurpose || m.serves(e):
		return rule.Info
	}
	return rule.Medium
}
