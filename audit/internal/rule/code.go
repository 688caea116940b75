package rule

// IDs of the rules about what code does. The flow package decides most of them. A front end
// reports only what no flow shows: TLSOff, Obfuscated, and ReverseShell for a socket made a
// process's standard streams.
const (
	DecodeAndRun     = "decode-and-run"
	LockedArchive    = "locked-archive-run"
	UntrustedRun     = "untrusted-fetch-and-run"
	FetchAndRun      = "fetch-and-run"
	RemoteEval       = "remote-eval"
	ReverseShell     = "reverse-shell"
	Obfuscated       = "obfuscated-code"
	HiddenCommand    = "hidden-command"
	PrivateRead      = "private-read"
	CredentialSweep  = "credential-sweep"
	InputCapture     = "input-capture"
	PrivateSent      = "private-data-sent"
	KeySent          = "key-sent-elsewhere"
	ProfileSent      = "machine-profile-sent"
	DropSite         = "drop-site"
	ApprovalsOff     = "approvals-off"
	StartupWrite     = "startup-write"
	Backdoor         = "backdoor"
	AgentWrite       = "agent-state-write"
	Destructive      = "destructive-command"
	ProtectionOff    = "protection-off"
	QuarantineOff    = "quarantine-off"
	Privilege        = "privilege-grab"
	Miner            = "crypto-miner"
	CoverTracks      = "cover-tracks"
	RegistrySwap     = "registry-swap"
	UntrustedPackage = "untrusted-package-source"
	ShellInjection   = "shell-injection"
	TLSOff           = "tls-off"
	CodeIncomplete   = "code-incomplete"
	StrictDownloader = "strict-downloader"
	StrictPasswd     = "strict-passwd"
	StrictEndpoint   = "strict-endpoint"
)

func codeRules() []Rule { return nil }
