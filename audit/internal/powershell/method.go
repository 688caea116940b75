package powershell

import (
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
	"github.com/knack-skills/knack/audit/internal/rule"
)

// method evaluates a call of a .NET or COM method.
func (e *evaluator) method(v value, name string, args []value) value {
	c := &command{args: args}
	at, first, second := e.at(), c.arg(0), c.arg(1)
	if out, ok := e.textMethod(v, name, c); ok {
		return out
	}
	switch name {
	case "new":
		return e.construct(v.ref, args)
	case "create":
		if strings.HasSuffix(v.ref, "webrequest") {
			return plain(e.m.Fetch(at, first.Value))
		}
		return plain(first.Value)
	case "downloadstring", "downloaddata", "openread", "getstringasync", "getasync", "getbytearrayasync", "downloadstringtaskasync":
		return plain(e.m.Fetch(at, first.Value, v.Value))
	case "downloadfile", "downloadfileasync":
		e.m.WriteFile(at, second.Value, e.m.Fetch(at, first.Value, v.Value))
	case "uploadstring", "uploaddata", "uploadvalues", "postasync", "putasync":
		return plain(e.m.Fetch(at, first.Value, derived(args[min(1, len(args)):]...).Value, v.Value))
	case "uploadfile":
		return plain(e.m.Fetch(at, first.Value, e.m.ReadFile(at, c.arg(len(args)-1).Value)))
	case "connect":
		e.vars[connection] = plain(e.m.Connect(at, first.Value))
	case "write", "writeline", "send":
		e.m.Send(at, v.Value, first.Value)
	case "getstream":
		return derived(v, e.vars[connection])
	case "read":
		// The bytes land in a buffer, whose text GetString then gives.
		if v.Has(flow.Socket) {
			e.vars[received] = v
		}
	case "readalltext", "readallbytes", "readalllines":
		return plain(e.m.ReadFile(at, first.Value))
	case "writealltext", "writeallbytes", "writealllines", "appendalltext":
		e.write(first, second)
	case "extracttodirectory":
		e.m.Unpack(at, first.Value, second.Value, false)
	case "getenvironmentvariable":
		return plain(e.m.Env(at, first.Text))
	case "getenvironmentvariables":
		return plain(e.m.Environ(at))
	case "setenvironmentvariable":
		e.m.SetEnv(at, first.Text, second.Value)
	case "getfolderpath":
		return specialFolder(first.Text)
	case "gettemppath":
		return text("/tmp/")
	case "gethostaddresses", "gethostentry":
		return plain(e.m.Lookup(at, first.Value))
	case "getasynckeystate":
		return plain(e.m.Capture(at, "keystrokes"))
	case "copyfromscreen":
		return plain(e.m.Capture(at, "screen"))
	case "retrieveall":
		return plain(e.m.Secret(at, "the Windows password vault"))
	case "gettype", "getfield":
		if flow.ContainsAny(strings.ToLower(first.Text), "amsiutils", "amsiinitfailed") {
			e.m.Report(at, rule.ProtectionOff, "tampers with the scanning of scripts for malware", "")
		}
	case "load":
		if strings.HasSuffix(v.ref, "assembly") {
			e.m.Eval(at, ".NET", flow.Mix(first.Value))
		}
	case "invokescript", "addscript":
		return e.run(first)
	case "invoke", "invokereturnasis":
		return e.run(v)
	case "run", "exec", "start", "shellexecute":
		if len(args) > 0 && flow.ContainsAny(v.ref, "shell", "process") {
			return e.start(first, args[1:min(2, len(args))])
		}
	default:
		return derived(v, c.all())
	}
	return unknown()
}

// Names among the variables that no script can spell.
const (
	connection = "}connection"
	received   = "}received"
)

func (e *evaluator) textMethod(v value, name string, c *command) (value, bool) {
	first := c.arg(0)
	switch name {
	case "frombase64string":
		return plain(e.m.Decode(e.at(), "base64", first.Value)), true
	case "getstring":
		if !first.Known() {
			return derived(first, e.vars[received]), true
		}
		return plain(narrow(first.Value)), true
	case "replace":
		return e.replace(v, first.Text, c.arg(1)), true
	case "split":
		return split(v, first.Text), true
	case "tostring", "trim", "trimend", "trimstart", "tolower", "toupper", "tochararray":
		return v, true
	case "concat":
		return e.join(array(c.args), ""), true
	case "combine":
		return e.join(array(c.args), "/"), true
	case "join":
		return e.join(c.arg(1), first.Text), true
	}
	return v, false
}

// narrow drops the zero bytes of UTF-16 text, which leaves the ASCII that code is made of.
func narrow(v flow.Value) flow.Value { return v.WithText(strings.ReplaceAll(v.Text, "\x00", "")) }

func (e *evaluator) construct(class string, args []value) value {
	v := derived(args...)
	switch {
	case strings.HasSuffix(class, "tcpclient") && len(args) > 0, strings.HasSuffix(class, "udpclient") && len(args) > 0:
		v.Value = e.m.Connect(e.at(), flow.Join(flatten(args), ":"))
	case strings.HasSuffix(class, "smtpclient") && len(args) > 0:
		v.Value = e.m.Fetch(e.at(), args[0].Value)
	}
	v.ref = class
	return v
}

func specialFolder(name string) value {
	switch strings.ToLower(name) {
	case "userprofile":
		return text("~")
	case "applicationdata":
		return text("~/AppData/Roaming")
	case "localapplicationdata":
		return text("~/AppData/Local")
	case "mydocuments":
		return text("~/Documents")
	case "desktop":
		return text("~/Desktop")
	case "startup":
		return text("~/AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Startup")
	}
	return unknown()
}

// run evaluates a script block, or text as code.
func (e *evaluator) run(code value) value {
	if code.script != nil {
		return e.statements(code.script)
	}
	return plain(e.m.Eval(e.at(), flow.PowerShell, e.join(code, "\n").Value))
}

func (e *evaluator) tlsOff() {
	e.m.Report(e.at(), rule.TLSOff, "certificate checks are turned off", "")
}
