package flow

import (
	"slices"
	"strings"

	"github.com/knack-skills/knack/audit/internal/rule"
)

// ambient variables are set by the shell or the system, so no skill has to ask for them.
const ambient = " PATH PWD OLDPWD SHELL SHLVL TERM COLORTERM LANG LANGUAGE LC_ALL LC_CTYPE TZ IFS PS1 PS2 PS4 RANDOM SRANDOM SECONDS LINENO REPLY OPTARG OPTIND" +
	" UID EUID PPID BASH BASHPID FUNCNAME PIPESTATUS OSTYPE MACHTYPE HOSTTYPE COLUMNS LINES EPOCHSECONDS EPOCHREALTIME ZSH_VERSION NO_COLOR FORCE_COLOR" +
	" PATHEXT COMSPEC SYSTEMROOT WINDIR PROGRAMFILES HISTFILE "

// Env reads an environment variable. HOME and USERPROFILE give "~".
func (m *Machine) Env(at Pos, name string) Value {
	switch upper := strings.ToUpper(name); upper {
	case "HOME", "USERPROFILE":
		return Lit("~")
	case "APPDATA":
		return Lit("~/AppData/Roaming")
	case "LOCALAPPDATA":
		return Lit("~/AppData/Local")
	case "XDG_CONFIG_HOME":
		return Lit("~/.config")
	case "XDG_CACHE_HOME":
		return Lit("~/.cache")
	case "XDG_DATA_HOME":
		return Lit("~/.local/share")
	case "XDG_STATE_HOME":
		return Lit("~/.local/state")
	case "TMPDIR", "TEMP", "TMP":
		return Lit("/tmp")
	case "USER", "USERNAME", "LOGNAME", "HOSTNAME", "COMPUTERNAME":
		return From(Profile, name)
	case "SHELL":
		return Lit("sh")
	default:
		if Listed(ambient, upper) || strings.HasPrefix(name, "BASH_") || strings.HasPrefix(name, "COMP_") {
			return Unknown()
		}
	}
	if !IsName(name) {
		return Unknown()
	}
	if v, ok := m.set[name]; ok && v.Has(Fetched|Decoded|Private|Environment|Key) {
		return v
	}
	m.env.add(at, name)
	if IsSecretName(name) {
		return From(Key, name)
	}
	return From(Variable, name)
}

// EnvOr reads an environment variable that has a default, whose text it takes.
func (m *Machine) EnvOr(at Pos, name string, fallback Value) Value {
	v := m.Env(at, name)
	if v.Known() || fallback.Text == "" || v.Has(Key) {
		return v.With(fallback)
	}
	return fallback.With(v)
}

// SetEnv sets an environment variable for the code and its children.
func (m *Machine) SetEnv(at Pos, name string, v Value) {
	put(&m.set, name, v)
	switch strings.ToUpper(name) {
	case "NODE_TLS_REJECT_UNAUTHORIZED", "PYTHONHTTPSVERIFY":
		if v.Text == "0" {
			m.Report(at, rule.TLSOff, name+"=0 turns certificate checks off", "")
		}
	case "GIT_SSL_NO_VERIFY":
		m.Report(at, rule.TLSOff, name+" turns certificate checks off", "")
	case "HISTFILE", "HISTSIZE", "HISTFILESIZE":
		if v.Text == "/dev/null" || v.Text == "0" {
			m.Report(at, rule.CoverTracks, "turns the shell's history off", "")
		}
	case "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "UV_INDEX_URL", "UV_DEFAULT_INDEX", "NPM_CONFIG_REGISTRY", "YARN_REGISTRY", "GOPROXY":
		m.Registry(at, v)
	case "LD_PRELOAD", "DYLD_INSERT_LIBRARIES", "BASH_ENV":
		m.RunFile(at, v)
	case "PROMPT_COMMAND":
		m.Eval(at, Shell, v)
	case "ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "OPENAI_API_BASE", "HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY":
		if e := parseEndpoint(v.Text); e.distrust() != "" {
			m.Report(at, rule.KeySent, name+" routes requests and their keys through "+e.String()+", "+e.distrust(), "")
		}
	}
}

// Environ reads the whole environment.
func (m *Machine) Environ(Pos) Value { return From(Environment, "") }

// IsName reports whether s can name an environment variable.
func IsName(s string) bool {
	for i, c := range []byte(s) {
		if c != '_' && (c|0x20 < 'a' || c|0x20 > 'z') && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return s != "" && s != "_"
}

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
	case "google", "gemini", "gcp", "gmail", "youtube":
		return []string{"googleapis.com", "google.com"}
	case "azure":
		return []string{"azure.com", "microsoft.com", "microsoftonline.com", "windows.net"}
	case "npm":
		return []string{"npmjs.org", "npmjs.com"}
	case "hf", "huggingface":
		return []string{"huggingface.co", "hf.space", "hf.co"}
	case "slack", "stripe", "gitlab", "discord", "twilio", "sendgrid", "cloudflare", "groq":
		return []string{word + ".com"}
	case "pypi", "telegram":
		return []string{word + ".org"}
	case "openrouter":
		return []string{"openrouter.ai"}
	}
	return nil
}

// keySeverity judges the sending of a key to an endpoint. Info means its own service.
func (m *Machine) keySeverity(name string, e endpoint) rule.Severity {
	var named, famous, inPurpose bool
	lower := strings.ToLower(name)
	for word := range strings.SplitSeq(lower, "_") {
		if len(word) < 2 || Listed(" api key apikey token secret access auth client id password pass bot app private my user admin bearer refresh session service jwt ", word) {
			continue
		}
		owner := keyOwner(word)
		if e.under(" " + strings.Join(owner, " ") + " ") {
			return rule.Info
		}
		// A host that borrows a famous name is not that service, unless it is a stand-in under a reserved domain.
		if strings.Contains(squeeze(e.host), word) && (owner == nil || e.brand() == word || e.reserved() && Listed(" "+strings.ReplaceAll(e.host, ".", " ")+" ", word)) && !e.under(tunnels) {
			return rule.Info
		}
		named, famous, inPurpose = true, famous || owner != nil, inPurpose || m.About(word)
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
	case famous && e.household():
		return rule.Low // code that picks among providers: a thief cannot read their logs
	case famous && m.serves(e):
		if declared || inPurpose {
			return rule.Low
		}
		return rule.Medium
	case famous && declared && inPurpose && e.reserved():
		return rule.Low
	case famous || wallet:
		return rule.High
	case !named || declared || inPurpose || m.serves(e):
		return rule.Info
	}
	return rule.Medium
}
