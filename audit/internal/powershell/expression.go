package powershell

import (
	"slices"
	"strconv"
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
)

// A cursor is the tokens still to be read.
type cursor struct{ rest []token }

func (c *cursor) next() token {
	t := c.rest[0]
	c.rest = c.rest[1:]
	return t
}

func (c *cursor) accept(k kind, text string) bool {
	if len(c.rest) == 0 || !c.rest[0].is(k, text) {
		return false
	}
	c.next()
	return true
}

// joined reports whether a token of the kind follows with no space before it.
func (c *cursor) joined(k kind) bool {
	return len(c.rest) > 0 && c.rest[0].kind == k && c.rest[0].joined
}

// expression applies operators from left to right. Only the comma binds tighter.
func (e *evaluator) expression(c *cursor) value {
	v := e.list(c)
	for len(c.rest) > 0 && !isRedirect(c.rest[0]) {
		if t := c.rest[0]; t.kind != word && t.kind != symbol {
			v = derived(v, e.list(c))
			continue
		}
		op := strings.ToLower(c.next().text)
		v = e.operate(op, v, e.list(c))
	}
	return v
}

func isRedirect(t token) bool { return t.kind == symbol && t.text[0] == '>' }

func (e *evaluator) list(c *cursor) value {
	items := []value{e.operand(c)}
	for c.accept(symbol, ",") {
		items = append(items, e.operand(c))
	}
	if len(items) == 1 {
		return items[0]
	}
	return array(items)
}

func (e *evaluator) operate(op string, a, b value) value {
	switch op {
	case "+":
		return e.add(a, b)
	case "-join":
		return e.join(a, b.Text)
	case "-f":
		for i, arg := range b.members() {
			a = e.replace(a, "{"+strconv.Itoa(i)+"}", arg)
		}
		return a
	case "-replace", "-creplace", "-ireplace":
		args := slices.Concat(b.members(), []value{{}, {}})
		return e.replace(a, args[0].Text, args[1])
	case "-split":
		return split(a, b.Text)
	case "-bxor":
		return plain(derived(a, b).Tainted(flow.Decoded, "xor"))
	case "-eq", "-ne", "-lt", "-gt", "-le", "-ge", "-and", "-or":
		return unknown()
	}
	return derived(a, b)
}

func (e *evaluator) add(a, b value) value {
	if a.items != nil {
		e.steps -= len(a.items) / 8
		return array(slices.Concat(a.items, b.members()))
	}
	e.steps -= len(a.Text) >> 8
	return plain(flow.Concat(a.Value, b.Value))
}

func (e *evaluator) join(v value, separator string) value {
	if len(separator) > 64 {
		separator = flow.Hole
	}
	out := flow.Join(flatten(v.members()), separator).With(v.Value)
	e.steps -= len(v.items) + len(out.Text)>>8
	return plain(out)
}

func (e *evaluator) replace(v value, old string, with value) value {
	if e.steps -= len(v.Text) >> 8; e.steps < 0 || old == "" || old == flow.Hole || strings.Count(v.Text, old)*len(with.Text) > 1<<16 {
		return derived(v, with)
	}
	return plain(v.WithText(strings.ReplaceAll(v.Text, old, with.Text)).With(with.Value))
}

func split(v value, separator string) value {
	if !v.Known() {
		return v
	}
	var items []value
	for _, part := range strings.SplitN(v.Text, separator, maxItems) {
		items = append(items, plain(v.WithText(part)))
	}
	return array(items)
}

// operand reads a value with its casts, members and subscripts.
func (e *evaluator) operand(c *cursor) value {
	if len(c.rest) == 0 {
		return unknown()
	}
	t := c.next()
	if !e.enter(len(t.text) >> 6) {
		return unknown()
	}
	defer e.leave()
	v := unknown()
	switch t.kind {
	case literal:
		v = plain(e.src.Lit(t.text))
	case template:
		v = e.expand(t.text)
	case variable:
		v = e.variable(t.text)
	case group:
		v = e.statements(t.inner)
	case block:
		v.script = t.inner
	case table:
		v = e.table(t.inner)
	case index:
		if len(t.inner) > 0 {
			v.ref = typeName(t.inner[0].text)
		}
		if len(c.rest) > 0 && c.rest[0].kind < member {
			return cast(v.ref, e.operand(c))
		}
	case word:
		if strings.EqualFold(t.text, "-join") {
			return e.join(e.operand(c), "")
		}
		v = plain(e.src.Lit(t.text))
	}
	for c.joined(member) || c.joined(index) {
		if t = c.next(); t.kind == index {
			v = e.subscript(v, t.inner)
			continue
		}
		if t.text == "" && len(c.rest) > 0 {
			t.text = e.operand(&cursor{[]token{c.next()}}).Text
		}
		name := strings.ToLower(t.text)
		if !c.joined(group) {
			v = property(v, name)
			continue
		}
		var args []value
		for rest := c.next().inner; len(rest) > 0; {
			end := slices.IndexFunc(rest, func(t token) bool { return t.is(symbol, ",") })
			if end < 0 {
				end = len(rest)
			}
			args, rest = append(args, e.statements(rest[:end])), rest[min(end+1, len(rest)):]
		}
		v = e.method(v, name, args)
	}
	return v
}

func typeName(name string) string {
	return strings.TrimRight(strings.TrimPrefix(strings.ToLower(name), "system."), "[")
}

func property(v value, name string) value {
	switch name {
	case "fullname", "path", "source":
		return v
	case "length", "count", "statuscode":
		return unknown()
	}
	out := derived(v)
	out.ref = v.ref + "." + name
	return out
}

func (e *evaluator) subscript(v value, inner []token) value {
	if len(inner) > 0 && strings.HasPrefix(inner[0].text, "-1..") && v.Known() {
		return plain(e.m.Decode(e.at(), "reverse", v.Value))
	}
	if n, err := strconv.Atoi(e.statements(inner).Text); err == nil && n >= 0 && n < len(v.items) {
		return v.items[n]
	}
	return derived(v)
}

func cast(to string, v value) value {
	if to != "char" {
		return v
	}
	out := slices.Clone(v.members())
	for i, item := range out {
		n, err := strconv.ParseInt(item.Text, 0, 32)
		if err == nil {
			item.Text = string(rune(n))
		}
		// Only a letter counts as hidden: [char]10 is an everyday idiom.
		if err == nil && n < 0x80 && isName(byte(n)) || !item.Known() {
			item.Value = item.Tainted(flow.Decoded, "character codes")
		}
		out[i] = item
	}
	if v.items == nil {
		return out[0]
	}
	return array(out)
}

// table evaluates a hashtable. It keeps keys and values in turn, for splatting.
func (e *evaluator) table(tokens []token) value {
	var items []value
	for len(tokens) > 0 {
		var entry []token
		if entry, tokens = cut(tokens, separator); len(entry) > 2 {
			items = append(items, text(entry[0].text), e.statement(entry[2:]))
		}
	}
	v := array(items)
	v.ref = "hashtable"
	return v
}

func (e *evaluator) variable(name string) value {
	lower := variableName(name)
	if v, ok := e.get(lower); ok {
		return v
	}
	switch lower {
	case "home":
		return text("~")
	case "psscriptroot", "pwd":
		return text(".")
	case "profile":
		return text(profile)
	case "true", "false":
		return text(lower)
	case "args":
		return plain(flow.From(flow.Input, "arguments"))
	}
	if strings.HasPrefix(lower, "env:") {
		return plain(e.m.Env(e.at(), name[4:]))
	}
	return unknown()
}

const profile = "~/Documents/PowerShell/Microsoft.PowerShell_profile.ps1"

// expand evaluates the variables, subexpressions and escapes of a double-quoted string.
func (e *evaluator) expand(s string) value {
	var parts []flow.Value
	for {
		i := strings.IndexAny(s, "$`")
		if i < 0 || i == len(s)-1 {
			return plain(flow.Concat(append(parts, e.src.Lit(s))...))
		}
		parts = append(parts, e.src.Lit(s[:i]))
		if next := s[i+1]; s[i] == '`' {
			parts, s = append(parts, flow.Lit(escape(s[i+1:i+2]))), s[i+2:]
		} else if next == '(' || next == '{' || isName(next) {
			sub := scanner{text: s[i:], line: e.line, depth: e.depth / 3}
			v := e.operand(&cursor{[]token{sub.next(false)}})
			if parts, s = append(parts, v.Value), s[i+sub.pos:]; sub.tooDeep {
				e.steps = -1
			}
		} else {
			parts, s = append(parts, flow.Lit("$")), s[i+1:]
		}
	}
}

func escape(c string) string {
	if i := strings.Index("nrt", c); i >= 0 {
		return "\n\r\t"[i : i+1]
	}
	return c
}
