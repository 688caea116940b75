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
