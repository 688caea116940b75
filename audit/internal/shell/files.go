package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
)

// text models the programs that print or transform text.
func (c *call) text() (flow.Value, bool) {
	switch c.name {
	case "echo":
		args := c.args
		for len(args) > 0 && flow.Listed(" -n -e -ne -en -E ", args[0].Text) {
			args = args[1:]
		}
		out := flow.Join(args, " ")
		if len(args) < len(c.args) && c.short("e") {
			out = unescape(out)
		}
		if !c.has("-n", "-ne", "-en") {
			out.Text += "\n"
		}
		return out, true
	case "printf":
		return printf(c.args), true
	case "cat", "head", "tail", "less", "more", "strings", "sort", "uniq", "od", "hexdump", "fold", "tac":
		_, files := c.parse(" -c -k -w ")
		files = slices.DeleteFunc(files, func(f flow.Value) bool { return strings.Trim(f.Text, "+0123456789") == "" })
		if c.name == "cat" {
			return c.read(files), true
		}
		return flow.Mix(c.read(files)), true
	case "grep", "egrep", "rg", "jq", "yq", "awk", "sed", "cut":
		return c.filter(), true
	case "tr":
		if c.has("A-Za-z", "a-zA-Z", "N-ZA-Mn-za-m", "a-z") && flow.ContainsAny(flow.Concat(c.args...).Text, "n-za-m") {
			return c.m.Decode(c.at, "rot13", c.stdin), true
		}
		if len(c.args) == 2 && c.args[0].Text == "-d" {
			drop := unescape(c.args[1]).Text
			return c.stdin.WithText(strings.Join(strings.FieldsFunc(c.stdin.Text, func(r rune) bool { return strings.ContainsRune(drop, r) }), "")), true
		}
		return flow.Mix(c.stdin), true
	case "rev":
		return c.m.Decode(c.at, "reverse", c.stdin.WithText(strings.TrimSpace(c.stdin.Text))), true
	case "base64", "base32", "xxd", "openssl", "gzip", "gunzip", "zcat", "bzip2", "bunzip2", "xz", "gpg", "uudecode":
		return c.codec(), true
	case "wc", "sha256sum", "shasum", "md5sum", "md5", "sha1sum", "test", "[", "stat", "date", "which", "type", "command", "sleep", "cd":
		if c.name == "cd" || c.name == "test" || c.name == "[" {
			return flow.Value{}, true
		}
		return flow.Unknown(), true
	case "dirname", "basename", "realpath", "readlink":
		_, operands := c.parse("")
		switch {
		case len(operands) == 0:
			return flow.Unknown(), true
		case c.name == "basename":
			return flow.Lit(path.Base(operands[0].Text)), true
		case c.name == "dirname" && strings.Contains(operands[0].Text, "/"):
			return flow.Lit(path.Dir(operands[0].Text)), true
		}
		return operands[0], true
	case "mktemp":
		return flow.Lit("/tmp/tmp." + flow.Hole), true
	case "env", "printenv", "set":
		if _, names := c.parse(""); len(names) > 0 && c.name == "printenv" {
			return c.m.Env(c.at, names[0].Text), true
		} else if c.name != "set" || len(c.args) == 0 {
			return c.m.Environ(c.at), true
		}
		return flow.Value{}, true
	}
	return flow.Value{}, false
}

// filter models the programs that pick parts out of text.
func (c *call) filter() flow.Value {
	valued := " -e -f -A -B -C -m -F -v --include --exclude -g "
	switch c.name {
	case "grep", "egrep", "rg":
		valued = " -e -A -B -C -m --include --exclude -g "
	case "jq", "yq":
		valued = " --arg --argjson --rawfile --slurpfile "
	case "cut":
		valued = " -d -f -c "
	}
	options, operands := c.parse(valued)
	var given flow.Value
	script, ok := find(options, "-e")
	if c.name == "jq" { // --arg takes a name and then a value
		for i := 0; i+2 < len(c.args); i++ {
			if flow.Listed(valued, c.args[i].Text) && len(operands) > 0 {
				value := c.args[i+2]
				if j := slices.IndexFunc(operands, func(v flow.Value) bool { return v.Text == value.Text }); j >= 0 {
					operands = slices.Delete(operands, j, j+1)
				}
				if strings.HasSuffix(c.args[i].Text, "file") {
					value = readFile(c.m, c.at, value)
				}
				given = given.With(value)
			}
		}
	}
	inPlace := c.name == "sed" && c.short("i")
	if inPlace && len(operands) > 0 && operands[0].Text == "" {
		operands = operands[1:]
	}
	if !ok && c.name != "cut" && len(operands) > 0 {
		script, operands = operands[0], operands[1:]
	}
	if inPlace {
		for _, file := range operands {
			c.m.WriteFile(c.at, file, flow.Concat(flow.Lit("# "), script))
		}
		return flow.Value{}
	}
	out := flow.Mix(c.read(operands))
	wide := flow.Listed(" . .* = ^ ", script.Text) || script.Text == "" || c.name == "sed" && !c.short("n") || c.has("-v") ||
		strings.Contains(c.name, "grep") && (strings.Contains(script.Text, "|") || flow.Listed(" key token secret password api ", strings.ToLower(strings.Trim(script.Text, "_"))))
	if !wide {
		out = narrow(out).Without(flow.Environment)
	}
	if c.name == "jq" && strings.Contains(script.Text, "=") {
		out.Text = "# " + script.Text + flow.Hole // the settings that it changes
	}
	return out.With(given)
}

// narrow stands for one field picked from a settings file, which is how a skill finds its own key.
func narrow(v flow.Value) flow.Value {
	v.Origins = slices.DeleteFunc(slices.Clone(v.Origins), func(o flow.Origin) bool { return o.Kind == flow.Private && flow.IsSettings(o.Name) })
	return v
}

// codec models the programs that encode, compress and encrypt, and undo those.
func (c *call) codec() flow.Value {
	options, files := c.parse(" -w -in -out -o --output -k -K -iv -pass -passin -r --passphrase ")
	encoding, decodes := c.name, c.short("dD") || c.has("--decode", "--decrypt", "--decompress")
	switch c.name {
	case "xxd":
		_, files = c.parse(" -c -l ")
		encoding, decodes = "hex", c.short("r")
	case "openssl":
		if files, decodes = nil, c.has("-d"); c.has("base64", "-base64", "-a") {
			encoding = "base64"
		} else if !c.has("enc") {
			return flow.Unknown()
		}
		if in, ok := find(options, "-in"); ok {
			files = []flow.Value{in}
		}
	case "gunzip", "zcat":
		encoding, decodes = "gzip", true
	case "bunzip2", "uudecode":
		encoding, decodes = "bzip2", true
	}
	out := c.read(files)
	if decodes && (!flow.Listed(" gzip bzip2 xz ", encoding) || !out.Has(flow.Fetched)) {
		out = c.m.Decode(c.at, encoding, out)
	} else {
		out = flow.Mix(out)
	}
	if file, ok := find(options, "-out", "-o", "--output"); ok {
		c.m.WriteFile(c.at, file, out)
	}
	return out
}

// files models the programs that move, pack and delete files.
func (c *call) files() (flow.Value, bool) {
	m, at := c.m, c.at
	switch c.name {
	case "cp", "mv", "ln", "install", "ditto":
		if _, paths := c.parse(" -m -o -g "); len(paths) > 1 {
			for _, from := range paths[:len(paths)-1] {
				m.Copy(at, from, paths[len(paths)-1])
			}
		}
	case "rm", "shred", "rmdir", "unlink", "srm":
		_, paths := c.parse("")
		for _, p := range paths {
			m.Remove(at, p, c.short("rR") || c.has("--recursive"))
		}
	case "tee":
		_, paths := c.parse("")
		for _, p := range paths {
			m.WriteFile(at, p, c.stdin)
		}
		return c.stdin, true
	case "mkdir", "touch":
		_, paths := c.parse(" -m -t -d ")
		for _, p := range paths {
			m.Create(at, p)
		}
	case "chmod":
		if _, operands := c.parse(""); len(operands) > 1 {
			for _, p := range operands[1:] {
				m.Chmod(at, p, operands[0].Text)
			}
		}
	case "dd":
		content := c.stdin
		for _, a := range c.args {
			if file, ok := strings.CutPrefix(a.Text, "if="); ok {
				content = m.ReadFile(at, a.WithText(file))
			} else if file, ok := strings.CutPrefix(a.Text, "of="); ok {
				m.WriteFile(at, a.WithText(file), content)
			}
		}
		return content, true
	case "ls":
		_, paths := c.parse("")
		out := flow.Unknown()
		for _, p := range paths {
			out = out.With(m.List(at, p))
		}
		return out, true
	case "find":
		return c.find(), true
	case "sqlite3":
		_, operands := c.parse(" -separator -cmd ")
		return flow.Mix(c.read(operands[:min(len(operands), 1)])), true
	case "tar", "zip", "unzip", "7z", "7za", "unrar":
		return c.archive(), true
	case "open", "start":
		if _, paths := c.parse(" -a "); len(paths) > 0 && flow.Listed(" .app .pkg .dmg .exe .command .msi ", path.Ext(paths[0].Text)) {
			m.RunFile(at, paths[0])
		}
	default:
		return flow.Value{}, false
	}
	return flow.Value{}, true
}

func (c *call) find() flow.Value {
	if len(c.args) == 0 {
		return flow.Unknown()
	}
	root, found, filtered := c.args[0], flow.Unknown(), false
	c.m.List(c.at, root)
	for i, a := range c.args[:len(c.args)-1] {
		if flow.Listed(" -name -iname -path -mtime -mmin -empty -size -newer ", a.Text) {
			filtered = true
			if !strings.HasPrefix(c.args[max(i-1, 0)].Text, "-not") && (root.Text != "." || c.args[i+1].Text[:min(1, len(c.args[i+1].Text))] != ".") {
				found = found.With(flow.Candidate(flow.Lit(root.Text + "/" + c.args[i+1].Text)))
			}
		}
	}
	if !filtered {
		found = found.With(flow.Candidate(root))
		if c.has("-delete", "rm", "shred") {
			c.m.Remove(c.at, root, true)
		}
	}
	if i := slices.IndexFunc(c.args, func(a flow.Value) bool { return a.Text == "-exec" }); i >= 0 {
		argv := slices.Clone(c.args[i+1:])
		if end := slices.IndexFunc(argv, func(a flow.Value) bool { return a.Text == ";" || a.Text == "+" || a.Text == "-exec" }); end >= 0 {
			argv = argv[:end]
		}
		for j, a := range argv {
			if strings.Contains(a.Text, "{}") {
				argv[j] = found.WithText(strings.ReplaceAll(a.Text, "{}", flow.Hole)).With(a)
			}
		}
		return Command(c.m, c.at, argv, flow.Value{})
	}
	return found
}

func (c *call) archive() flow.Value {
	if len(c.args) == 0 {
		return flow.Unknown()
	}
	valued := " -P -d -x -p -o --password "
	if c.name == "tar" {
		valued = " -f -C --file --directory --exclude -T "
		if !strings.HasPrefix(c.args[0].Text, "-") {
			c.args = append([]flow.Value{flow.Lit("-" + c.args[0].Text)}, c.args[1:]...)
		}
	} else if c.name != "7z" && c.name != "7za" && c.name != "unrar" {
		valued = " -P -d -x --password "
	}
	options, operands := c.parse(valued)
	packs := c.name == "zip" || c.name == "tar" && (c.short("c") || c.has("--create"))
	file, _ := find(options, "-f", "--file")
	if c.name != "tar" && c.name != "zip" && c.name != "unzip" && len(operands) > 0 {
		packs, operands = operands[0].Text == "a", operands[1:]
	}
	if c.name != "tar" && len(operands) > 0 {
		file, operands = operands[0], operands[1:]
	}
	dir, moved := find(options, "-C", "--directory", "-d", "-o")
	if !packs {
		if file.Text == "" || file.Text == "-" {
			file = flow.Mix(c.stdin)
		}
		_, locked := find(options, "-P", "-p", "--password")
		c.m.Unpack(c.at, file, dir, locked)
		return flow.Mix(file)
	}
	if moved {
		for i, p := range operands {
			operands[i] = flow.Concat(dir, flow.Lit("/"), p)
		}
	}
	content := flow.Mix(c.read(operands))
	if list, ok := find(options, "-T"); ok && list.Text == "-" || c.has("-@") {
		content = content.With(c.m.ReadFile(c.at, c.stdin))
	}
	if file.Text != "" && file.Text != "-" {
		c.m.WriteFile(c.at, file, content)
		return flow.Value{}
	}
	return content
}
