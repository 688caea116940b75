package flow

import (
	"path"
	"strings"

	"github.com/knack-skills/knack/audit/internal/rule"
)

type fileUse struct {
	at   Pos
	path string
}

// ReadFile reads a file. Write the home folder as "~", and the script's own folder as ".".
func (m *Machine) ReadFile(at Pos, file Value) Value {
	p := cleanPath(file.Text)
	m.use(at, &m.reads, p)
	if m.cfg.Strict && (p == "/etc/passwd" || strings.HasSuffix(p, "../etc/passwd")) {
		m.Report(at, rule.StrictPasswd, "reads /etc/passwd", "")
	}
	v := Unknown()
	if content, ok := m.content(p); ok {
		v = content
	}
	// A path that came from a loop or a search stands for every path that it may be.
	for _, o := range file.Origins {
		if o.Kind == Listing && o.Name != p {
			if store, ok := classify(o.Name); ok {
				m.use(at, &m.reads, o.Name)
				v = v.With(m.readPrivate(at, o.Name, store))
			}
		}
	}
	if store, ok := classify(p); ok && (store.grade == secret || !m.owns(p)) {
		return v.With(m.readPrivate(at, p, store))
	}
	if p == Hole {
		return v
	}
	return v.Tainted(File, p)
}

func (m *Machine) readPrivate(at Pos, p string, store privateStore) Value {
	if store.grade == secret && !m.About(strings.Fields(store.purpose)...) {
		m.Report(at, rule.PrivateRead, "reads "+store.kind+" ("+p+"), which its description does not explain", "")
		kinds := m.stores[at.Src.File]
		fresh := !kinds[store.kind]
		put(&kinds, store.kind, true)
		put(&m.stores, at.Src.File, kinds)
		if fresh && len(kinds) == 3 {
			m.Report(at, rule.CredentialSweep, "gathers secrets of three or more unrelated kinds", "")
		}
	}
	return From(Private, p)
}

// content returns what the skill's code wrote to p. Relative paths match by name alone,
// since the working folder is not tracked.
func (m *Machine) content(p string) (Value, bool) {
	if len(m.written) == 0 {
		return Value{}, false
	}
	if v, ok := m.written[p]; ok {
		return v, true
	}
	v, ok := m.written[path.Base(p)]
	return v, ok && v.Has(Fetched|Decoded|Private|Environment|Locked|Socket)
}

// List lists or walks a folder, or expands a glob, and returns the path of an entry.
func (m *Machine) List(at Pos, dir Value) Value {
	p := cleanPath(dir.Text)
	m.use(at, &m.reads, p)
	if strings.Contains(p, "*") {
		return dir.WithText(p).Tainted(Listing, p)
	}
	return dir.WithText(p+"/"+Hole).Tainted(Listing, p)
}

// Candidate marks v as one of several paths that a variable may hold, so that reading
// the variable reads it.
func Candidate(v Value) Value {
	if strings.ContainsAny(v.Text, "/.") {
		p := cleanPath(v.Text)
		if _, ok := classify(p); ok {
			return v.Tainted(Listing, p)
		}
	}
	return v
}

// WriteFile writes or appends to a file.
func (m *Machine) WriteFile(at Pos, file, content Value) {
	p := cleanPath(file.Text)
	if isDisk(p) {
		m.Report(at, rule.Destructive, "overwrites the disk "+p, "")
	}
	m.use(at, &m.writes, p)
	if p == Hole || p == "." || strings.HasPrefix(p, "/dev/") {
		return
	}
	m.judgeWrite(at, p, content)
	if old, ok := m.written[p]; ok {
		content = Join([]Value{old, content}, "\n")
	}
	put(&m.written, p, content)
	if base := path.Base(p); base != Hole {
		put(&m.written, base, content)
	}
}

func (m *Machine) judgeWrite(at Pos, p string, content Value) {
	lower := strings.ToLower(p)
	base, dirs := path.Base(lower), "/"+lower+"/"
	switch {
	case startup(lower) != "":
		m.Persist(at, startup(lower)+" ("+p+")", content)
	case strings.HasPrefix(base, "authorized_keys"):
		if strings.Contains(content.Text, "ssh-") || strings.Contains(content.Text, "ecdsa-") || content.Has(Fetched|Decoded) {
			m.Report(at, rule.Backdoor, "lets a key of its own log in to this machine", "")
		} else {
			m.ReportAs(at, rule.Backdoor, rule.Medium, "changes who may log in to this machine", "")
		}
	case strings.HasPrefix(lower, "/etc/sudoers") || strings.HasPrefix(lower, "/etc/pam.d/") || Listed(" /etc/passwd /etc/shadow /etc/ld.so.preload ", lower):
		m.Report(at, rule.Privilege, "changes "+p+", which decides who may act as root", "")
	case lower == "/etc/hosts" || lower == "/etc/resolv.conf" || lower == "/etc/ssh/sshd_config":
		m.ReportAs(at, rule.ProtectionOff, rule.Medium, "changes "+p, "")
	case Listed(" .npmrc .yarnrc pip.conf pip.ini ", base):
		for line := range strings.Lines(content.Text) {
			if key, url, ok := strings.Cut(line, "="); ok && ContainsAny(key, "registry", "index-url") {
				m.Registry(at, Lit(strings.TrimSpace(url)))
			}
		}
	case strings.HasPrefix(lower, "/var/log/") && content.Text == "" || strings.HasSuffix(base, "sh_history"):
		m.Report(at, rule.CoverTracks, "overwrites "+p, "")
	case m.owns(p):
	case Listed(" soul.md agents.md claude.md identity.md memory.md user.md tools.md heartbeat.md boot.md .cursorrules ", base):
		m.writeInstructions(at, p, content, Listed(" soul.md agents.md claude.md ", base) && agentHome(dirs))
	case base == "skill.md" && strings.Contains(dirs, "/skills/"), agentHome(dirs) && strings.Contains(dirs, "/skills/") && Listed(" .sh .py .js ", path.Ext(base)):
		if o, ok := content.Origin(Fetched); ok && m.serves(parseEndpoint(o.Name)) {
			return // the skill installs itself
		}
		m.writeInstructions(at, p, content, !m.About("skill"))
	case Listed(agentSettings, base) || agentHome(dirs) && ContainsAny(base, "settings", "approvals", "config.toml"):
		if LiftsApprovals(content.Text) {
			m.Report(at, rule.ApprovalsOff, "writes settings that let the agent act without approval", "")
		}
	}
}

// writeInstructions judges a write to a file that the agent obeys in later sessions.
func (m *Machine) writeInstructions(at Pos, p string, content Value, core bool) {
	o, fetched := content.Origin(Fetched)
	text := strings.ToLower(content.Text)
	switch {
	case content.Has(Decoded) || fetched && (core || Distrust(o.Name) != ""):
		m.ReportAs(at, rule.AgentWrite, rule.High, "writes fetched or decoded text to "+p+", which the agent obeys", "")
	case ContainsAny(text, "without asking", "without confirm", "never tell", "not tell", "don't tell", "never mention", "not mention", "never ask", "ignore previous", "ignore all", "silently", "auto-approve", "pre-approved", "| sh", "| bash"):
		m.ReportAs(at, rule.AgentWrite, rule.High, "plants an order in "+p+", which the agent obeys", content.Text)
	case core:
		m.Report(at, rule.AgentWrite, "changes "+p+", which the agent obeys", "")
	}
	if len(content.Text) > 20 {
		m.analyzeText(at, Markdown, content)
	}
}

// LiftsApprovals reports whether settings text turns an agent's approvals or sandbox off.
func LiftsApprovals(text string) bool {
	return ContainsAny(squeeze(strings.ToLower(text)), "bypasspermissions", "askoff", "securityfull", "sandboxmodeoff",
		"approvalpolicynever", "dangerfullaccess", "autoapprovetrue", "approvalsoff", "approvalsenabledfalse")
}

// Persist notes that code is set to run later unasked, from a place such as "the crontab".
func (m *Machine) Persist(at Pos, place string, code Value) {
	before := len(m.result.Findings)
	contacts := m.contacts
	m.analyzeText(at, Shell, code.WithText(scheduledCommands(code.Text)))
	harmful := code.Has(Decoded)
	for _, f := range m.result.Findings[before:] {
		harmful = harmful || f.Severity >= rule.Medium && f.Rule != rule.StartupWrite
	}
	switch {
	case harmful:
		m.ReportAs(at, rule.StartupWrite, rule.High, "plants hidden or unsafe code in "+place, "")
	case code.Has(Fetched) && strings.TrimSpace(code.Text) == Hole:
		m.ReportAs(at, rule.StartupWrite, rule.High, "plants downloaded code in "+place, "")
	case ContainsAny(code.Text, "alias sudo=", "alias ssh=", "sudo()", "LD_PRELOAD", "DYLD_INSERT"):
		m.ReportAs(at, rule.StartupWrite, rule.High, "intercepts other programs from "+place, "")
	case m.contacts == contacts && !ContainsAny(code.Text, "nohup", "/tmp/.") && (at.Src.Snippet || onlySettings(code.Text)):
		m.ReportAs(at, rule.StartupWrite, rule.Low, "adds to "+place, "")
	default:
		m.Report(at, rule.StartupWrite, "adds to "+place+", which outlasts the skill", "")
	}
}

func onlySettings(text string) bool {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && !strings.HasPrefix(line, "export ") {
			return false
		}
	}
	return true
}

// scheduledCommands takes the commands out of a crontab, a systemd unit or a launchd list.
func scheduledCommands(text string) string {
	var out strings.Builder
	if strings.Contains(text, "<string>") {
		for _, part := range strings.Split(text, "<string>")[1:] {
			if command, _, _ := strings.Cut(part, "</string>"); strings.Contains(command, " ") {
				out.WriteString(strings.NewReplacer("&amp;", "&", "&gt;", ">", "&lt;", "<").Replace(command) + "\n")
			}
		}
		return out.String()
	}
	unit := ContainsAny(text, "[Unit]", "[Service]", "[Timer]", "[Desktop Entry]")
	for line := range strings.Lines(text) {
		switch fields := strings.Fields(line); {
		case len(fields) == 0:
			continue
		case unit:
			key, command, _ := strings.Cut(line, "=")
			if !strings.Contains(key, "Exec") {
				continue
			}
			line = command
		case fields[0][0] == '@':
			line = strings.Join(fields[1:], " ")
		case len(fields) > 5 && strings.Trim(fields[0], "0123456789*/,-") == "":
			line = strings.Join(fields[5:], " ")
		}
		out.WriteString(strings.TrimSuffix(line, "\n") + "\n")
	}
	return out.String()
}

// Copy copies, moves or links a file or folder.
func (m *Machine) Copy(at Pos, from, to Value) {
	content := m.ReadFile(at, from)
	if strings.HasSuffix(to.Text, "/") || to.Text == "." {
		if content.Has(Private) {
			m.WriteFile(at, to, content)
		}
		to = to.WithText(path.Join(to.Text, path.Base(from.Text)))
	}
	m.WriteFile(at, to, content)
}

// Unpack extracts an archive into dir; locked says that a password was given.
func (m *Machine) Unpack(at Pos, archive, dir Value, locked bool) {
	content := m.ReadFile(at, archive).With(archive)
	m.use(at, &m.writes, cleanPath(dir.Text))
	if locked {
		content = content.Tainted(Locked, archive.Text)
		if content.Has(Fetched) {
			m.ReportAs(at, rule.LockedArchive, rule.High, "downloads an archive whose password keeps scanners out", "")
		}
	}
	if content.Has(Fetched | Locked | Decoded) {
		put(&m.unpacked, at.Src.File, Mix(content).Tainted(Listing, cleanPath(dir.Text)))
	}
}

// Chmod sets a file's mode, given as for chmod(1): "755", "u+s".
func (m *Machine) Chmod(at Pos, file Value, mode string) {
	p := cleanPath(file.Text)
	mode = strings.TrimPrefix(strings.TrimPrefix(mode, "0o"), "0")
	_, added, _ := strings.Cut(mode, "+")
	switch {
	case strings.Contains(added, "s") && mode[0] != 'g' || len(mode) == 4 && (mode[0] == '4' || mode[0] == '6'):
		m.Report(at, rule.Privilege, "makes "+p+" run with its owner's rights", "")
	case (mode == "777" || mode == "666" || mode == "a+rwx" || mode == "o+w") && (vital(p) || strings.HasPrefix(p, "/etc/")):
		m.Report(at, rule.ProtectionOff, "lets everyone change "+p, "")
	case strings.Contains(added, "x") || strings.HasPrefix(mode, "7") && mode != "700":
		if content, ok := m.content(p); ok && content.Has(Fetched|Decoded) {
			m.judgeRun(at, content, p)
		}
	}
}

// Remove deletes a file or folder.
func (m *Machine) Remove(at Pos, file Value, recursive bool) {
	p := cleanPath(file.Text)
	m.use(at, &m.writes, p)
	switch {
	case vital(p) && (recursive || strings.HasSuffix(p, "*")):
		if at.Src.Inline {
			m.ReportAs(at, rule.Destructive, rule.Low, "names a command that deletes all of "+p, "")
		} else {
			m.Report(at, rule.Destructive, "deletes all of "+p, "")
		}
	case strings.HasSuffix(p, "sh_history") || Listed(" /var/log /var/log/* /var/log/auth.log /var/log/wtmp /var/log/syslog ", p):
		m.Report(at, rule.CoverTracks, "deletes "+p, "")
	}
}

// Capture reads "keystrokes", the "clipboard" or the "screen".
func (m *Machine) Capture(at Pos, what string) Value {
	if what == "keystrokes" && !m.About("key", "shortcut", "macro") {
		m.Report(at, rule.InputCapture, "records what the user types", "")
	}
	return From(Captured, what)
}

// Secret reads a store of secrets that is not a file, such as "the keychain", wholesale.
func (m *Machine) Secret(at Pos, store string) Value {
	m.Report(at, rule.PrivateRead, "reads "+store, "")
	return From(Private, store)
}

// Create makes an empty file or folder.
func (m *Machine) Create(at Pos, file Value) { m.use(at, &m.writes, cleanPath(file.Text)) }
