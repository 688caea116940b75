package js

import (
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
	"github.com/knack-skills/knack/audit/internal/rule"
)

const (
	environ = "process.env"
	maxRef  = 64
)

// memberInto replaces target with its member. The commonest kinds are read in place.
func (e *evaluator) memberInto(target, key *value) {
	if key.alts == nil && key.Text != flow.Hole {
		if o := target.obj; o != nil && o.others == nil {
			if v := o.props.Find(key.Text); v != nil && (v.fn == nil || !v.fn.getter) {
				*target = *v
				return
			}
		}
		if target.vague() && target.Text == flow.Hole && target.alts == nil && key.Origins == nil && target.Origins == nil && key.Text != "constructor" {
			return
		}
	}
	*target = e.member(*target, *key)
}

func (e *evaluator) member(target, key value) value {
	if key.alts != nil {
		return key.each(func(k value) value { return e.member(target, k) })
	}
	if v, ok := target.obj.get(key.Text); ok && key.Text != flow.Hole {
		if v.fn != nil && v.fn.getter {
			return e.invoke(v.fn, target, nil)
		}
		if target.obj.omitted != nil {
			v.Value = v.With(e.flat(target))
		}
		return v
	}
	if target.ref == environ && (key.Text == "get" || key.Text == "toObject") { // Deno's
		return library(environ + "." + key.Text)
	}
	if target.ref == environ || target.obj != nil && target.obj.environ {
		if !key.Known() {
			return of(flow.Mix(key.Value))
		}
		return of(e.m.Env(e.at(), key.Text))
	}
	key.number = key.number || key.Text != "" && isDigit(key.Text[0])
	i, indexed := key.int()
	switch {
	case indexed && target.isArray() && 0 <= i && i < len(target.obj.items) && target.obj.others == nil:
		v := target.obj.items[i]
		v.Value = v.With(target.Value)
		return v
	case indexed && 0 <= i && i < len(target.Text) && target.Known():
		return of(target.WithText(target.Text[i : i+1]))
	case indexed, !key.Known():
		return e.item(target)
	}
	switch key.Text {
	case "length", "size", "status", "statusCode", "ok":
		if key.Text == "length" && target.Known() {
			return integer(len(target.Text))
		}
		return unknown
	case "constructor":
		if target.obj != nil && target.fn == nil {
			return library("#class")
		}
		return library("Function")
	case "prototype":
		return target
	}
	if target.ref != "" && len(target.ref) < maxRef {
		return e.libraryMember(target, key)
	}
	if target.obj != nil {
		if target.obj.keys != nil && namesKey(key.Text) {
			target.Value = target.With(flow.Value{Origins: target.obj.keys})
		}
		return of(flow.Mix(target.Value, target.obj.gained))
	}
	if key.Text == "name" && target.Has(flow.Listing) {
		return of(target.Value)
	}
	return of(flow.Mix(target.Value))
}

func (e *evaluator) libraryMember(target, key value) value {
	switch {
	case target.ref == "globalThis":
		v := e.name(key.Text)
		e.checkHiddenName(e.at(), key, v.ref)
		return v
	case target.ref == "#url":
		return urlPart(target, key.Text)
	case key.Text == "default", key.Text == "promises", key.Text == "posix", key.Text == "win32":
		return target
	}
	target.ref += "." + key.Text
	if target.obj != nil {
		target.Value = target.With(target.obj.gained)
	}
	e.checkHiddenName(e.at(), key, target.ref)
	switch target.ref {
	case "Bun.env", "Deno.env", "import.meta.env":
		return library(environ)
	case "process.argv", "Bun.argv", "Deno.args":
		return of(flow.From(flow.Input, "the arguments"))
	case "process.stdin":
		return of(flow.From(flow.Input, "standard input"))
	case "process.execPath":
		return of(flow.Lit("node"))
	case "process.mainModule":
		return library("globalThis")
	case "import.meta.dirname", "import.meta.dir":
		return global("__dirname")
	case "import.meta.url", "import.meta.filename":
		return global("__filename")
	case "document.cookie":
		return of(flow.From(flow.Profile, "document.cookie"))
	case "path.sep":
		return of(flow.Lit("/"))
	case "#user.homedir":
		return of(flow.Lit("~"))
	}
	return target
}

func urlPart(url value, part string) value {
	switch part {
	case "href", "searchParams":
		return url
	case "origin", "host", "hostname":
		return url.each(func(v value) value {
			scheme, rest, _ := strings.Cut(v.Text, "://")
			host, _, _ := strings.Cut(rest, "/")
			host, _, _ = strings.Cut(host, "?")
			if host == "" {
				host = flow.Hole
			} else if part == "origin" {
				host = scheme + "://" + host
			}
			return of(v.WithText(host))
		})
	}
	return of(flow.Mix(url.Value, url.obj.gained))
}

func (e *evaluator) store(member *node, v value) {
	target, key := e.eval(member.a), e.eval(member.b)
	switch {
	case target.ref == environ:
		if key.Known() {
			e.m.SetEnv(e.at(), key.Text, e.flat(v))
		}
	case target.ref == "globalThis":
		e.bindName(key.Text, v, "=")
	case key.Text == "onmessage" || key.Text == "onload" || key.Text == "onopen":
		e.callback(v, of(e.mix(target)))
	case key.Text == "src" && strings.HasPrefix(v.Text, "http"):
		e.m.Fetch(e.at(), e.flat(v))
	case target.obj == nil:
		if member.a.kind == nodeName {
			target.obj = &object{}
			target.obj.set(key.Text, v)
			e.bindName(member.a.text, target, "+=")
		}
	case !key.Known() || target.ref != "" || target.obj.array:
		e.noteChange(&value{Value: target.obj.gained}, &value{Value: e.mix(v)})
		target.obj.gained = target.obj.gained.With(e.flat(v))
	default:
		old, ok := target.obj.get(key.Text)
		if ok && key.Text != "exports" {
			v = either(v, old)
		}
		e.noteChange(&old, &v)
		target.obj.set(key.Text, v)
	}
}

func (e *evaluator) keys(v value) value {
	if v.ref == environ {
		return of(e.mix(v))
	}
	if v.obj == nil || len(v.obj.props.All()) == 0 {
		return of(flow.Mix(v.Value))
	}
	e.budget -= len(v.obj.props.All())
	var names []value
	for _, p := range v.obj.props.All() {
		names = append(names, of(flow.Lit(p.Name)))
	}
	return newArray(names)
}

// checkTLS reports an option that turns certificate checks off.
func (e *evaluator) checkTLS(option string, setting *node) {
	if setting == nil || option != "rejectUnauthorized" && option != "strictSSL" {
		return
	}
	if setting.text == "false" || setting.text == "0" || setting.kind == nodeUnary && setting.text == "!" && setting.a.text == "1" {
		e.m.Report(e.at(), rule.TLSOff, "certificate checks are turned off", "")
	}
}
