package js

// precedence is 0 for a token that is no binary operator.
func precedence(t *token) int {
	if t.kind != tokPunct && !t.word("in") && !t.word("instanceof") {
		return 0
	}
	switch t.text {
	case "||", "??":
		return 1
	case "&&":
		return 2
	case "|", "^", "&":
		return 3
	case "==", "!=", "===", "!==", "<", ">", "<=", ">=", "in", "instanceof":
		return 4
	case "<<", ">>", ">>>":
		return 5
	case "+", "-":
		return 6
	case "*", "/", "%", "**":
		return 7
	}
	return 0
}

func (p *parser) expression() *node {
	n := p.assignment()
	if !p.tok().is(",") {
		return n
	}
	all := p.node(nodeSequence, p.tok(), nil, nil)
	for all.list = []*node{n}; p.eat(","); {
		all.list = append(all.list, p.assignment())
	}
	return all
}

func (p *parser) assignment() *node {
	if t, after := p.tok(), p.ahead(1); t.kind == tokString && (after.is(",") || after.closes()) {
		return p.node(nodeString, p.next(), nil, nil)
	}
	p.enter()
	n := p.binary(1)
	switch t := p.tok(); {
	case t.kind != tokPunct:
	case t.text == "?":
		n = p.node(nodeChoice, p.next(), n, nil)
		yes := p.assignment()
		p.eat(":")
		n.list = []*node{yes, p.assignment()}
	case t.text[len(t.text)-1] == '=':
		n = p.node(nodeAssign, p.next(), n, p.assignment())
	}
	p.depth--
	return n
}

func (p *parser) binary(lowest int) *node {
	n := p.unary()
	for {
		t := p.tok()
		if (t.word("as") || t.word("satisfies")) && !t.newline {
			p.next()
			p.skipType()
			continue
		}
		level := precedence(t)
		if level < lowest {
			return n
		}
		n = p.node(nodeBinary, p.next(), n, p.binary(level+1))
	}
}

func (p *parser) unary() *node {
	t := p.tok()
	if t.kind == tokPunct || t.kind == tokName {
		switch t.text {
		case "!", "-", "+", "~", "++", "--", "typeof", "void", "delete", "await", "yield", "...":
			p.next()
			p.enter()
			defer func() { p.depth-- }()
			if t.text == "..." {
				return p.node(nodeSpread, t, p.assignment(), nil)
			}
			return p.node(nodeUnary, t, p.unary(), nil)
		case "<":
			p.skipTypeArguments()
		}
	}
	return p.postfix(p.primary(), true)
}

func (p *parser) postfix(n *node, calls bool) *node {
	for {
		t := p.tok()
		if t.kind != tokPunct {
			return n
		}
		switch t.text {
		case ".", "?.":
			p.next()
			if name := p.tok(); name.kind == tokName {
				n = p.node(nodeMember, name, n, p.node(nodeString, p.next(), nil, nil))
			}
		case "[":
			n = p.node(nodeMember, t, n, p.sequence((*parser).assignment))
		case "(":
			if !calls {
				return n
			}
			n = p.node(nodeCall, t, n, nil)
			n.list = p.group((*parser).assignment)
		case "`":
			n = p.node(nodeCall, t, n, nil)
			n.list = []*node{p.primary()}
		case "!", "++", "--":
			if t.newline {
				return n
			}
			if p.next(); t.text != "!" {
				n = p.node(nodeUnary, t, n, nil)
			}
		case "<":
			start := p.pos
			if !p.skipTypeArguments() || !p.tok().is("(") {
				p.pos = start
				return n
			}
		default:
			return n
		}
	}
}

func (p *parser) primary() *node {
	t := p.tok()
	switch t.kind {
	case tokString:
		return p.node(nodeString, p.next(), nil, nil)
	case tokNumber:
		return p.node(nodeNumber, p.next(), nil, nil)
	case tokRegexp:
		return p.node(nodeRegexp, p.next(), nil, nil)
	case tokName:
		return p.word()
	case tokPunct, tokEnd:
	}
	switch t.text {
	case "(":
		if p.arrowAhead() {
			return p.function("=>")
		}
		return p.sequence((*parser).assignment)
	case "[":
		n := p.node(nodeArray, t, nil, nil)
		gap := p.ahead(1).is(",") // as in [, second]
		if n.list = p.group((*parser).assignment); gap {
			n.list = append([]*node{nil}, n.list...)
		}
		return n
	case "{":
		return p.object((*parser).property)
	case "`":
		n := p.node(nodeTemplate, t, nil, nil)
		n.list = p.group((*parser).templatePart)
		return n
	}
	return p.node(nodeUnknown, t, nil, nil)
}

func (p *parser) templatePart() *node {
	if p.tok().is("(") {
		return p.sequence((*parser).assignment)
	}
	return p.primary()
}

// word reads an operand that starts with a name or keyword.
func (p *parser) word() *node {
	t := p.next()
	switch after := p.tok(); {
	case after.is("=>"):
		n := p.node(nodeFunction, p.next(), nil, nil)
		n.list, n.a = []*node{p.node(nodeName, t, nil, nil)}, p.arrowBody()
		return n
	case t.text == "function":
		p.eat("*")
		if p.tok().kind == tokName {
			p.next()
		}
		return p.function("")
	case t.text == "async" && (after.kind == tokName || after.is("(") || after.is("<")),
		t.text == "new" && !after.is("."), t.text == "class":
		p.enter()
		defer func() { p.depth-- }()
		return p.prefixed(t)
	}
	return p.node(nodeName, t, nil, nil)
}

func (p *parser) prefixed(keyword *token) *node {
	switch keyword.text {
	case "async":
		p.skipTypeArguments()
		return p.primary()
	case "new":
		n := p.node(nodeCall, keyword, p.postfix(p.primary(), false), nil)
		if p.tok().is("(") {
			n.list = p.group((*parser).assignment)
		}
		return n
	}
	n := p.node(nodeClass, keyword, nil, nil)
	if p.tok().kind == tokName && !p.tok().word("extends") {
		p.next()
	}
	p.skipTypeArguments()
	if p.eatWord("extends") {
		n.a = p.postfix(p.primary(), true)
		p.skipTypeArguments()
	}
	for p.eatWord("implements") || p.eat(",") {
		p.skipType()
	}
	if p.tok().is("{") {
		n.b = p.object((*parser).field)
	}
	return n
}

func (p *parser) arrowAhead() bool {
	start := p.pos
	if p.tok().partner == 0 {
		return false
	}
	p.pos = int(p.tok().partner) + 1
	p.skipAnnotation()
	arrow := p.tok().is("=>")
	p.pos = start
	return arrow
}

// function reads from the parameters on.
func (p *parser) function(style string) *node {
	n := p.node(nodeFunction, p.tok(), nil, nil)
	n.text = style
	p.skipTypeArguments()
	if p.tok().is("(") {
		n.list = p.group((*parser).parameter)
	}
	p.skipAnnotation()
	if p.eat("=>") || p.tok().is("{") {
		n.a = p.arrowBody()
	}
	return n
}

func (p *parser) arrowBody() *node {
	if p.tok().is("{") {
		return p.block()
	}
	return p.node(nodeReturn, p.tok(), p.assignment(), nil)
}

// parameter gives a name the left side "this" if a modifier makes it a field too.
func (p *parser) parameter() *node {
	t, field := p.tok(), p.skipModifiers()
	rest := p.eat("...")
	n := p.postfix(p.primary(), true)
	if field && n.kind == nodeName {
		n.a = p.node(nodeName, &token{text: "this", line: t.line}, nil, nil)
	}
	p.eat("?")
	p.skipAnnotation()
	if p.tok().is("=") {
		n = p.node(nodeAssign, p.next(), n, p.assignment())
	}
	if rest {
		return p.node(nodeSpread, t, n, nil)
	}
	return n
}

func (p *parser) object(member func(*parser) *node) *node {
	n := p.node(nodeObject, p.tok(), nil, nil)
	n.list = p.group(member)
	return n
}

func (p *parser) property() *node { return p.member(false) }
func (p *parser) field() *node    { return p.member(true) }

// member reads one entry of an object or class. A getter is a property with the text "get".
func (p *parser) member(inClass bool) *node {
	first := p.tok()
	if p.eat("@") || first.is("...") {
		p.eat("...")
		return p.node(nodeSpread, first, p.assignment(), nil)
	}
	p.skipModifiers()
	getter := p.tokens[p.pos-1].word("get")
	p.eat("*")
	t := p.tok()
	n := p.node(nodeProperty, &token{line: t.line}, nil, nil)
	switch {
	case t.is("["):
		n.a = p.sequence((*parser).assignment)
	case t.is("{"):
		return p.node(nodeSpread, t, p.block(), nil)
	case t.kind == tokPunct:
		return p.node(nodeSpread, t, p.assignment(), nil)
	default:
		n.a = p.node(nodeString, p.next(), nil, nil)
	}
	_ = p.eat("?") || p.eat("!")
	if inClass {
		p.skipAnnotation()
	}
	switch after := p.tok(); {
	case after.is("<"), after.is("(") && (after.partner == 0 || p.bodyAfter(int(after.partner))):
		if n.b = p.function(""); getter {
			n.text = "get"
		}
	case after.is("("), after.is("."): // a statement where a fragment left a brace open
		return p.node(nodeSpread, t, p.postfix(p.node(nodeName, t, nil, nil), true), nil)
	case p.eat(":"), inClass && p.eat("="):
		n.b = p.assignment()
	case after.is("="):
		n.b = p.node(nodeAssign, p.next(), p.node(nodeName, t, nil, nil), p.assignment())
	case !inClass:
		n.b = p.node(nodeName, t, nil, nil)
	}
	return n
}

func (p *parser) bodyAfter(i int) bool { return p.tokens[i+1].is("{") || p.tokens[i+1].is(":") }
