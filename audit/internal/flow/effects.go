package flow

// Env reads an environment variable. HOME and USERPROFILE give "~".
func (m *Machine) Env(at Pos, name string) Value { return From(Variable, name) }

// EnvOr reads an environment variable that has a default, whose text it takes.
func (m *Machine) EnvOr(at Pos, name string, fallback Value) Value { return fallback }

// SetEnv sets an environment variable for the code and its children.
func (m *Machine) SetEnv(at Pos, name string, v Value) {}

// Environ reads the whole environment.
func (m *Machine) Environ(at Pos) Value { return From(Environment, "") }

// ReadFile reads a file. Write the home folder as "~", and the script's own folder as ".".
func (m *Machine) ReadFile(at Pos, path Value) Value { return Unknown() }

// List lists or walks a folder, or expands a glob, and returns the path of an entry.
func (m *Machine) List(at Pos, path Value) Value { return Unknown() }

// WriteFile writes or appends to a file.
func (m *Machine) WriteFile(at Pos, path, content Value) {}

// Copy copies, moves or links a file or folder.
func (m *Machine) Copy(at Pos, from, to Value) {}

// Unpack extracts an archive into dir; locked says that a password was given.
func (m *Machine) Unpack(at Pos, archive, dir Value, locked bool) {}

// Chmod sets a file's mode, given as for chmod(1): "755", "u+s".
func (m *Machine) Chmod(at Pos, path Value, mode string) {}

// Remove deletes a file or folder.
func (m *Machine) Remove(at Pos, path Value, recursive bool) {}

// Fetch makes a request and returns the response. Sent are its body, headers and the like.
// The URL may be a bare host.
func (m *Machine) Fetch(at Pos, url Value, sent ...Value) Value { return From(Fetched, url.Text) }

// Connect opens a raw connection to "host" or "host:port". The result stands for both the
// socket and what is read from it: running it, or giving it to a shell as stdin, is a reverse shell.
func (m *Machine) Connect(at Pos, address Value) Value { return From(Socket, address.Text) }

// Send writes to a connection, that is, to any value that derives from Connect or Fetch.
func (m *Machine) Send(at Pos, conn Value, sent ...Value) {}

// Lookup resolves a name in the DNS, which sends the name to its domain's owner.
func (m *Machine) Lookup(at Pos, name Value) {}

// Capture reads "keystrokes", the "clipboard" or the "screen".
func (m *Machine) Capture(at Pos, what string) Value { return From(Captured, what) }

// Secret reads a store of secrets that is not a file, such as "the keychain", wholesale.
func (m *Machine) Secret(at Pos, store string) Value { return From(Private, store) }

// Decode decodes v. Known text is really decoded for "base64", "base32", "base85", "hex", "url",
// "rot13", "reverse", "gzip", "zlib" and "bzip2"; any other encoding gives unknown text.
// For text that a front end decoded itself, such as character codes, use v.Tainted(Decoded, how).
func (m *Machine) Decode(at Pos, encoding string, v Value) Value {
	return Mix(v).Tainted(Decoded, encoding)
}

// Eval runs code, and returns its output. Use it with Shell for a command line given as
// one string. What is known of the text is analysed in turn.
func (m *Machine) Eval(at Pos, lang Lang, code Value) Value { return Unknown() }

// Exec runs a program with no shell between, and returns its output.
func (m *Machine) Exec(at Pos, argv []Value, stdin Value) Value { return Unknown() }

// RunFile runs, sources or imports the file at path.
func (m *Machine) RunFile(at Pos, path Value) {}
