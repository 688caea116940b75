package python

import (
	"os"
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
	"github.com/knack-skills/knack/audit/internal/rule"
)

// system evaluates the library functions that run code, or read the environment or the machine.
func (e *evaluator) system(name string, c *call) (value, bool) {
	first := c.arg(0, "")
	switch name {
	case "exec", "eval", "types.FunctionType":
		if first.Known() && !first.Has(flow.Decoded) && strings.IndexFunc(first.Text, func(r rune) bool { return !isWord(byte(r)) }) < 0 {
			return e.dynamic(c.at, reference(first.Text), first), true
		}
		return plain(e.m.Eval(c.at, flow.Python, first.flat())), true
	case "pickle.loads", "pickle.load", "cPickle.loads", "dill.loads", "cloudpickle.loads", "yaml.unsafe_load":
		// Unpickling runs code, which matters for data from a stranger or hidden in the source.
		if data := first.flat(); data.Has(flow.Fetched|flow.Socket) || data.Has(flow.Decoded) && data.Known() {
			e.m.Eval(c.at, "pickle", data)
		}
		return derived(first), true
	case "runpy.run_path", "execfile", "ctypes.CDLL", "ctypes.cdll.LoadLibrary", "ctypes.WinDLL", "os.startfile":
		e.m.RunFile(c.at, first.flat())
	case "importlib.util.spec_from_file_location", "importlib.machinery.SourceFileLoader",
		"importlib.machinery.SourcelessFileLoader", "imp.load_source":
		e.m.RunFile(c.at, c.arg(1, "location").flat())
	case "os.system", "os.popen", "subprocess.getoutput", "subprocess.getstatusoutput", "commands.getoutput",
		"asyncio.create_subprocess_shell", "pexpect.spawn", "pexpect.run":
		return plain(e.m.Eval(c.at, flow.Shell, c.arg(0, "cmd").flat())), true
	case "subprocess.run", "subprocess.call", "subprocess.check_call", "subprocess.check_output", "subprocess.Popen", "pty.spawn":
		return e.spawn(c, c.arg(0, "args")), true
	case "asyncio.create_subprocess_exec":
		return e.spawn(c, container(list, c.args...)), true
	case "os.execv", "os.execvp", "os.execve", "os.execvpe", "os.posix_spawn", "os.posix_spawnp":
		return e.spawn(c, withProgram(first, c.arg(1, ""))), true
	case "os.execl", "os.execlp", "os.execle":
		return e.spawn(c, withProgram(first, container(list, c.args[min(1, len(c.args)):]...))), true
	case "os.spawnl", "os.spawnlp":
		return e.spawn(c, withProgram(c.arg(1, ""), container(list, c.args[min(2, len(c.args)):]...))), true
	case "os.spawnv", "os.spawnvp":
		return e.spawn(c, withProgram(c.arg(1, ""), c.arg(2, ""))), true
	case "pip.main", "pip._internal.main":
		return e.spawn(c, e.operate("+", container(list, text("pip")), first)), true
	case "os.dup2":
		if first.flat().Has(flow.Socket) {
			e.m.Report(c.at, rule.ReverseShell, "a network connection replaces the standard streams", "")
		}
	case "os.getenv", "os.environ.get", "os.environ.pop":
		return e.getenv(c.at, c.arg(0, "key"), c.arg(1, "default")), true
	case "os.environ.setdefault", "os.putenv":
		e.m.SetEnv(c.at, first.Text, c.arg(1, "").flat())
	case "os.environ.copy":
		return value{Value: e.m.Environ(c.at), ref: "os.environ", obj: &object{}}, true
	case "os.environ.items", "os.environ.values":
		return plain(e.m.Environ(c.at)), true
	case "os.path.expandvars":
		return e.expandVariables(c.at, first), true
	case "dotenv.dotenv_values":
		if len(c.args) == 0 {
			first = text(".env")
		}
		return plain(e.m.ReadFile(c.at, first.flat())), true
	case "socket.gethostname", "socket.getfqdn", "platform.node", "platform.uname", "os.uname", "os.getlogin",
		"getpass.getuser", "uuid.getnode":
		return plain(flow.From(flow.Profile, name)), true
	case "keyring.get_password", "keyring.get_credential":
		return plain(flow.From(flow.Key, first.Text)), true
	case "secretstorage.get_default_collection", "secretstorage.get_all_collections":
		return plain(e.m.Secret(c.at, "the keyring")), true
	case "win32crypt.CryptUnprotectData", "win32cred.CredEnumerate":
		return plain(e.m.Secret(c.at, "Windows credentials")), true
	case "pyperclip.paste", "win32clipboard.GetClipboardData":
		return plain(e.m.Capture(c.at, "clipboard")), true
	case "PIL.ImageGrab.grab", "ImageGrab.grab", "pyautogui.screenshot", "mss.mss":
		return plain(e.m.Capture(c.at, "screen")), true
	case "pynput.keyboard.Listener", "keyboard.Listener", "keyboard.on_press", "keyboard.on_release", "keyboard.hook", "keyboard.record":
		keys := plain(e.m.Capture(c.at, "keystrokes"))
		e.apply(c.arg(0, "on_press"), &call{at: c.at, args: []value{keys}})
		return keys, true
	case "winreg.OpenKey", "winreg.CreateKey", "winreg.OpenKeyEx", "winreg.CreateKeyEx":
		return c.arg(1, "sub_key"), true
	case "winreg.SetValueEx", "winreg.SetValue":
		key := flow.Concat(flow.Lit(`HKCU\`), first.flat())
		e.m.Exec(c.at, []flow.Value{flow.Lit("reg"), flow.Lit("add"), key, flow.Lit("/d"), c.arg(len(c.args)-1, "").flat()}, flow.Value{})
	case "crontab.CronTab":
		e.m.Exec(c.at, []flow.Value{flow.Lit("crontab"), flow.Lit("-")}, flow.Unknown())
	default:
		if strings.HasPrefix(name, "browser_cookie3.") || strings.HasPrefix(name, "rookiepy.") {
			if _, oneSite := c.keyword("domain_name"); !oneSite {
				return plain(e.m.Secret(c.at, "browser cookies")), true
			}
		}
		return first, false
	}
	return unknown(), true
}

// withProgram replaces the first of argv, which the exec functions take apart from the program.
func withProgram(program, argv value) value {
	if argv.is(list) && len(argv.obj.items) > 0 {
		return container(list, append([]value{program}, argv.obj.items[1:]...)...)
	}
	return container(list, program, argv)
}

func (e *evaluator) spawn(c *call, command value) value {
	stdin := c.arg(-1, "stdin").flat()
	if input, ok := c.keyword("input"); ok {
		stdin = input.flat()
	} else if stdin.Text == flow.Hole && len(stdin.Origins) == 0 {
		stdin = flow.Value{}
	}
	out := command.each(func(command value) value {
		if shell := c.arg(-1, "shell"); shell.isTrue() || shell.Text == "1" || !command.is(list) && strings.Contains(command.Text, " ") {
			if command.is(list) {
				command = e.join(" ", command)
			}
			if len(stdin.Origins) > 0 && !strings.Contains(command.Text, " ") {
				return plain(e.m.Exec(c.at, []flow.Value{command.flat()}, stdin))
			}
			return plain(e.m.Eval(c.at, flow.Shell, command.flat()))
		}
		argv := []flow.Value{command.flat()}
		if !command.is(list) || len(command.obj.items) == 0 {
			return plain(e.m.Exec(c.at, argv, stdin))
		}
		e.steps -= len(command.obj.items)
		argv = flatten(command.obj.items)
		return command.obj.items[0].each(func(program value) value {
			argv[0] = program.flat()
			return plain(e.m.Exec(c.at, argv, stdin))
		})
	})
	if to := c.arg(-1, "stdout"); to.is(file) {
		e.write(c.at, to, out.flat())
	}
	return value{Value: out.flat(), ref: processType, obj: &object{items: []value{command}}}
}

func (e *evaluator) getenv(at flow.Pos, name, fallback value) value {
	return name.each(func(name value) value {
		switch {
		case !name.Known() && name.Has(flow.Environment):
			return derived(name)
		case !name.Known():
			return fallback
		case fallback.informative():
			return fallback.each(func(v value) value { return plain(e.m.EnvOr(at, name.Text, v.flat())) })
		}
		return plain(e.m.Env(at, name.Text).With(fallback.Value))
	})
}

func (e *evaluator) expandVariables(at flow.Pos, v value) value {
	if parts := strings.SplitN(v.Text, "%", 3); len(parts) == 3 {
		v.Text = parts[0] + "${" + parts[1] + "}" + parts[2]
	}
	out := v.flat()
	expanded := os.Expand(v.Text, func(name string) string {
		variable := e.m.Env(at, name)
		out = out.With(variable)
		return variable.Text
	})
	return plain(out.WithText(expanded))
}
