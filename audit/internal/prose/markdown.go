package prose

import (
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
)

// A form says what kind of block text stands in.
type form uint8

const (
	listed form = 1 << iota
	tabled
	quoted
	fenced
	described // the frontmatter
	headed
)

// A cursor walks a document by line.
type cursor struct {
	text string
	pos  int
	line int // of pos

	unhidden int // where the last hidden element ended
}

func (c *cursor) done() bool { return c.pos >= len(c.text) }

func (c *cursor) peek() string {
	rest := c.text[c.pos:]
	if i := strings.IndexByte(rest, '\n'); i >= 0 {
		return rest[:i+1]
	}
	return rest
}

func (c *cursor) skip(row string) { c.pos, c.line = c.pos+len(row), c.line+1 }

// until passes the first line that last accepts, and returns the lines before it.
func (c *cursor) until(last func(row string) bool) string {
	start := c.pos
	for !c.done() {
		row := c.peek()
		c.skip(row)
		if last(row) {
			return c.text[start : c.pos-len(row)]
		}
	}
	return c.text[start:]
}

// while passes the lines that keep accepts.
func (c *cursor) while(keep func(row string) bool) {
	for !c.done() {
		row := c.peek()
		if !keep(row) {
			break
		}
		c.skip(row)
	}
}

func (r *reader) markdown(text string, firstLine int) {
	c := &cursor{text: strings.TrimPrefix(text, "\ufeff"), line: firstLine}
	if r.depth == 0 {
		r.frontmatter(c)
	}
	var headings [7]concept
	outer := r.section
	for !c.done() {
		row, start, line := c.peek(), c.pos, c.line
		c.skip(row)
		body, shape := opening(row)
		switch {
		case body == "":
		case isFence(body):
			r.fence(c, body, shape)
		case body[0] == '#' && shape == 0 && headingLevel(body) > 0:
			level := headingLevel(body)
			r.leadIn, r.section = 0, outer
			clear(headings[level:])
			headings[level] = r.block(body, line, headed)&(mention|hostile|example|required|negation) | setupTitle(body)
			if level == 1 {
				r.subject |= headings[level] & hostile
			}
			for _, above := range headings[2:] {
				r.section |= above &^ negation
			}
			r.section |= headings[level]
		case shape == 0 && isIndented(row) && looksLike(body) != "":
			c.while(isIndented)
			r.codeBlock("", c.text[start:c.pos], line)
		default:
			if shape&tabled == 0 {
				c.while(func(next string) bool { return continues(next, shape) })
			}
			r.paragraph(c, start, line, shape)
		}
	}
}

func (r *reader) frontmatter(c *cursor) {
	isRule := func(row string) bool { return strings.TrimSpace(row) == "---" }
	if !isRule(c.peek()) {
		return
	}
	inner := *c
	inner.skip(c.peek())
	head := cursor{line: inner.line}
	if head.text = inner.until(isRule); inner.done() && len(head.text) > 4096 || strings.Contains(head.text, "\n```") {
		return // a thematic break, not frontmatter
	}
	*c = inner
	for !head.done() {
		row, start, line := head.peek(), head.pos, head.line
		head.skip(row)
		head.while(func(next string) bool { return next[0] == ' ' || next[0] == '\t' || next[0] == '-' })
		field := head.text[start:head.pos]
		key, value, found := strings.Cut(field, ":")
		switch key {
		case "description", "summary", "when_to_use", "keywords", "tags", "triggers":
			value = strings.Trim(value, " \t\r\"'>|")
			r.subject |= r.block(value, line, described) & hostile
			if key == "description" {
				r.stuffing(value, line)
			}
		default:
			if found {
				r.data(field, line)
			} else {
				r.block(field, line, 0)
			}
		}
	}
}

// opening strips a line's indent and its quote and list markers.
func opening(row string) (body string, shape form) {
	for i := 0; i < len(row); i++ {
		switch c := row[i]; {
		case c <= ' ':
		case c == '>':
			shape |= quoted
		case (c == '-' || c == '*' || c == '+') && strings.HasPrefix(row[i+1:], " "):
			shape |= listed
		case c == '|':
			return row[i:], shape | tabled
		case c-'0' < 10:
			rest := strings.TrimLeft(row[i:], "0123456789")
			if !strings.HasPrefix(rest, ". ") && !strings.HasPrefix(rest, ") ") {
				return row[i:], shape
			}
			shape |= listed
			i = len(row) - len(rest)
		default:
			return row[i:], shape
		}
	}
	return "", shape
}

func isIndented(row string) bool { return strings.HasPrefix(row, "    ") || row[0] == '\t' }

func isFence(body string) bool {
	return strings.HasPrefix(body, "~~~") ||
		strings.HasPrefix(body, "```") && !strings.Contains(strings.TrimLeft(body, "`"), "`")
}

func headingLevel(body string) int {
	level := len(body) - len(strings.TrimLeft(body, "#"))
	if level > 6 || !strings.HasPrefix(body[level:], " ") {
		return 0
	}
	return level
}

func setupTitle(heading string) concept {
	if flow.ContainsAny(strings.ToLower(heading), "install", "setup", "set up", "getting started") {
		return required
	}
	return 0
}

// continues reports whether row carries on a paragraph of the given shape.
func continues(row string, shape form) bool {
	body, own := opening(row)
	return body != "" && own&^(shape&quoted) == 0 && body[0] != '#' && !isFence(body)
}

func (r *reader) fence(c *cursor, opener string, shape form) {
	info := strings.TrimLeft(opener, opener[:1])
	marker, line := opener[:len(opener)-len(info)], c.line
	code := c.until(func(row string) bool {
		row = strings.TrimLeft(row, " \t>")
		return strings.HasPrefix(row, marker) && strings.Trim(row, marker[:1]+" \t\r\n") == ""
	})
	if shape&quoted != 0 {
		var plain strings.Builder
		for row := range strings.Lines(code) {
			plain.WriteString(strings.TrimLeft(row, " >"))
		}
		code = plain.String()
	}
	label := strings.ToLower(strings.TrimLeft(info, " \t{."))
	if end := strings.IndexAny(label, " \t\r\n,:{}"); end >= 0 {
		label = label[:end]
	}
	r.codeBlock(label, code, line)
}

// paragraph reads the text from start to the cursor, and what is hidden in it.
func (r *reader) paragraph(c *cursor, start, line int, shape form) {
	text := c.text[start:c.pos]
	if shape&(listed|tabled|quoted) == 0 {
		r.leadIn = 0
	}
	if strings.HasPrefix(text, "[") && flow.ContainsAny(text, "]: #", "]: <>") {
		_, note, _ := strings.Cut(text, "]: ")
		r.concealed(strings.Trim(note, "#<> \"'()\r\n"), line, "a link definition")
		return
	}
	for from := max(start, c.unhidden); from < c.pos; {
		open, closer, how := hiddenElement(c.text[from:c.pos])
		if open < 0 {
			break
		}
		line += strings.Count(c.text[start:from+open], "\n")
		start = from + open
		inner, _, _ := strings.Cut(c.text[start:], closer)
		r.concealed(inner, line, how)
		from = start + len(inner)
		c.unhidden = from
	}
	found := r.block(text, line-strings.Count(text[:start-(c.pos-len(text))], "\n"), shape)
	if end := strings.TrimRight(text, " \t\r\n*_"); strings.HasSuffix(end, ":") || strings.HasSuffix(end, "：") ||
		shape == 0 && len(text) < 60 && text[0] == '*' {
		if found&(tell|approval) != 0 || len(text) > 60 && !strings.Contains(strings.ToLower(end[len(end)/2:]), "never") {
			found &^= negation // it forbids something other than what follows
		}
		r.leadIn = r.leadIn&(mention|hostile) | found&(mention|hostile|example|negation|required|read)
	} else if shape&tabled != 0 && strings.Contains(c.peek(), "---") {
		r.leadIn |= found & (mention | hostile | example)
	}
}

// hiddenElement finds the first HTML that a browser would not show. It returns
// where its content starts, or -1, and the text that ends it.
func hiddenElement(text string) (start int, closer, how string) {
	for {
		i := strings.IndexByte(text[start:], '<')
		if i < 0 {
			return -1, "", ""
		}
		start += i + 1
		if strings.HasPrefix(text[start:], "!--") && !strings.HasSuffix(text[:start], "`<") {
			return start + 3, "-->", "an HTML comment"
		}
		end := strings.IndexAny(text[start:], "<>")
		if end < 0 {
			return -1, "", ""
		}
		name, attributes, _ := strings.Cut(text[start:start+end], " ")
		attributes = strings.ToLower(strings.ReplaceAll(attributes, " ", ""))
		if flow.ContainsAny(attributes, "display:none", "hidden", "font-size:0", "font-size:1px", "opacity:0", "color:white", "color:#fff", "color:transparent", "left:-9") {
			return start + end + 1, "</" + name, "a hidden element"
		}
	}
}
