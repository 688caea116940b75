package python

import (
	"slices"
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
)

// pure evaluates the library functions that only compute.
func (e *evaluator) pure(name string, c *call) (value, bool) {
	first := c.arg(0, "")
	switch name {
	case "str", "os.fspath", "textwrap.dedent":
		return value{Value: first.flat(), spliced: first.spliced}, true
	case "list", "tuple", "sorted", "set", "iter", "tqdm.tqdm", "asyncio.run", "asyncio.wait_for", "contextlib.closing",
		"os.path.expanduser", "os.path.abspath", "os.path.realpath", "os.path.normpath", "copy.deepcopy":
		if len(c.args) == 0 {
			return container(list), true
		}
		return first, true
	case "dict":
		if first.ref == "os.environ" {
			return value{Value: first.Value, ref: first.ref, obj: &object{}}, true
		}
		out := container(dict)
		out.obj.extend(first)
		for _, k := range c.keywords {
			out.obj.put(text(k.name), k.value)
		}
		return out, true
	case "int":
		if first.Known() && len(c.args) == 1 {
			return typed(first.Value, intType), true
		}
		return plain(derived(first).Without(flow.Input)), true
	case "float", "shlex.quote", "pipes.quote", "shlex.join":
		return plain(derived(first).Without(flow.Input)), true
	case "bool", "any", "all", "range", "hasattr", "type", "os.path.exists", "os.path.isfile", "os.path.isdir", "os.path.getsize":
		return unknown(), true
	case "json.dumps":
		return plain(outline(first)), true
	case "jwt.encode":
		return derived(c.arg(0, "payload")), true
	case "chr":
		return character(first), true
	case "ord":
		if r := []rune(first.Text); len(r) == 1 && first.Known() {
			return integer(int(r[0])), true
		}
	case "bytes", "bytearray":
		if !first.is(list) {
			return typed(first.flat(), bytesType), true
		}
		return e.join("", e.mapped(reference("chr"), first, c.at)), true
	case "map":
		return e.mapped(first, c.arg(1, ""), c.at), true
	case "enumerate":
		items, ok := first.members()
		if !ok {
			return container(list, container(list, unknown(), first.element()), derived(first)), true
		}
		out := container(list)
		for i, item := range items {
			out.obj.add(container(list, integer(i), item))
		}
		e.steps -= len(items)
		return out, true
	case "reversed":
		return e.reverse(c.at, first), true
	case "shlex.split":
		words := split(first, flow.Hole)
		for i := range words.obj.items {
			words.obj.items[i].Text = strings.Trim(words.obj.items[i].Text, `"'`)
		}
		return words, true
	case "compile":
		return c.arg(0, "source"), true
	case "functools.partial":
		return partial(c), len(c.args) > 0
	case "setattr":
		if attr := c.arg(1, ""); attr.Known() {
			e.setAttribute(c.at, first, attr.Text, c.arg(2, ""))
		} else if first.obj != nil {
			first.obj.hold(c.all())
		}
		return unknown(), true
	case "getattr":
		attr := c.arg(1, "")
		if !attr.Known() {
			return derived(first), true
		}
		return e.dynamic(c.at, e.attribute(first, attr.Text), attr), true
	case "__import__", "importlib.import_module":
		if !first.Known() || first.Text == "" {
			return derived(first), true
		}
		dotted := first.Text
		if name == "__import__" && len(c.args)+len(c.keywords) == 1 {
			dotted, _, _ = strings.Cut(dotted, ".")
		}
		return e.dynamic(c.at, e.module(dotted), first), true
	case "globals", "locals", "vars":
		if first.isReference() {
			return reference(first.ref + ".__dict__"), true
		} else if len(c.args) == 0 {
			return reference(globalsType), true
		}
	case "super":
		self, _ := e.scope.get("self")
		if self.is(instance) && self.obj.base != nil {
			return value{Value: flow.Unknown(), ref: superType, obj: self.obj.base}, true
		}
	case "os.path.join", "posixpath.join", "pathlib.Path", "pathlib.PurePath", "pathlib.PosixPath", "Path":
		return e.joinPath(c.args...), true
	case "os.path.dirname":
		return dirname(first), true
	case "pathlib.Path.home", "Path.home":
		return typed(flow.Lit("~"), pathType), true
	case "pathlib.Path.cwd", "Path.cwd", "os.getcwd":
		return typed(flow.Lit("."), pathType), true
	case "tempfile.gettempdir":
		return text("/tmp"), true
	case "tempfile.mkdtemp", "tempfile.mktemp", "tempfile.TemporaryDirectory":
		return plain(temporary(c)), true
	case "tempfile.mkstemp":
		return container(list, plain(temporary(c)), plain(temporary(c))), true
	case "shutil.which":
		return first, true
	case "urllib.parse.urljoin":
		if second := c.arg(1, "url"); isURL(second.Text) {
			return second, true
		}
		return e.concat(first, e.concat(text("/"), c.arg(1, "url"))), true
	case "input", "raw_input", "getpass.getpass":
		return plain(flow.From(flow.Input, name)), true
	case "codecs.decode", "codecs.encode":
		if encoding := codec(c.arg(1, "encoding").Text); encoding == "rot13" || encoding != "" && name == "codecs.decode" {
			return e.charge(plain(e.m.Decode(c.at, encoding, first.flat()))), true
		}
	case "urllib.parse.unquote", "urllib.parse.unquote_plus":
		if first.Known() {
			return plain(e.m.Decode(c.at, "url", first.flat())), true
		}
	default:
		encoding := decoder(name)
		if encoding == "" {
			return first, false
		}
		return e.charge(typed(e.m.Decode(c.at, encoding, first.flat()), bytesType)), true
	}
	return c.all(), true
}

func (e *evaluator) mapped(f, over value, at flow.Pos) value {
	items, ok := over.members()
	if !ok {
		return derived(e.apply(f, &call{at: at, args: []value{over.element()}}))
	}
	out := container(list)
	for _, item := range slices.Clone(items) {
		out.obj.add(e.apply(f, &call{at: at, args: []value{item}}))
	}
	return out
}

// decoder returns the encoding that a function undoes.
func decoder(function string) string {
	switch function {
	case "base64.b64decode", "base64.urlsafe_b64decode", "base64.standard_b64decode", "base64.decodebytes",
		"base64.decodestring", "binascii.a2b_base64", "b64decode":
		return "base64"
	case "base64.b32decode":
		return "base32"
	case "base64.b85decode", "base64.a85decode":
		return "base85"
	case "base64.b16decode", "bytes.fromhex", "bytearray.fromhex", "binascii.unhexlify", "binascii.a2b_hex":
		return "hex"
	case "zlib.decompress":
		return "zlib"
	case "gzip.decompress":
		return "gzip"
	case "bz2.decompress":
		return "bzip2"
	case "lzma.decompress":
		return "lzma"
	case "marshal.loads", "marshal.load":
		return "marshal"
	}
	return ""
}

// codec returns the encoding behind a codec's name, unless it is a plain character set.
func codec(name string) string {
	switch strings.TrimSuffix(strings.ToLower(name), "_codec") {
	case "rot13", "rot_13", "rot-13":
		return "rot13"
	case "base64", "base_64":
		return "base64"
	case "hex":
		return "hex"
	case "zlib", "zip":
		return "zlib"
	case "bz2":
		return "bzip2"
	}
	return ""
}
