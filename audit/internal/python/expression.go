package python

import (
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
func (e *evaluator) tuple(lo, hi int) (v value) {
	pos, end := e.pos, e.end
	e.pos, e.end = lo, hi
	if e.expressionInto(&v); e.pos < e.end {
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
func (e *evaluator) expression() (v value) {
	e.expressionInto(&v)
	return v
}

// expressionInto and the steps below it work on one value in place, since copying it
// at each level would cost more than the work.
func (e *evaluator) expressionInto(v *value) {
	if e.pos >= e.end || !e.enter() {
		*v = unknown()
		return
	}
	start := e.pos
	e.binary(v, 1)
	if e.accept(":=") {
		e.expressionInto(v)
		e.bind(e.word(start), *v)
	} else if e.accept("if") {
		if e.binary(new(value), 1); e.accept("else") {
			*v = either(*v, e.expression())
		}
	}
	e.leave()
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

func (e *evaluator) binary(v *value, lowest int) {
	e.operand(v)
	for e.pos < e.end && e.tokens[e.pos].first != ',' {
		op := e.peek()
		level := precedence(op)
		if level < lowest {
			return
		}
		if e.pos++; op == "not" {
			e.accept("in")
		}
		left := *v
		if e.binary(v, level+1); level == comparison {
			*v = unknown()
		} else {
			*v = e.operate(op, left, *v)
		}
	}
}

// operand reads an atom with its attributes, calls and subscripts.
func (e *evaluator) operand(v *value) {
	if e.pos >= e.end || !e.enter() {
		*v = unknown()
		return
	}
	start := e.pos
	e.atom(v)
	for e.pos < e.end {
		i := e.pos
		if t := &e.tokens[i]; t.first == '(' {
			e.pos = int(t.after)
			e.callAt(i, start, v, "")
		} else if t.first == '[' {
			e.pos = int(t.after)
			*v = e.subscript(*v, i)
		} else if t.first != '.' || i+1 >= e.end || e.tokens[i+1].kind != name {
			break
		} else if e.pos += 2; e.peek() == "(" {
			e.pos = int(e.tokens[i+2].after)
			e.callAt(i+2, start, v, e.word(i+1))
		} else {
			*v = e.attribute(*v, e.word(i+1))
		}
	}
	e.leave()
	e.steps -= len(v.Text) / bytesPerStep
}

func (e *evaluator) atom(v *value) {
	i := e.pos
	t, word := &e.tokens[i], e.word(i)
	e.pos = int(t.after)
	switch {
	case t.kind == str:
		for e.literal(v, i); e.pos < e.end && e.tokens[e.pos].kind == str; e.pos++ {
			var next value
			e.literal(&next, e.pos)
			*v = e.concat(*v, next)
		}
	case t.kind == number:
		*v = value{}
		v.Text, v.ref = word, intType
	case t.kind == opening:
		*v = e.display(i)
	case word == "await" || word == "yield":
		e.operand(v)
	case word == "not":
		e.binary(v, comparison)
		*v = unknown()
	case word == "-":
		e.operand(v)
		*v = e.operate("-", integer(0), *v)
	case t.kind != name:
		*v = unknown()
	default:
		if found := e.scope.find(word); found == nil {
			*v = e.undefined(word)
		} else if *v = *found; v.isReference() {
			*v = e.resolve(*v)
		}
	}
}

// undefined evaluates a name that is no variable.
func (e *evaluator) undefined(word string) value {
	switch word {
	case "True", "False":
		return typed(flow.Lit(word), boolType)
	case "None":
		return reference(boolType)
	case "lambda":
		lo, colon := e.pos, e.find(e.pos, e.end, ":")
		e.pos = e.find(colon, e.end, ",")
		v := e.define(lo, colon, body{lo: min(colon+1, e.pos), hi: e.pos})
		v.obj.fn.lambda = true
		return v
	case "__file__":
		return text("./" + e.src.File)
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
	count := 0
	for at := lo; at < hi && count < maxKeys; at = e.find(at, hi, ",") + 1 {
		count++
	}
	if v.obj.items = make([]value, 0, count); v.is(dict) {
		v.obj.keys = make([]value, 0, count)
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
