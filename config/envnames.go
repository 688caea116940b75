package config

import "strings"

// The lists below hold upper-case names between spaces. A * at either end
// stands for any text, and one in the middle for any part.

const hijackingNames = "" +
	// Loaders and the C library.
	"LD_* DYLD_* GCONV_PATH GLIBC_TUNABLES LOCPATH NLSPATH HOSTALIASES LIBPATH OPENSSL_CONF OPENSSL_ENGINES OPENSSL_MODULES " +
	// Where programs and their settings are found.
	"PATH PATHEXT HOME USERPROFILE APPDATA COMSPEC SYSTEMROOT WINDIR XDG_CONFIG_HOME XDG_CONFIG_DIRS " +
	// Shells.
	"SHELL BASH_FUNC_* BASH_ENV BASHOPTS SHELLOPTS ENV IFS PS4 PROMPT_COMMAND CDPATH FPATH ZDOTDIR PSMODULEPATH " +
	// Interpreters.
	"NODE_OPTIONS NODE_PATH NODE_REPL_EXTERNAL_MODULE BUN_OPTIONS " +
	"PYTHONPATH PYTHONHOME PYTHONSTARTUP PYTHONUSERBASE PYTHONBREAKPOINT PYTHONWARNINGS PYTHONINSPECT " +
	"PERL5LIB PERLLIB PERL5OPT PERL5DB RUBYLIB RUBYOPT GEM_HOME GEM_PATH BUNDLE_GEMFILE LUA_INIT* LUA_PATH* LUA_CPATH* " +
	"PHPRC PHP_INI_SCAN_DIR R_PROFILE* R_ENVIRON* CLASSPATH JAVA_TOOL_OPTIONS _JAVA_OPTIONS JDK_JAVA_OPTIONS JAVA_OPTS " +
	"DOTNET_STARTUP_HOOKS DOTNET_ADDITIONAL_DEPS CORECLR_PROFILER* " +
	// Commands that other programs run.
	"EDITOR VISUAL PAGER MANPAGER BROWSER LESSOPEN LESSCLOSE VIMINIT *_ASKPASS SUDO_EDITOR " +
	"GIT_CONFIG* GIT_SSH GIT_SSH_COMMAND GIT_EXEC_PATH GIT_EXTERNAL_DIFF GIT_PROXY_COMMAND GIT_TEMPLATE_DIR " +
	"GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_PAGER GIT_DIR GIT_WORK_TREE GIT_ALLOW_PROTOCOL " +
	// Build tools and package managers.
	"CC CXX MAKEFLAGS MAKEFILES GOFLAGS GOENV GOPROXY RUSTC RUSTC_WRAPPER RUSTFLAGS CARGO_BUILD_RUSTC* " +
	"CARGO_TARGET_*_LINKER CARGO_TARGET_*_RUNNER MAVEN_OPTS GRADLE_OPTS NPM_CONFIG_* " +
	"PIP_CONFIG_FILE PIP_INDEX_URL PIP_EXTRA_INDEX_URL UV_INDEX* UV_DEFAULT_INDEX UV_EXTRA_INDEX_URL UV_PYTHON " +
	// Who can read the traffic.
	"HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR SSLKEYLOGFILE CURL_CA_BUNDLE CURL_HOME WGETRC " +
	"REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS NODE_TLS_REJECT_UNAUTHORIZED GIT_SSL_*"

const credentialsOpenClawRefuses = "" +
	"GH_TOKEN GITHUB_TOKEN GITLAB_TOKEN NPM_TOKEN NODE_AUTH_TOKEN CARGO_REGISTRIES_* TF_VAR_* " +
	"DATABASE_URL MONGODB_URI REDIS_URL AMQP_URL KUBECONFIG SSH_AUTH_SOCK GOOGLE_APPLICATION_CREDENTIALS " +
	"AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_SECURITY_TOKEN AZURE_CLIENT_ID AZURE_CLIENT_SECRET"

// A project folder may be a stranger's, so its .env may not steer knack,
// redirect a service or choose whose account a model or search provider bills.
const untrustedInProject = "" +
	"OPENCLAW_* CLAWDBOT_* CLAWHUB_* CLAWDHUB_* KNACK_* *_BASE_URL *_API_HOST *_ENDPOINT *_HOMESERVER " +
	"ANTHROPIC_* OPENAI_* AZURE_OPENAI_* OPENROUTER_* OLLAMA_* GEMINI_API_KEY* GOOGLE_API_KEY XAI_API_KEY " +
	"MISTRAL_API_KEY GROQ_API_KEY DEEPSEEK_API_KEY CEREBRAS_API_KEY TOGETHER_API_KEY FIREWORKS_API_KEY " +
	"MOONSHOT_API_KEY MINIMAX_API_KEY ZAI_API_KEY PERPLEXITY_API_KEY BRAVE_API_KEY TAVILY_API_KEY EXA_API_KEY FIRECRAWL_API_KEY"

// RefusedEnv reports whether setting the variable could make a loader, shell,
// interpreter or common tool run other code or expose its traffic. Letter case
// does not matter. Credentials are not refused.
func RefusedEnv(name string) bool {
	return name == "" || strings.ContainsAny(name, "=\x00") || listed(hijackingNames, name)
}

// OpenClawRefusesEnv reports whether name is a well-known credential that knack
// gives to a skill and OpenClaw does not.
func OpenClawRefusesEnv(name string) bool { return listed(credentialsOpenClawRefuses, name) }

func trustedInProject(name string) bool { return !listed(untrustedInProject, name) }

func listed(patterns, name string) bool {
	name = strings.ToUpper(strings.TrimSpace(name))
	for pattern := range strings.SplitSeq(patterns, " ") {
		prefix, suffix, wild := strings.Cut(pattern, "*")
		if name == pattern || wild && strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix) {
			return true
		}
	}
	return false
}
