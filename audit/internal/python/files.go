package python

import (
	"strconv"
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
)

// files evaluates the library functions that touch the file system.
func (e *evaluator) files(name string, c *call) (value, bool) {
	first, second := c.arg(0, "path").flat(), c.arg(1, "dst").flat()
	switch name {
	case "open", "io.open", "codecs.open", "gzip.open", "aiofiles.open", "os.fdopen":
		return e.open(c.at, c.arg(0, "file").flat(), c.arg(1, "mode")), true
	case "json.dump", "yaml.dump", "yaml.safe_dump":
		content := outline(c.arg(0, "obj"))
		if to := c.arg(1, "fp"); to.is(file) {
			e.write(c.at, to, content)
		} else if to.obj != nil {
			to.obj.hold(plain(content))
		}
		return plain(content), true
	case "os.open":
		return plain(first), true
	case "tempfile.NamedTemporaryFile":
		return e.open(c.at, temporary(c), text("w")), true
	case "sqlite3.connect", "pandas.read_csv", "pandas.read_json", "pandas.read_excel":
		if isURL(first.Text) {
			return plain(e.m.Fetch(c.at, first)), true
		} else if first.Text != ":memory:" {
			uri, _, _ := strings.Cut(strings.TrimPrefix(first.Text, "file:"), "?")
			return derived(plain(e.m.ReadFile(c.at, first.WithText(uri)))), true
		}
	case "os.listdir", "os.scandir", "glob.glob", "glob.iglob":
		return typed(e.m.List(c.at, first), pathType), true
	case "os.walk":
		entry := e.m.List(c.at, first)
		names := plain(flow.Mix(entry))
		return container(list, container(list, typed(first.With(entry), pathType), names, names)), true
	case "os.remove", "os.unlink", "os.rmdir":
		e.remove(c.at, first, false)
	case "shutil.rmtree":
		e.remove(c.at, first, true)
	case "shutil.copy", "shutil.copy2", "shutil.copyfile", "shutil.copytree", "shutil.move",
		"os.rename", "os.replace", "os.symlink", "os.link":
		e.m.Copy(c.at, c.arg(0, "src").flat(), second)
		return plain(second), true
	case "os.chmod":
		e.chmod(c.at, first, c.arg(1, "mode"))
	case "shutil.make_archive":
		content := e.m.ReadFile(c.at, c.arg(2, "root_dir").flat())
		archive := flow.Concat(first, flow.Lit("."), second)
		e.m.WriteFile(c.at, archive, content)
		return plain(archive.With(content)), true
	case "shutil.unpack_archive":
		e.m.Unpack(c.at, first, c.arg(1, "extract_dir").flat(), false)
	case "zipfile.ZipFile", "tarfile.open", "pyzipper.AESZipFile", "py7zr.SevenZipFile":
		archive := c.arg(0, "fileobj")
		if archive.obj == nil {
			archive.obj = &object{}
		}
		if _, ok := c.keyword("password"); ok {
			archive.Value = archive.Tainted(flow.Locked, archive.Text)
		}
		archive.ref = archiveType
		return archive, true
	case "io.BytesIO", "io.StringIO":
		if len(c.args) == 0 {
			return value{Value: flow.Unknown(), ref: bufferType, obj: &object{}}, true
		}
		if len(c.args) == 0 {
			return container(opaque), true
		}
		return plain(first), true
	default:
		return value{}, false
	}
	return unknown(), true
}

// temporary names a temporary file after the line that makes it, so that writing and running it can be matched.
func temporary(c *call) flow.Value {
	name := "/tmp/tmp" + strconv.Itoa(c.at.Line)
	if suffix := c.arg(-1, "suffix"); suffix.Known() {
		name += suffix.Text
	}
	return flow.Lit(name)
}

func (e *evaluator) open(at flow.Pos, path flow.Value, mode value) value {
	if !strings.ContainsAny(mode.Text, "wax+") {
		return plain(e.m.ReadFile(at, path))
	}
	w := &writer{at: at, path: path}
	e.writers = append(e.writers, w)
	return value{Value: flow.Unknown(), obj: &object{kind: file, out: w}}
}

func (e *evaluator) write(at flow.Pos, to value, content flow.Value) {
	to.obj.out.used = true
	e.effects++
	e.m.WriteFile(at, to.obj.out.path, content)
}

// remove deletes a path. Deleting each entry of a listing, with no test first, empties the folder.
func (e *evaluator) remove(at flow.Pos, path flow.Value, recursive bool) {
	if dir, ok := strings.CutSuffix(path.Text, "/"+flow.Hole); ok && path.Has(flow.Listing) && (recursive || e.conditions == 0) {
		path.Text = dir + "/*"
	}
	e.m.Remove(at, path, recursive)
}

func (e *evaluator) chmod(at flow.Pos, path flow.Value, mode value) {
	if n, ok := mode.int(); ok {
		e.m.Chmod(at, path, strconv.FormatInt(int64(n), 8))
	}
}

// fileMethod evaluates the methods of files, archives, processes and paths.
func (e *evaluator) fileMethod(v value, name string, c *call) (value, bool) {
	first := c.arg(0, "")
	switch {
	case v.ref == archiveType:
		return e.archiveMethod(v, name, c)
	case v.is(file) && strings.HasPrefix(name, "write"):
		if first.is(list) {
			first = e.join("", first)
		}
		e.write(c.at, v, first.everyText())
		return unknown(), true
	case v.ref == processType && (name == "communicate" || name == "write") && len(c.args)+len(c.keywords) > 0:
		if input := c.arg(0, "input"); input.informative() || len(input.Origins) > 0 {
			return e.spawn(&call{at: c.at, keywords: []keyword{{"input", input}}}, v.obj.items[0]), true
		}
	}
	switch name {
	case "read_text", "read_bytes":
		return plain(e.m.ReadFile(c.at, v.flat())), true
	case "write_text", "write_bytes":
		e.m.WriteFile(c.at, v.flat(), first.everyText())
		return unknown(), true
	case "expanduser", "resolve", "absolute", "as_posix":
		return v, true
	case "joinpath":
		return e.joinPath(append([]value{v}, c.args...)...), true
	case "with_name":
		return e.joinPath(dirname(v), first), true
	case "iterdir":
		return typed(e.m.List(c.at, v.flat()), pathType), true
	case "glob":
		return typed(e.m.List(c.at, e.joinPath(v, first).flat()), pathType), true
	case "rglob":
		return typed(e.m.List(c.at, e.joinPath(v, text("**"), first).flat()), pathType), true
	}
	if v.ref != pathType {
		return v, false
	}
	switch {
	case name == "open":
		return e.open(c.at, v.flat(), c.arg(0, "mode")), true
	case name == "unlink" || name == "rmdir":
		e.remove(c.at, v.flat(), false)
	case name == "chmod":
		e.chmod(c.at, v.flat(), first)
	case name == "touch":
		e.m.WriteFile(c.at, v.flat(), flow.Unknown())
	case name == "rename" || name == "replace" && len(c.args) == 1:
		e.m.Copy(c.at, v.flat(), first.flat())
	case name == "symlink_to":
		e.m.Copy(c.at, first.flat(), v.flat())
	default:
		return v, false
	}
	return unknown(), true
}

func (e *evaluator) archiveMethod(archive value, name string, c *call) (value, bool) {
	switch name {
	case "write", "add", "writestr":
		content := c.all().Value
		if name != "writestr" {
			content = e.m.ReadFile(c.at, c.arg(0, "name").flat())
		}
		archive.obj.hold(plain(content))
		e.m.WriteFile(c.at, archive.Value, flow.Mix(content))
	case "setpassword":
		archive.obj.hold(plain(flow.From(flow.Locked, archive.Text)))
	case "extractall", "extract":
		dir := c.arg(0, "path").flat()
		if name == "extract" {
			dir = c.arg(1, "path").flat()
		}
		if len(c.args) == 0 && dir.Text == flow.Hole {
			dir = flow.Lit(".")
		}
		_, locked := c.keyword("pwd")
		e.m.Unpack(c.at, archive.flat(), dir, locked || archive.flat().Has(flow.Locked))
	default:
		return archive, false
	}
	return unknown(), true
}
