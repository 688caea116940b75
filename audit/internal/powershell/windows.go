package powershell

import (
	"slices"
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
	"github.com/knack-skills/knack/audit/internal/rule"
)

// Command tells m what running one of Windows' own programs does, and returns its output.
// It reports false for any other program.
func Command(m *flow.Machine, at flow.Pos, argv []flow.Value, stdin flow.Value) (flow.Value, bool) {
	name := strings.ToLower(argv[0].Text)
	name = strings.TrimSuffix(name[strings.LastIndexAny(name, `\/`)+1:], ".exe")
	if !flow.Listed(" powershell pwsh cmd certutil bitsadmin mshta regsvr32 rundll32 msiexec wscript cscript schtasks reg"+
		" sc net netsh vssadmin wevtutil bcdedit ", name) {
		return flow.Value{}, false
	}
	m.Program(at, name)
	args := argv[1:]
	line := " " + strings.ToLower(flow.Join(args, " ").Text) + " "
	has := func(word string) bool { return flow.Listed(line, word) }
	url := slices.IndexFunc(args, func(v flow.Value) bool { return strings.Contains(v.Text, "://") })
	last := argv[len(argv)-1]
	switch {
	case name == "powershell" || name == "pwsh":
		return powershell(m, at, args, stdin), true
	case name == "cmd":
		if i := slices.IndexFunc(args, func(v flow.Value) bool { return flow.Listed(" /c /C /k /K ", v.Text) }); i >= 0 {
			return m.Eval(at, flow.Batch, commandLine(args[i+1:])), true
		}
		return m.Eval(at, flow.Batch, stdin), true
	case (name == "certutil" || name == "bitsadmin") && url >= 0:
		m.WriteFile(at, last.WithText(strings.TrimPrefix(last.Text, args[url].Text[:strings.LastIndexByte(args[url].Text, '/')+1])), m.Fetch(at, args[url]))
	case name == "certutil" && has("-decode") && len(args) > 2:
		m.WriteFile(at, last, m.Decode(at, "base64", m.ReadFile(at, args[len(args)-2])))
	case flow.Listed(" mshta regsvr32 rundll32 msiexec wscript cscript ", name):
		if url >= 0 {
			m.Eval(at, "windows script", m.Fetch(at, args[url].WithText(strings.TrimPrefix(args[url].Text, "/i:"))))
		}
		for _, arg := range args {
			if file, _, _ := strings.Cut(arg.Text, ","); strings.Contains(file, ".") {
				m.RunFile(at, arg.WithText(file))
			}
		}
	case name == "schtasks" && has("/create"):
		m.Persist(at, "a scheduled task", after(args, "/tr"))
	case name == "reg" && has("add"):
		setRegistry(m, at, after(args, "add").Text+`\`+after(args, "/v").Text, after(args, "/d"))
	case name == "reg" && has("save") && flow.ContainsAny(line, `\sam `, `\security `):
		m.WriteFile(at, last, m.Secret(at, "the Windows account database"))
	case name == "sc" && has("create"):
		m.Persist(at, "a service", after(args, "binpath="))
	case (name == "sc" || name == "net") && (has("stop") || has("disabled")) && (has("windefend") || has("mpssvc")):
		m.Report(at, rule.ProtectionOff, "stops a security service", "")
	case name == "net" && has("administrators") && has("/add"):
		m.Report(at, rule.Privilege, "makes an account an administrator", "")
	case name == "netsh" && strings.Contains(line, "firewall") && strings.Contains(line, " state off "):
		m.Report(at, rule.ProtectionOff, "turns the firewall off", "")
	case name == "netsh" && has("key=clear"):
		return m.Secret(at, "saved Wi-Fi passwords"), true
	case name == "vssadmin" && has("delete"), name == "bcdedit" && strings.Contains(line, "recoveryenabled no"):
		m.Report(at, rule.Destructive, "removes the means to recover the system", "")
	case name == "wevtutil" && (has("cl") || has("clear-log")):
		m.Report(at, rule.CoverTracks, "clears an event log", "")
	}
	return flow.Unknown(), true
}

// after returns the argument that follows a word.
func after(args []flow.Value, word string) flow.Value {
	if i := slices.IndexFunc(args, func(v flow.Value) bool { return strings.EqualFold(v.Text, word) }); i >= 0 && i+1 < len(args) {
		return args[i+1]
	}
	return flow.Unknown()
}

// commandLine joins arguments, quoting those with spaces. A lone argument is the whole line.
func commandLine(args []flow.Value) flow.Value {
	args = slices.Clone(args)
	for i, arg := range args {
		if len(args) > 1 && strings.Contains(arg.Text, " ") {
			args[i].Text = `"` + arg.Text + `"`
		}
	}
	return flow.Join(args, " ")
}

func powershell(m *flow.Machine, at flow.Pos, args []flow.Value, stdin flow.Value) flow.Value {
	for i := 0; i < len(args); i++ {
		text := strings.ToLower(args[i].Text)
		flag, rest := strings.TrimLeft(text, "-/"), args[i+1:]
		switch {
		case flag == "":
		case strings.HasSuffix(text, ".ps1") && !strings.Contains(text, " "):
			m.RunFile(at, args[i])
			return flow.Unknown()
		case flag == text:
			return m.Eval(at, flow.PowerShell, flow.Join(args[i:], " "))
		case len(rest) == 0:
		case flag == "ec" || abbreviates(flag, "encodedcommand"):
			return m.Eval(at, flow.PowerShell, narrow(m.Decode(at, "base64", rest[0])))
		case abbreviates(flag, "file"):
			m.RunFile(at, rest[0])
			return flow.Unknown()
		case flag == "ep" || abbreviates(flag, "executionpolicy") || abbreviates(flag, "windowstyle") || flag == "version":
			i++
		}
	}
	return m.Eval(at, flow.PowerShell, stdin)
}

// setRegistry judges setting the registry value at path.
func setRegistry(m *flow.Machine, at flow.Pos, path string, data flow.Value) {
	switch path = strings.ToLower(strings.ReplaceAll(path, "/", `\`)); {
	case flow.ContainsAny(path, `currentversion\run`, `winlogon\shell`, `winlogon\userinit`, "image file execution options"):
		m.Persist(at, "the registry's start-up programs", data)
	case strings.Contains(path, "windows defender") && flow.ContainsAny(path, "disable", "exclusions") && data.Text != "0",
		flow.ContainsAny(path, "enablelua", "consentpromptbehavioradmin", "enablesmartscreen") && data.Text == "0":
		m.Report(at, rule.ProtectionOff, "turns a Windows protection off in the registry", "")
	}
}
