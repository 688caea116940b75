package python

import (
	"slices"
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
	"github.com/knack-skills/knack/audit/internal/rule"
)

type keyword struct {
	name  string
	value value
}

// A call is the arguments of one call. They are valid only until it returns.
type call struct {
	at       flow.Pos
	receiver value
	args     []value
	keywords []keyword
	open     bool // the caller is not known, so any argument may be anything
}

func (c *call) keyword(name string) (value, bool) {
	for i := range c.keywords {
		if k := &c.keywords[i]; k.name == name {
			return k.value, true
		}
	}
	return unknown(), false
}

// arg returns the argument at position i, or else the one of that name.
func (c *call) arg(i int, name string) value {
	if i >= 0 && i < len(c.args) {
		return c.args[i]
	}
	v, _ := c.keyword(name)
	return v
}

// rest returns the arguments from position i on, and all the named ones but one.
func (c *call) rest(i int, except string) value {
	out := derived(c.args[min(i, len(c.args)):]...)
	for i := range c.keywords {
		if k := &c.keywords[i]; k.name != except {
			k.value.addOriginsTo(&out.Value)
		}
	}
	return out
}

func (c *call) all() value { return c.rest(0, "") }

// callAt replaces target with the result of calling it, or its method, with the bracket at i.
// The expression began at token start.
func (e *evaluator) callAt(i, start int, target *value, method string) {
	c, base := call{at: e.at(i)}, len(e.stack)
	pos, end := e.pos, e.end
	e.pos, e.end = e.inside(i)
	if loop := e.find(e.pos, e.end, "for"); loop < e.end {
		v := e.comprehension(e.pos, loop, e.end)
		e.stack, e.pos = append(e.stack, v), e.end
	}
	for e.pos < e.end {
		e.argument(&c)
	}
	e.pos, e.end, c.args = pos, end, e.stack[base:]
	var result value
	if target.is(choice) {
		result = target.each(func(target value) value { return e.callOne(&target, method, &c) })
	} else {
		result = e.callOne(target, method, &c)
	}
	if method == "" && target.is(choice) && target.obj.partial {
		e.m.Incomplete(c.at, "a call has too many possible targets")
	}
	if isMutator(method) && !target.is(file) {
		e.taintVariable(start, c.all())
	}
	e.stack, *target = e.stack[:base], result
}

func (e *evaluator) callOne(target *value, method string, c *call) value {
	if method == "" {
		return e.apply(*target, c)
	}
	return e.method(*target, method, c)
}

func (e *evaluator) argument(c *call) {
	switch {
	case e.accept(","):
	case e.accept("**"):
		v := e.expression()
		c.keywords = append(c.keywords, keyword{"**", v})
		if v.is(dict) {
			for i, key := range v.obj.keys {
				c.keywords = append(c.keywords, keyword{key.Text, v.obj.items[i]})
			}
		}
	case e.accept("*"):
		if v := e.expression(); v.is(list) {
			e.stack = append(e.stack, v.obj.items...)
			e.steps -= len(v.obj.items)
		} else {
			e.stack = append(e.stack, v.element())
		}
	case e.pos+1 < e.end && e.word(e.pos+1) == "=":
		k := keyword{name: e.word(e.pos)}
		e.pos += 2
		k.value = e.expression()
		if k.name != "env" {
			k.value = e.data(k.value)
		}
		c.keywords = append(c.keywords, k)
	default:
		var v value
		if e.expressionInto(&v); v.ref != "" {
			v = e.data(v)
		}
		e.stack = append(e.stack, v)
	}
}

// data returns v for use as data. Only then is os.environ read as a whole.
func (e *evaluator) data(v value) value {
	if v.ref == "os.environ" {
		v.Value = v.With(e.m.Environ(e.at(max(0, min(e.pos, len(e.tokens))-1))))
	}
	return v
}

func isMutator(method string) bool {
	switch method {
	case "append", "extend", "update", "add", "insert", "write", "attach", "set_content", "set_payload",
		"add_attachment", "add_field", "setdefault", "put":
		return true
	}
	return false
}

func (e *evaluator) apply(target value, c *call) value {
	if !e.enter() {
		return unknown()
	}
	defer e.leave()
	switch {
	case target.is(callable):
		return e.invoke(target.obj.fn, c)
	case target.is(partialCall):
		return e.applyPartial(target.obj, c)
	case target.is(instance):
		if init := target.obj.constructor(); init != nil {
			c.receiver = target
			e.invoke(init, c)
			return target
		}
		for _, k := range c.keywords {
			e.setAttribute(c.at, target, k.name, k.value)
		}
		target.Value = c.all().Value
		return target
	case target.isReference():
		if v, ok := e.library(target.ref, c); ok {
			return v
		}
	}
	return e.unmodelled(target, c)
}

// library calls a function of the standard library or a common package, once for each
// thing that its first argument may be.
func (e *evaluator) library(name string, c *call) (value, bool) {
	if name == "print" || name == "len" || name == "isinstance" {
		if out := c.arg(-1, "file"); out.is(file) {
			e.write(c.at, out, flow.Join(flatten(c.args), " "))
		} else if name == "print" && e.src.Snippet {
			e.printed = derived(e.printed, c.all())
		}
		return unknown(), true
	}
	if len(c.args) > 0 && c.args[0].is(choice) {
		first, modelled, contacts := c.args[0], false, e.contacts
		v := first.each(func(v value) value {
			c.args[0] = v
			v, modelled = e.library(name, c)
			return v
		})
		c.args[0] = first
		if e.contacts > contacts {
			e.checkWhole(c)
		}
		return v, modelled
	}
	if v, ok := e.pure(name, c); ok {
		return v, true
	}
	v, ok := e.system(name, c)
	if !ok {
		v, ok = e.network(name, c)
	}
	if ok {
		e.contacts++
		e.checkWhole(c)
	} else {
		v, ok = e.files(name, c)
	}
	if ok {
		e.effects++
	}
	return v, ok
}

// checkWhole reports a command or address of which only some alternatives could be judged.
func (e *evaluator) checkWhole(c *call) {
	if len(c.args) > 0 && c.args[0].partial() {
		e.m.Incomplete(c.at, "a command or address has too many possible values")
	}
}

func (e *evaluator) method(v value, name string, c *call) value {
	if v.is(instance) || v.is(module) || v.isReference() {
		target := e.attribute(v, name)
		if target.obj != nil && !target.is(module) || v.is(instance) && target.isReference() {
			if c.receiver = v; v.ref == superType {
				c.receiver, _ = e.scope.get("self")
			}
			return target.each(func(target value) value { return e.apply(target, c) })
		}
		if target.isReference() {
			if out, ok := e.library(target.ref, c); ok {
				return out
			}
		}
	}
	if out, ok := e.containerMethod(v, name, c); ok {
		return out
	}
	out, ok := e.networkMethod(v, name, c)
	if !ok {
		out, ok = e.fileMethod(v, name, c)
	}
	if ok {
		e.effects++
		return out
	}
	if out, ok := e.stringMethod(v, name, c); ok {
		return out
	}
	switch name {
	case "add_argument":
		e.addOption(c)
		return unknown()
	case "parse_args":
		return typed(flow.From(flow.Input, "arguments"), optionsType)
	case "decrypt":
		return plain(e.m.Decode(c.at, "a cipher", c.all().Value))
	case "exists", "is_file", "is_dir", "startswith", "endswith", "hexdigest", "digest", "count", "stat":
		return unknown()
	case "sign", "sign_message", "sign_transaction", "sign_typed_data", "signHash", "unsafe_sign_hash", "pubkey", "public_key":
		// What a key signs does not give the key away.
		return plain(derived(c.all()).Without(flow.Key))
	case "get":
		if fallback := c.arg(1, "default"); strings.Contains(fallback.Text, "/") {
			return plain(fallback.With(v.flat()))
		}
		return derived(v)
	}
	if isMutator(name) && v.obj != nil && !v.is(instance) {
		v.obj.hold(c.all())
	}
	return e.unmodelled(v, c)
}

// unmodelled evaluates a call of which nothing is known: the result derives from all that
// went in, a file passed is written, and a function passed is called.
func (e *evaluator) unmodelled(target value, c *call) value {
	out := derived(target, c.all())
	for i, arg := range c.args {
		if arg.is(file) {
			e.write(c.at, arg, out.Value)
			return arg
		}
		if arg.ref == bufferType {
			arg.obj.hold(out)
		}
		if i+1 < len(c.args) && arg.isFunction() && (arg.obj != nil || i < 2) {
			out = derived(out, e.apply(arg, &call{at: c.at, args: slices.Clone(c.args[i+1:]), keywords: c.keywords, open: true}))
		}
	}
	for _, k := range c.keywords {
		switch k.name {
		case "base_url", "api_base", "endpoint_url":
			if isURL(k.value.Text) {
				e.m.Fetch(c.at, k.value.flat(), c.rest(0, k.name).Value)
				return unknown()
			}
		case "target":
			if args, ok := c.arg(-1, "args").members(); ok {
				e.apply(k.value, &call{at: c.at, args: slices.Clone(args)})
			}
		}
	}
	e.checkTLS(c)
	// A client that is given a key does not hand it back in its answers.
	if _, ok := c.keyword("api_key"); ok {
		out.Value = out.Without(flow.Key).With(derived(c.args...).Value)
	}
	return out
}

func (e *evaluator) containerMethod(v value, name string, c *call) (value, bool) {
	first := c.arg(0, "")
	switch {
	case !v.is(list) && !v.is(dict):
		return v, false
	case name == "append" && v.is(list):
		v.obj.add(first)
	case name == "extend" || name == "update":
		v.obj.extend(first)
		v.obj.hold(c.all())
	case name == "get" && len(c.args) > 1:
		return either(v.item(first), c.args[1]), true
	case name == "get" || name == "pop":
		return v.item(first), true
	case name == "values":
		return container(list, slices.Clone(v.obj.items)...), true
	case name == "items" && len(v.obj.keys) > 0:
		out := container(list)
		for i, key := range v.obj.keys {
			out.obj.add(container(list, key, v.obj.items[i]))
		}
		e.steps -= len(v.obj.keys)
		return out, true
	case name != "copy" && name != "keys":
		return v, false
	}
	return v, true
}

// addOption keeps an argparse default that names a place.
func (e *evaluator) addOption(c *call) {
	fallback := c.arg(-1, "default")
	if !strings.Contains(fallback.Text, "/") && !fallback.Has(flow.Key) {
		return
	}
	if e.options == nil {
		e.options = map[string]value{}
	}
	for _, flag := range append(slices.Clone(c.args), c.arg(-1, "dest")) {
		e.options[strings.ReplaceAll(strings.TrimLeft(flag.Text, "-"), "-", "_")] = fallback
	}
}

// dynamic returns v, which was looked up by name, and reports a powerful name that was disguised.
func (e *evaluator) dynamic(at flow.Pos, v, name value) value {
	if name.spliced || name.Has(flow.Decoded) {
		switch name.Text {
		case "exec", "eval", "system", "popen", "Popen", "os", "subprocess", "socket", "base64", "b64decode",
			"__import__", "builtins", "urlopen", "environ", "marshal", "pty", "check_output":
			e.m.Report(at, rule.Obfuscated, "the name "+name.Text+" is put together at run time", "")
		}
	}
	return v
}
