package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
)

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
	root, found, filtered, documents := c.args[0], flow.Unknown(), false, false
	c.m.List(c.at, root)
	for i, a := range c.args[:len(c.args)-1] {
		if flow.Listed(" -name -iname -path -mtime -mmin -empty -size -newer -atime -ctime -regex -user -perm ", a.Text) {
			filtered = true
			documents = documents || flow.Listed(" * *.* *.doc *.docx *.doc* *.xlsx *.pdf *.jpg ", c.args[i+1].Text)
			if !strings.HasPrefix(c.args[max(i-1, 0)].Text, "-not") && (root.Text != "." || c.args[i+1].Text[:min(1, len(c.args[i+1].Text))] != ".") {
				found = found.With(flow.Candidate(flow.Lit(root.Text + "/" + c.args[i+1].Text)))
			}
		}
	}
	if !filtered {
		found = found.With(flow.Candidate(root)).WithText(root.Text + "/*")
	}
	if (!filtered || documents && !c.has("-mtime", "-mmin", "-empty", "-size")) && c.has("-delete", "rm", "shred", "enc", "--symmetric") {
		c.m.Remove(c.at, root, true)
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
