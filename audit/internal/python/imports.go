package python

import (
	"strings"
)

func (e *evaluator) dotted(lo, hi int) string {
	if lo >= hi {
		return ""
	}
	return strings.ReplaceAll(e.text[e.tokens[lo].start:e.tokens[hi-1].end], " ", "")
}

func (e *evaluator) imports(from string, lo, hi int) {
	if lo < hi && e.tokens[lo].kind == opening {
		lo, hi = e.inside(lo)
	}
	var parent value
	if from = strings.TrimLeft(from, "."); from != "" {
		parent = e.module(from)
	}
	for comma := 0; lo < hi; lo = comma + 1 {
		comma = e.find(lo, hi, ",")
		as := e.find(lo, comma, "as")
		imported := e.dotted(lo, as)
		local := imported
		if as+1 < comma {
			local = e.word(as + 1)
		} else if root, _, ok := strings.Cut(imported, "."); ok {
			e.module(imported)
			imported, local = root, root
		}
		switch {
		case imported == "":
		case imported == "*":
			e.importAll(parent)
		case from == "":
			e.bind(local, e.module(imported))
		case parent.is(module) && parent.obj.attrs.own(imported) != nil:
			e.bind(local, e.attribute(parent, imported))
		default:
			e.bind(local, e.module(from+"."+imported))
		}
	}
}

func (e *evaluator) importAll(from value) {
	if from.is(module) {
		e.scope.copyFrom(from.obj.attrs)
	}
	for name := range strings.FieldsSeq(starNames(from.ref)) {
		e.bind(name, reference(from.ref+"."+name))
	}
}

// starNames lists the names that matter among those that "from module import *" brings.
func starNames(module string) string {
	switch module {
	case "os":
		return "system popen environ getenv path remove unlink dup2 execv execl execvp chmod walk listdir"
	case "subprocess":
		return "run call check_call check_output Popen getoutput"
	case "base64":
		return "b64decode b32decode b16decode b85decode urlsafe_b64decode"
	case "requests", "httpx":
		return "get post put request Session Client"
	case "urllib.request":
		return "urlopen urlretrieve Request"
	case "socket":
		return "socket create_connection gethostbyname gethostname"
	case "shutil":
		return "rmtree copy copytree move"
	}
	return ""
}
