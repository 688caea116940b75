package skill

import (
	"strings"

	"github.com/knack-skills/knack/internal/json5"
)

const noBreakSpace = "\u00a0"

// plainIndents undoes the no-break spaces that indent text copied from a web
// page. Each becomes two spaces, so that every offset stays the same.
func plainIndents(src string) string {
	if !strings.Contains(src, noBreakSpace) {
		return src
	}
	var b strings.Builder
	afterMark := strings.NewReplacer(":"+noBreakSpace, ":  ", "-"+noBreakSpace, "-  ")
	for line := range strings.Lines(src) {
		content := strings.TrimLeft(line, " "+noBreakSpace)
		if indent := line[:len(line)-len(content)]; strings.Contains(indent, noBreakSpace) {
			line = strings.Repeat(" ", len(indent)) + afterMark.Replace(content)
		}
		b.WriteString(line)
	}
	return b.String()
}

// reportIndents notes the entries that plainIndents changed.
func (r *reader) reportIndents() {
	written := r.text[r.layout.start:r.layout.end]
	for i := range r.entries {
		if e := &r.entries[i]; string(written[e.start:e.end]) != r.src[e.start:e.end] {
			r.warn(codeYAML, e.line, "indent with plain spaces"+orFix,
				"%s is indented with no-break spaces, which OpenClaw does not take for an indent", cite(e.key))
			e.needs(writeText)
		}
	}
}

// repairKey mends the text before a value: its indent and its colon.
func (r *reader) repairKey(e *entry) {
	depth := indentOf(e.text)
	rest := e.text[e.valueAt:]
	key := strings.TrimSuffix(strings.TrimSuffix(e.text[depth:e.valueAt], ":"), wideColon)
	switch {
	case e.text[:depth] != r.indent:
		r.warn(codeYAML, e.line, "line it up with the other keys, without tabs"+orFix,
			"%s is wrongly indented; OpenClaw drops the skill", cite(e.key))
	case e.text[e.valueAt-1] != ':', rest != "" && !isBlank(rest[0]):
		r.warn(codeYAML, e.line, "write a plain colon and a space"+orFix,
			"%s is not followed by \": \"; OpenClaw drops the skill", cite(e.key))
	default:
		return
	}
	e.setKey(r.indent, key)
}

// readStray passes over text that belongs to no key.
func (r *reader) readStray(e *entry) {
	e.value = &json5.Node{}
	switch {
	case trimBlank(e.text) == "...": // YAML's mark for the end of a document
	case mentionsGate(e.text) && strings.ContainsAny(e.text, "{["):
		r.gateUnreadable(e.line, cite(e.raw()), "it is not key: value")
	default:
		r.warn(codeYAML, e.line, "remove it or make it a comment"+orFix,
			"%s is not key: value; OpenClaw drops the skill", cite(e.raw()))
		e.needs(commentOut)
	}
}

// repair reads an entry that is not valid YAML as its author meant it.
func (r *reader) repair(e *entry, problem error) {
	cause, down := yamlProblem(problem)
	line := e.line + min(down, strings.Count(e.text, "\n"))
	isText := e.field == keyDescription || e.field == keyName

	if strings.Contains(e.text, "\n") {
		for _, mend := range [...]struct {
			advice string
			apply  func(string) string
		}{
			{"indent with spaces, not tabs", expandTabs},
			{"put the value in quotes", func(s string) string { return quoteNested(expandTabs(s)) }},
		} {
			mended := mend.apply(e.text)
			value, err := r.yaml.value(mended)
			if r.tooComplex(line, err) {
				return
			}
			if err == nil && (!isText || !isCollection(value)) {
				r.warn(codeYAML, line, mend.advice+orFix, "%s is not valid YAML (%s); OpenClaw drops the skill", cite(e.key), cause)
				e.text, e.value = mended, value
				e.needs(writeText)
				if isCollection(value) && e.keyLine() != "" {
					e.needs(writeValue)
				}
				return
			}
		}
	}

	if holdsGate(e) {
		e.value = &json5.Node{}
		r.gateUnreadable(line, cite(e.key), cause)
		return
	}
	if openClawRepairs(e) {
		e.value = newString(literalText(e.raw()))
		return
	}
	r.warn(codeYAML, line, "put the value in quotes"+orFix,
		"%s is not valid YAML (%s) and is read as text; OpenClaw drops the skill", cite(e.key), cause)
	e.takeAsText()
}

// openClawRepairs reports whether OpenClaw too reads this invalid entry as text.
func openClawRepairs(e *entry) bool {
	raw := e.raw()
	if strings.Contains(e.text, "\n") || raw == "" || indentOf(e.text) > 0 {
		return false
	}
	// An unclosed quote or bracket swallows the lines after it, and the error lands there.
	unclosed := strings.ContainsAny(raw[:1], `"'`) && closingQuote(raw) == 0 ||
		strings.ContainsAny(raw[:1], "{[") && closingBracket(raw) == 0
	if e.key == keyDescription {
		return !unclosed
	}
	return (e.key == "summary" || e.key == "read_when") && strings.Contains(raw, ": ") && madeOf(raw[:1], alphanumeric)
}

func (e *entry) takeAsText() {
	e.value = newString(literalText(e.raw()))
	e.needs(writeValue)
}

// literalText takes a value at its face: lines joined, and enclosing quotes removed.
func literalText(raw string) string {
	if header, below, more := strings.Cut(raw, "\n"); more {
		if madeOf(trimBlank(header), "|>+-") {
			raw = below
		}
		raw = strings.Join(strings.Fields(raw), " ")
	}
	if n := len(raw); n > 1 && raw[0] == raw[n-1] && (raw[0] == '"' || raw[0] == '\'') {
		return raw[1 : n-1]
	}
	return raw
}

// expandTabs replaces the tabs that indent lines.
func expandTabs(s string) string {
	var b strings.Builder
	for line := range strings.Lines(s) {
		depth := indentOf(line)
		b.WriteString(strings.ReplaceAll(line[:depth], "\t", "    "))
		b.WriteString(line[depth:])
	}
	return b.String()
}

// quoteNested quotes the values, below an entry's first line, that YAML cannot take bare.
func quoteNested(s string) string {
	var b strings.Builder
	textDepth := -1 // the indent of the key whose | or > block we are in
	for line := range strings.Lines(s) {
		content, depth := trimBlank(line), indentOf(line)
		if content == "" || textDepth >= 0 && depth > textDepth {
			b.WriteString(line)
			continue
		}
		textDepth = -1
		value, isItem := strings.CutPrefix(content, "- ")
		value = trimBlank(value)
		key, valueAt := cutKey(value)
		value = trimBlank(value[valueAt:])
		switch {
		case madeOf(value, "|>+-"):
			textDepth = depth
		case b.Len() > 0 && (isItem || key != "") && needsQuotes(value):
			at := strings.LastIndex(line, value)
			line = line[:at] + quote(literalText(value)) + line[at+len(value):]
		}
		b.WriteString(line)
	}
	return b.String()
}

// needsQuotes reports whether a value on one line is text that YAML rejects.
// Broken brackets are left alone: they are a broken list, not text.
func needsQuotes(value string) bool {
	if value == "" {
		return false
	}
	var end int
	switch value[0] {
	case '@', '`', '%', '*':
		return true
	case '{', '#':
		return false
	case '[':
		end = closingBracket(value)
	case '"', '\'':
		if end = closingQuote(value); end > 0 {
			end++
		}
	default:
		value, _, _ = strings.Cut(value, " #")
		return strings.Contains(value, ": ") || strings.HasSuffix(value, ":")
	}
	rest := trimBlank(value[end:])
	return end > 0 && rest != "" && rest[0] != '#' && rest[0] != ','
}
