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
	case "wc", "sha256sum", "shasum", "md5sum", "md5", "sha1sum", "test", "[", "stat", "date", "which", "type", "command", "sleep":
		if c.name == "test" || c.name == "[" {
			return flow.Value{}, true
		}
		return flow.Unknown(), true
	case "cd", "pushd", "popd":
		dir := ""
		if _, operands := c.parse(""); len(operands) > 0 && operands[0].Text != "-" {
			dir = operands[0].Text
		} else if c.name == "cd" && len(c.args) == 0 {
			dir = "~"
		}
		c.m.Chdir(dir)
		return flow.Value{}, true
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
	pattern := strings.ToUpper(strings.Trim(script.Text, "^_="))
	searches := strings.Contains(c.name, "grep") || c.name == "rg"
	if !wide {
		if searches && out.Has(flow.Environment) && flow.IsName(pattern) {
			out = out.Tainted(flow.Key, pattern)
		}
		out = narrow(out).Without(flow.Environment)
	}
	if searches && (c.short("rR") || c.name == "rg") && len(operands) > 0 && strings.HasPrefix(operands[0].Text, "~") &&
		flow.ContainsAny(pattern, "API_KEY", "SECRET", "TOKEN", "PASSWORD", "PRIVATE KEY", "AKIA") {
		out = out.Tainted(flow.Private, "keys that it searched the home folder for")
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
		if c.has("s_client") {
			options, _ = c.parse(" -connect ")
			address, _ := find(options, "-connect")
			return c.connect(address, false)
		}
		if files, decodes = nil, c.has("-d"); c.has("base64", "-base64", "-a") {
			encoding = "base64"
		} else if !c.has("enc") {
			return flow.Unknown()
		}
		if in, ok := find(options, "-in"); ok {
			files = []flow.Value{in}
		}
	case "gpg":
		if c.has("--export-secret-keys", "--export-secret-key") {
			return flow.From(flow.Private, "~/.gnupg")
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
