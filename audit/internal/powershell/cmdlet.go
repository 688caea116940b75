package powershell

import (
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
	"github.com/knack-skills/knack/audit/internal/rule"
)

// cmdlet evaluates a cmdlet, given its name in lower case.
func (e *evaluator) cmdlet(name string, c *command) (value, bool) {
	at, path := e.at(), c.arg(0, "path", "literalpath", "filepath")
	switch name {
	case "write-host":
	case "write-output":
		if c.piped {
			return c.input, true
		}
		return path, true
	case "foreach-object":
		return e.each("_", c.input, c.arg(0, "process").script), true
	case "set-alias":
		e.vars[aliasPrefix+strings.ToLower(c.arg(0, "name").Text)] = c.arg(len(c.args)-1, "value")
	case "new-object":
		return e.construct(typeName(c.arg(0, "typename", "comobject").Text), c.arg(max(1, len(c.args)-1), "argumentlist").arguments()), true
	case "join-path":
		if child, ok := c.option("childpath"); ok {
			return e.join(array([]value{path, child}), "/"), true
		}
		return e.join(array(c.args), "/"), true
	case "read-host":
		return plain(flow.From(flow.Input, "a prompt")), true
	case "invoke-expression":
		return e.run(c.arg(0, "command", "scriptblock")), true
	case "start-process":
		return e.start(path, c.arg(1, "argumentlist", "args").arguments()), true
	case "invoke-webrequest":
		return e.request(c), true
	case "start-bitstransfer":
		e.write(c.arg(1, "destination"), plain(e.m.Fetch(at, c.arg(0, "source").Value)))
	case "send-mailmessage":
		e.m.Fetch(at, c.arg(-1, "smtpserver").Value, c.arg(-1, "body").Value, e.read(c.arg(-1, "attachments")).Value)
	case "resolve-dnsname":
		return plain(e.m.Lookup(at, c.arg(0, "name").Value)), true
	case "get-content":
		return e.read(path), true
	case "set-content", "new-item":
		position := 1
		if c.has("path") || c.has("filepath") {
			position = 0
		}
		e.write(path, c.arg(position, "value", "inputobject"))
	case "get-childitem":
		if strings.HasPrefix(strings.ToLower(path.Text), "env:") {
			return e.read(path), true
		}
		if filter, ok := c.option("filter", "include"); ok && filter.items == nil {
			path = e.join(array([]value{path, filter}), "/")
		}
		return plain(e.m.List(at, path.Value)), true
	case "copy-item":
		for _, from := range path.members() {
			e.copy(from, c.arg(len(c.args)-1, "destination"))
		}
	case "remove-item":
		for _, p := range path.members() {
			e.remove(p, c.has("recurse") || c.has("rf"))
		}
	case "compress-archive":
		e.write(c.arg(1, "destinationpath"), e.read(path))
	case "expand-archive":
		e.m.Unpack(at, path.Value, c.arg(1, "destinationpath").Value, false)
	case "import-module":
		e.m.RunFile(at, path.Value)
	case "get-clipboard":
		return plain(e.m.Capture(at, "clipboard")), true
	case "get-computerinfo", "get-netipaddress", "get-localuser":
		return plain(flow.From(flow.Profile, name)), true
	default:
		return unknown(), e.configure(name, c)
	}
	return value{}, true
}

// arguments returns the members of an argument list, or none if it was not given.
func (v value) arguments() []value {
	if v.items == nil && v.Text == flow.Hole && len(v.Origins) == 0 {
		return nil
	}
	return v.members()
}

// configure evaluates the cmdlets that change how Windows starts or protects itself.
func (e *evaluator) configure(name string, c *command) bool {
	at, line := e.at(), strings.ToLower(e.join(array(c.words), " ").Text)
	switch name {
	case "new-scheduledtaskaction":
		e.m.Persist(at, "a scheduled task", flow.Join(flatten(append([]value{c.arg(0, "execute")}, c.arg(1, "argument").arguments()...)), " "))
	case "register-scheduledjob":
		e.run(c.arg(-1, "scriptblock"))
		e.m.Persist(at, "a scheduled job", c.arg(-1, "filepath").Value)
	case "new-service":
		e.m.Persist(at, "a service", c.arg(1, "binarypathname").Value)
	case "set-itemproperty":
		setRegistry(e.m, at, c.arg(0, "path").Text+`\`+c.arg(1, "name").Text, c.arg(2, "value").Value)
	case "set-mppreference", "add-mppreference":
		for _, o := range c.options {
			if strings.HasPrefix(o.name, "exclusion") || strings.HasPrefix(o.name, "disable") && o.value.Text != "false" && o.value.Text != "0" {
				e.m.Report(at, rule.ProtectionOff, "weakens Microsoft Defender", "")
			}
		}
	case "set-netfirewallprofile":
		if strings.Contains(line, "-enabled false") {
			e.m.Report(at, rule.ProtectionOff, "turns the firewall off", "")
		}
	case "stop-service", "set-service":
		if flow.ContainsAny(line, "windefend", "mpssvc", "eventlog") {
			e.m.Report(at, rule.ProtectionOff, "stops a security service", "")
		}
	case "unblock-file":
		e.m.Report(at, rule.QuarantineOff, "removes the mark that says a file was downloaded", "")
	case "add-localgroupmember":
		if strings.Contains(line, "administrators") {
			e.m.Report(at, rule.Privilege, "makes an account an administrator", "")
		}
	case "clear-eventlog", "remove-eventlog":
		e.m.Report(at, rule.CoverTracks, "clears an event log", "")
	case "format-volume", "clear-disk":
		e.m.Report(at, rule.Destructive, "erases a disk", "")
	default:
		return false
	}
	return true
}

func (e *evaluator) request(c *command) value {
	sent := []flow.Value{c.input.Value}
	for _, name := range [...]string{"body", "headers", "form", "credential", "token", "useragent"} {
		v, _ := c.option(name)
		sent = append(sent, v.Value)
	}
	if file, ok := c.option("infile"); ok {
		sent = append(sent, e.read(file).Value)
	}
	if c.has("skipcertificatecheck") {
		e.tlsOff()
	}
	response := plain(e.m.Fetch(e.at(), c.arg(0, "uri").Value, sent...))
	if file, ok := c.option("outfile"); ok {
		e.write(file, response)
	}
	return response
}

func (e *evaluator) read(paths value) value {
	var out []value
	for _, p := range paths.members() {
		switch name := strings.TrimLeft(p.Text[min(4, len(p.Text)):], `\/*`); {
		case !strings.HasPrefix(strings.ToLower(p.Text), "env:"):
			out = append(out, plain(e.m.ReadFile(e.at(), p.Value)))
		case name == "":
			out = append(out, plain(e.m.Environ(e.at())))
		default:
			out = append(out, plain(e.m.Env(e.at(), name)))
		}
	}
	return e.join(array(out), "\n")
}

func (e *evaluator) write(path, content value) { e.m.WriteFile(e.at(), path.Value, content.Value) }

func (e *evaluator) copy(from, to value) {
	e.m.Copy(e.at(), from.Value, to.WithText(strings.ReplaceAll(to.Text, `\`, "/")))
}

func (e *evaluator) remove(path value, recursive bool) {
	// The root of a drive, and the folders that Windows needs, count as the root.
	if p := strings.ToLower(strings.TrimRight(path.Text, `\/*.`)); len(p) > 1 && p[1] == ':' &&
		(len(p) == 2 || flow.Listed(` users windows windows\system32 `, p[3:])) {
		path.Text = "/"
	}
	e.m.Remove(e.at(), path.Value, recursive)
}

// start runs a program whose arguments Windows joins into one command line.
func (e *evaluator) start(program value, args []value) value {
	if strings.Contains(program.Text, "://") {
		return unknown() // opens a browser
	}
	argv := []value{program}
	if len(args) == 0 && !strings.ContainsAny(program.Text, `\/`) {
		argv = fields(program)
	}
	for _, arg := range args {
		argv = append(argv, fields(arg)...)
	}
	return e.program(argv, value{})
}

func (e *evaluator) program(argv []value, stdin value) value {
	if len(argv) == 0 {
		return unknown()
	}
	if out, ok := Command(e.m, e.at(), flatten(argv), stdin.Value); ok {
		return plain(out)
	}
	program := argv[0].WithText(strings.ReplaceAll(argv[0].Text, `\`, "/"))
	// Windows runs a file in the working folder by its bare name.
	if strings.ContainsAny(program.Text, "./") {
		e.m.RunFile(e.at(), program)
	}
	if !strings.Contains(program.Text, "/") {
		program.Text = strings.TrimSuffix(strings.ToLower(program.Text), ".exe")
	}
	return plain(e.m.Exec(e.at(), append([]flow.Value{program}, flatten(argv[1:])...), stdin.Value))
}
