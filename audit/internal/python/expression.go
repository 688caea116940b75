package python

import (
	"slices"
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
)

func (e *evaluator) peek() string {
	if e.pos < e.end {
		return e.word(e.pos)
	}
	return ""
}

func (e *evaluator) accept(word string) bool {
	if e.pos < e.end && e.tokens[e.pos].first == word[0] && e.word(e.pos) == word {
		e.pos++
		return true
	}
	return false
}

// tuple evaluates the tokens from lo to hi as one expression, or as several between commas.
func (e *evaluator) tuple(lo, hi int) value {
	pos, end := e.pos, e.end
	e.pos, e.end = lo, hi
	v := e.expression()
	if e.pos < e.end {
		v = container(list, v)
		e.items(v.obj)
	}
	e.pos, e.end = pos, end
	return v
}

// items reads the rest of a list or dict into o.
func (e *evaluator) items(o *object) {
	for e.pos < e.end {
		switch {
		case e.accept(","):
		case e.accept("*") || e.accept("**"):
			o.extend(e.data(e.expression()))
		default:
			v := e.expression()
			switch {
			case o.kind != dict:
				o.add(v)
			case e.accept(":"):
				o.put(v, e.data(e.expression()))
			default:
				o.put(v, v)
			}
		}
	}
}

// expression reads one expression. Unless at the end, it takes at least one token.
func (e *evaluator) expression() value {
	if e.pos >= e.end || !e.enter() {
		return unknown()
	}
	start := e.pos
	v := e.binary(1)
	if e.accept(":=") {
		v = e.expression()
		e.bind(e.word(start), v)
	} else if e.accept("if") {
		if e.binary(1); e.accept("else") {
			v = either(v, e.expression())
		}
	}
	e.leave()
	return v
}

const comparison = 3

func precedence(op string) int {
	switch op {
	case "or":
		return 1
	case "and":
		return 2
	case "==", "!=", "<", ">", "<=", ">=", "in", "not", "is":
		return comparison
	case "|", "^", "&", "<<", ">>":
		return 4
	case "+", "-":
		return 5
	case "*", "/", "//", "%", "@", "**":
		return 6
	}
	return 0
}

func (e *evaluator) binary(lowest int) value {
	v := e.operand()
	for {
		op := e.peek()
		level := precedence(op)
		if level < lowest {
			return v
		}
		if e.pos++; op == "not" {
			e.accept("in")
		}
		if right := e.binary(level + 1); level == comparison {
			v = unknown()
		} else {
			v = e.operate(op, v, right)
		}
	}
}

// operand reads an atom with its attributes, calls and subscripts.
func (e *evaluator) operand() value {
	if e.pos >= e.end || !e.enter() {
		return unknown()
	}
	start := e.pos
	v := e.atom()
	for e.pos < e.end {
		i := e.pos
		if t := e.tokens[i]; t.first == '(' {
			e.pos = int(t.after)
			v = e.callAt(i, start, v, "")
		} else if t.first == '[' {
			e.pos = int(t.after)
			v = e.subscript(v, i)
		} else if t.first != '.' || i+1 >= e.end || e.tokens[i+1].kind != name {
			break
		} else if e.pos += 2; e.peek() == "(" {
			e.pos = int(e.tokens[i+2].after)
			v = e.callAt(i+2, start, v, e.word(i+1))
		} else {
			v = e.attribute(v, e.word(i+1))
		}
	}
	e.leave()
	return e.charge(v)
}

func (e *evaluator) atom() value {
	i := e.pos
	t, word := e.tokens[i], e.word(i)
	e.pos = int(t.after)
	switch t.kind {
	case str:
		v := e.literal(i)
		for ; e.pos < e.end && e.tokens[e.pos].kind == str; e.pos++ {
			v = e.concat(v, e.literal(e.pos))
		}
		return v
	case number:
		return typed(flow.Lit(word), intType)
	case opening:
		return e.display(i)
	case name:
		return e.name(word)
	}
	if word == "-" {
		return e.operate("-", integer(0), e.operand())
	}
	return unknown()
}

func (e *evaluator) name(word string) value {
	switch word {
	case "True", "False":
		return typed(flow.Lit(word), boolType)
	case "None":
		return reference(boolType)
	case "await", "yield":
		return e.operand()
	case "not":
		e.binary(comparison)
		return unknown()
	case "lambda":
		lo, colon := e.pos, e.find(e.pos, e.end, ":")
		e.pos = e.find(colon, e.end, ",")
		v := e.define(lo, colon, body{lo: min(colon+1, e.pos), hi: e.pos})
		v.obj.fn.lambda = true
		return v
	case "__file__":
		return text("./" + e.src.File)
	}
	if v, ok := e.scope.get(word); ok {
		return e.resolve(v)
	}
	if strings.Contains(word, flow.Hole) {
		return plain(flow.Mix(e.src.Outer))
	}
	// A builtin, or a module whose import a fragment leaves out.
	return reference(word)
}

// display evaluates what the bracket at i holds.
func (e *evaluator) display(i int) value {
	lo, hi := e.inside(i)
	if loop := e.find(lo, hi, "for"); loop < hi {
		return e.comprehension(lo, loop, hi)
	}
	if e.tokens[i].first == '(' && lo < hi && e.tokens[lo].first != '*' {
		return e.tuple(lo, hi)
	}
	v := container(list)
	if e.tokens[i].first == '{' {
		v.obj.kind = dict
	}
	pos, end := e.pos, e.end
	e.pos, e.end = lo, hi
	e.items(v.obj)
	e.pos, e.end = pos, end
	return v
}

func (e *evaluator) comprehension(lo, loop, hi int) value {
	out, exact := container(list), true
	var clause func(at int)
	clause = func(at int) {
		if at >= hi {
			out.obj.add(e.tuple(lo, loop))
			return
		}
		if !e.enter() {
			return
		}
		in := e.find(at, hi, "in")
		next := e.find(in, hi, "for")
		condition := e.find(in, next, "if")
		known := e.loop(at+1, in, e.data(e.tuple(in+1, condition)), hi-lo, func() {
			e.tuple(condition+1, next)
			clause(next)
		})
		exact = exact && known
		e.leave()
	}
	clause(loop)
	if e.find(lo, loop, ":") < loop {
		return derived(out)
	}
	if !exact {
		out.obj.add(derived(out))
	}
	return out
}

func (e *evaluator) subscript(v value, i int) value {
	lo, hi := e.inside(i)
	colon := e.find(lo, hi, ":")
	if colon == hi {
		key := e.tuple(lo, hi)
		return v.each(func(v value) value { return e.lookup(e.at(i), v, key) })
	}
	second := e.find(colon+1, hi, ":")
	from, to := e.tuple(lo, colon), e.tuple(colon+1, second)
	if second+1 < hi {
		if step, _ := e.tuple(second+1, hi).int(); step == -1 {
			return e.reverse(e.at(i), v)
		}
		return derived(v)
	}
	start, startKnown := from.int()
	stop, stopKnown := to.int()
	if !v.Known() || v.obj != nil || !startKnown && lo < colon || !stopKnown && colon+1 < second {
		return derived(v)
	}
	if !stopKnown {
		stop = len(v.Text)
	}
	start, stop = clamp(start, len(v.Text)), clamp(stop, len(v.Text))
	return plain(v.WithText(v.Text[min(start, stop):stop]))
}

func clamp(i, n int) int {
	if i < 0 {
		return max(0, i+n)
	}
	return min(i, n)
}

func (e *evaluator) reverse(at flow.Pos, v value) value {
	if !v.is(list) {
		if !v.Known() {
			return derived(v)
		}
		return e.charge(value{Value: e.m.Decode(at, "reverse", v.flat()), spliced: true})
	}
	items := slices.Clone(v.obj.items)
	e.steps -= len(items)
	slices.Reverse(items)
	return container(list, items...)
}

// lookup evaluates v[key].
func (e *evaluator) lookup(at flow.Pos, v, key value) value {
	switch {
	case v.ref == "os.environ":
		return e.getenv(at, key, unknown())
	case v.ref == "sys.modules" && key.Known():
		return e.module(key.Text)
	case v.ref == globalsType && key.Known():
		if found, ok := e.scope.get(key.Text); ok {
			return found
		}
		return e.dynamic(at, reference(key.Text), key)
	case (v.ref == "__builtins__" || strings.HasSuffix(v.ref, ".__dict__")) && key.Known():
		return e.dynamic(at, e.attribute(reference(strings.TrimSuffix(v.ref, ".__dict__")), key.Text), key)
	}
	return v.item(key)
}

func (v value) item(key value) value {
	n, isInt := key.int()
	switch {
	case v.is(dict) && key.Known() && !key.is(choice):
		if i := v.obj.index(key); i >= 0 {
			return v.obj.items[i]
		}
		return derived(v)
	case v.is(list) && isInt && n < len(v.obj.items) && n >= -len(v.obj.items):
		return v.obj.items[clamp(n, len(v.obj.items))]
	case v.obj == nil && isInt && n >= 0 && n < len(v.Text) && v.Known():
		return plain(v.WithText(v.Text[n : n+1]))
	}
	return v.element()
}

func (e *evaluator) attribute(v value, name string) value {
	if v.is(choice) {
		return v.each(func(v value) value { return e.attribute(v, name) })
	}
	if v.is(instance) || v.is(module) && starNames(v.ref) == "" {
		if found, ok := v.obj.attrs.get(name); ok {
			if found.is(callable) && v.is(instance) && found.obj.fn.isProperty() {
				return e.invoke(found.obj.fn, &call{receiver: v})
			}
			return found
		}
	}
	switch {
	case v.ref == "builtins" || v.ref == "__builtins__":
		return reference(name)
	case v.isReference() && len(v.ref) < maxReference:
		return e.resolve(reference(v.ref + "." + name))
	case v.ref == optionsType:
		if fallback, ok := e.options[name]; ok {
			return plain(fallback.With(v.Value))
		}
	case v.is(file) && name == "name":
		return plain(v.obj.out.path)
	case v.ref == processType && name == "stdin":
		return v
	case v.ref == pathType && name == "parent":
		return dirname(v)
	case v.ref == pathType && name == "parents":
		one := dirname(v)
		return container(list, one, dirname(one), dirname(dirname(one)))
	case v.ref == clientType && (name == "headers" || name == "cookies" || name == "params"):
		return value{Value: flow.Unknown(), obj: v.obj}
	case name == "address" || name == "public_key":
		return plain(derived(v).Without(flow.Key | flow.Private))
	case name == "status_code" || name == "returncode" || name == "st_size" || name == "st_mtime":
		return unknown()
	}
	return derived(v)
}

func (fn *function) isProperty() bool {
	if fn.lambda || fn.body.first < 2 {
		return false
	}
	decorator := fn.unit.statements[fn.body.first-2]
	return fn.unit.word(decorator.lo) == "@" && strings.HasSuffix(fn.unit.word(decorator.hi-1), "property")
}

// resolve gives a value to the library names that stand for data.
func (e *evaluator) resolve(v value) value {
	switch v.ref {
	case "sys.argv", "sys.stdin":
		return plain(flow.From(flow.Input, v.ref))
	case "sys.executable":
		return text("python3")
	case "os.sep", "os.path.sep":
		return text("/")
	case "stat.S_IEXEC", "stat.S_IXUSR", "stat.S_IRWXU":
		return integer(0o755)
	case "stat.S_ISUID":
		return integer(0o4000)
	case "os.environb":
		return reference("os.environ")
	}
	return v
}
