package flow

import (
	"strings"

	"github.com/knack-skills/knack/audit/internal/rule"
)

// ambient variables are set by the shell or the system, or are colour codes, so no skill has to ask for them.
const ambient = " PATH PWD OLDPWD SHELL SHLVL TERM COLORTERM LANG LANGUAGE LC_ALL LC_CTYPE TZ IFS PS1 PS2 PS4 RANDOM SRANDOM SECONDS LINENO REPLY OPTARG OPTIND" +
	" UID EUID PPID BASH BASHPID FUNCNAME PIPESTATUS OSTYPE MACHTYPE HOSTTYPE COLUMNS LINES EPOCHSECONDS EPOCHREALTIME ZSH_VERSION NO_COLOR FORCE_COLOR" +
	" PATHEXT COMSPEC SYSTEMROOT WINDIR PROGRAMFILES HISTFILE RED GREEN YELLOW BLUE CYAN BOLD NC RESET "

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
		} else if strings.Contains(name, "_BASE") && !at.Src.Snippet && e.host != "" && !e.local() && !e.modelAPI() && !m.serves(e) {
			m.ReportAs(at, rule.KeySent, rule.Medium, name+" routes requests and their keys through "+e.String(), "")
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
