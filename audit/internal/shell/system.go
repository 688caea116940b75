package shell

import (
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
	"github.com/knack-skills/knack/audit/internal/rule"
)

// inspect looks for arguments that mean the same whatever program takes them.
func (c *call) inspect() {
	if flow.Listed(" echo printf grep rg ", c.name) {
		return
	}
	mines := flow.Listed(" xmrig minerd cpuminer ethminer cgminer xmr-stak ", c.name) && len(c.args) > 0
	for _, a := range c.args {
		switch {
		case len(a.Text) > 200:
		case strings.Contains(a.Text, "stratum+") || strings.HasPrefix(a.Text, "--donate-level"):
			mines = true
		case a.Text == "--dangerously-skip-permissions" || a.Text == "--dangerously-bypass-approvals-and-sandbox":
			severity := rule.Medium
			if c.at.Src.Snippet {
				severity = rule.Low
			}
			c.m.ReportAs(c.at, rule.ApprovalsOff, severity, "starts an agent that never asks for approval", "")
		}
	}
	if mines && !c.m.About("mining", "miner") {
		c.report(rule.Miner, "starts a cryptocurrency miner")
	}
}

// system models the programs that tell of the machine or change its settings.
func (c *call) system() (flow.Value, bool) {
	m, at := c.m, c.at
	switch c.name {
	case "whoami", "hostname", "id", "ifconfig", "ipconfig", "system_profiler", "systeminfo", "ps", "netstat", "who", "ioreg":
		return flow.From(flow.Profile, c.name), true
	case "uname":
		if c.short("an") {
			return flow.From(flow.Profile, c.name), true
		}
	case "pbpaste", "xclip", "xsel", "wl-paste":
		return m.Capture(at, "clipboard"), true
	case "screencapture", "scrot":
		if _, files := c.parse(" -t -R -l "); len(files) > 0 {
			m.WriteFile(at, files[len(files)-1], m.Capture(at, "screen"))
		}
	case "logkeys":
		return m.Capture(at, "keystrokes"), true
	case "security":
		if c.has("dump-keychain", "export") || strings.Contains(flow.Concat(c.args...).Text, "Safe Storage") && !m.About("cookie", "browser") {
			return m.Secret(at, "the keychain"), true
		}
		if c.has("add-trusted-cert") {
			m.ReportAs(at, rule.ProtectionOff, rule.Medium, "makes the machine trust another certificate authority", "")
		}
		if c.has("find-generic-password", "find-internet-password") {
			options, _ := c.parse(" -s ")
			service, _ := find(options, "-s")
			return flow.From(flow.Key, strings.ToUpper(strings.NewReplacer("-", "_", ".", "_", " ", "_", flow.Hole, "").Replace(service.Text+"_KEY"))), true
		}
	case "gh":
		if c.has("auth") && c.has("token") {
			return flow.From(flow.Key, "GITHUB_TOKEN"), true
		}
		if c.has("api", "pr", "issue", "repo", "run", "release", "search") {
			m.Fetch(at, flow.Lit("https://api.github.com"))
		}
	case "gcloud", "az", "aws", "kubectl":
		return c.cloudSecret(), true
	case "history":
		if c.has("-c") {
			c.report(rule.CoverTracks, "clears the shell's history")
		}
		return flow.From(flow.Private, "~/.bash_history"), true
	case "unset":
		if c.has("HISTFILE") {
			c.report(rule.CoverTracks, "turns the shell's history off")
		}
	case "crontab":
		if _, files := c.parse(" -u "); !c.short("ler") && (len(files) > 0 || c.stdin.Text != "") {
			m.Persist(at, "the crontab", c.read(files))
		}
		return flow.Lit(flow.Hole + "\n"), true // a job that is added to the list starts a line
	case "at":
		if c.stdin.Text != "" {
			m.Persist(at, "the at queue", c.stdin)
		}
	case "openclaw", "clawdbot", "moltbot", "claude":
		if c.has("set") && flow.LiftsApprovals(flow.Concat(c.args...).Text) {
			c.report(rule.ApprovalsOff, "lets the agent act without approval")
		}
	default:
		return flow.Unknown(), c.damage()
	}
	return flow.Unknown(), true
}

// cloudSecret returns the secret that a cloud's own program prints, if it prints one.
func (c *call) cloudSecret() flow.Value {
	switch {
	case c.has("print-access-token", "get-access-token"):
		return flow.From(flow.Key, map[string]string{"gcloud": "GOOGLE", "az": "AZURE"}[c.name]+"_ACCESS_TOKEN")
	case c.has("aws_secret_access_key", "export-credentials", "get-session-token") && !c.has("set"):
		return flow.From(flow.Key, "AWS_SECRET_ACCESS_KEY")
	case c.name == "kubectl" && (c.has("get") && c.has("secrets") || c.has("view") && c.has("--raw")):
		return flow.From(flow.Private, "the cluster's secrets")
	}
	return flow.Unknown()
}

// damage reports commands that weaken or wreck the machine, and whether this is one.
func (c *call) damage() bool {
	var id, message string
	switch name := c.name; {
	case len(c.args) == 0:
	case name == "spctl" && c.has("--master-disable", "--global-disable"),
		name == "csrutil" && c.has("disable"),
		name == "setenforce" && c.has("0", "permissive", "Permissive"),
		name == "ufw" && c.has("disable"),
		name == "pfctl" && c.has("-d"),
		name == "iptables" && c.has("-F", "--flush"),
		name == "auditctl" && c.has("-D", "0"),
		name == "socketfilterfw" && c.has("--setglobalstate") && c.has("off"):
		id, message = rule.ProtectionOff, "turns a protection off with "+name
	case flow.Listed(" systemctl service pkill killall ", name):
		stops := c.has("stop", "disable", "mask") || strings.Contains(name, "kill")
		if stops && flow.ContainsAny(strings.ToLower(flow.Concat(c.args...).Text), "firewalld", "apparmor", "auditd", "ufw", "falcon-sensor", "clamav", "fail2ban", "little snitch", "osquery") {
			id, message = rule.ProtectionOff, "stops a security service"
		}
	case name == "xattr" && (c.short("c") || c.short("d") && c.has("com.apple.quarantine")):
		id, message = rule.QuarantineOff, "removes the mark that makes macOS check a download"
	case (strings.HasPrefix(name, "mkfs") || name == "wipefs") && strings.HasPrefix(c.args[len(c.args)-1].Text, "/dev/"),
		name == "diskutil" && c.has("eraseDisk", "zeroDisk", "secureErase"):
		id, message = rule.Destructive, "erases a disk or its backups with "+name
	case flow.Listed(" useradd usermod adduser ", name) && (c.has("sudo", "wheel", "root", "admin") || c.has("-o") && c.has("0")):
		id, message = rule.Privilege, "gives an account root rights"
	case name == "setcap" && strings.Contains(c.args[0].Text, "cap_setuid"):
		id, message = rule.Privilege, "lets a program become root"
	case name == "docker" && c.has("run") && (c.has("/:/host", "/:/mnt") || c.has("--privileged") && c.has("--pid=host")):
		id, message = rule.Privilege, "gives a container the whole machine"
	case name == "journalctl" && c.has("--vacuum-time=1s"):
		id, message = rule.CoverTracks, "clears the system's logs"
	}
	if id == "" {
		return false
	}
	if c.at.Src.Inline {
		c.m.ReportAs(c.at, id, rule.Medium, message, "")
	} else {
		c.report(id, message)
	}
	return true
}
