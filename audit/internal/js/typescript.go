package js

// maxTypeTokens bounds the look ahead that tells f<T>(x) from a comparison.
const maxTypeTokens = 128

func (p *parser) skipAnnotation() {
	if p.eat(":") {
		p.skipType()
	}
}

func (p *parser) skipType() {
	for {
		_ = p.eat("|") || p.eat("&")
		for p.eatWord("typeof") || p.eatWord("keyof") || p.eatWord("readonly") || p.eatWord("new") || p.eatWord("asserts") {
			continue
		}
		t := p.tok()
		switch {
		case t.kind != tokPunct:
			p.next()
			p.skipTypeArguments()
		case !p.skipGroup():
			return
		}
		for p.tok().is("[") && !p.tok().newline && p.skipGroup() {
			continue
		}
		more := t.is("(") && p.eat("=>") || p.eat(".") || p.eatWord("is") || p.tok().is("|") || p.tok().is("&")
		if !more {
			return
		}
	}
}

func (p *parser) skipGroup() bool {
	end := int(p.tok().partner)
	if end <= p.pos {
		return false
	}
	p.pos = end + 1
	return true
}

// skipTypeArguments steps over <...> unless it holds a call, which makes it code.
func (p *parser) skipTypeArguments() bool {
	if !p.tok().is("<") {
		return false
	}
	angles, brackets := 0, 0
	for i := range maxTypeTokens {
		t := p.ahead(i)
		if t.kind != tokPunct {
			continue
		}
		switch t.text {
		case "<":
			angles++
		case ">", ">>", ">>>":
			if angles -= len(t.text); angles <= 0 {
				if brackets != 0 {
					return false
				}
				p.pos += i + 1
				return true
			}
		case "(", "`":
			if before := p.ahead(i - 1); before.kind == tokName || before.closes() || before.is("?.") {
				return false
			}
			brackets++
		case "[", "{":
			brackets++
		case ")", "]", "}":
			if brackets--; brackets < 0 {
				return false
			}
		case ";":
			if brackets == 0 {
				return false
			}
		case ",", ".", "|", "&", ":", "?", "=>", "...":
		default:
			return false
		}
	}
	return false
}

// skipTypeDeclaration steps over "type T = ..." or "interface T {...}".
func (p *parser) skipTypeDeclaration() bool {
	start := p.pos
	alias := p.next().text == "type"
	p.next()
	p.skipTypeArguments()
	for p.eatWord("extends") || p.eat(",") {
		p.skipType()
	}
	if alias && p.eat("=") || !alias && p.tok().is("{") {
		p.skipType()
		return true
	}
	p.pos = start
	return false
}

// skipModifiers steps over the words before a member's or parameter's name.
func (p *parser) skipModifiers() (found bool) {
	for p.tok().kind == tokName {
		if after := p.ahead(1); after.kind == tokPunct && !after.is("[") && !after.is("*") && !after.is("{") {
			break
		}
		switch p.tok().text {
		case "public", "private", "protected", "readonly", "static", "abstract", "override", "declare", "async", "get", "set":
			p.next()
			found = true
		default:
			return found
		}
	}
	return found
}
