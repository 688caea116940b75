package skill

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/knack-skills/knack/internal/json5"
)

func (r *reader) readValues() {
	for i := range r.entries {
		e := &r.entries[i]
		if e.value == nil {
			r.readValue(e)
		}
		if r.fatal != nil {
			return
		}
		if m, ok := repeatedMember(e.value); ok {
			r.warn(codeRepeatedKey, e.lineOf(m.Start), "keep one of them"+orFix,
				"%s is repeated; OpenClaw drops the skill", cite(m.Key))
			e.value = mergeRepeats(e.value)
			e.needs(writeValue)
		}
	}
}

// readValue tries the quick readers, then YAML, then repairs.
func (r *reader) readValue(e *entry) {
	if e.key == "" {
		r.readStray(e)
		return
	}
	if !utf8.ValidString(e.text) {
		r.warn("not-utf-8", e.line, "save the file as UTF-8", "%s holds bytes that are not UTF-8", cite(e.key))
		head := strings.ToValidUTF8(e.text[:e.valueAt], "\uFFFD")
		e.text, e.valueAt = head+strings.ToValidUTF8(e.text[e.valueAt:], "\uFFFD"), len(head)
	}
	r.repairKey(e)
	if e.field == keyDescription && r.readHash(e) {
		return
	}
	if r.indent == "" && madeOf(e.key, alphanumeric+"-_") {
		if e.value = simpleValue(e.text[e.valueAt:]); e.value != nil {
			return
		}
	}
	if r.readJSON(e) {
		return
	}

	value, err := r.yaml.value(e.text)
	if err != nil && strings.Contains(err.Error(), "unknown anchor") {
		value, err = r.readAliased(e, err)
	}
	switch {
	case r.tooComplex(e.line, err):
	case err != nil:
		r.repair(e, err)
	case isCollection(value) && e.field == keyMetadata && strings.Contains(e.keyLine(), ":"):
		e.value = value
		r.metadataIgnored(e)
	case leavesMargin(e) && (isCollection(value) && strings.ContainsAny(e.raw()[:1], "{[") || strings.ContainsAny(e.raw()[:1], `"'`)):
		e.value = value
		r.needsIndent(e)
	default:
		e.value = value
	}
}

func (r *reader) tooComplex(line int, err error) bool {
	if !errors.Is(err, errTooDeep) && !errors.Is(err, errAliasBomb) {
		return false
	}
	r.fail(codeTooComplex, line, "write the values out plainly", err.Error())
	return true
}

// readAliased resolves an alias whose anchor is in another entry.
func (r *reader) readAliased(e *entry, cause error) (*json5.Node, error) {
	y := &r.yaml
	if !y.triedWhole {
		var err error
		y.triedWhole = true
		if y.whole, err = y.mapping(r.src); r.tooComplex(e.line, err) {
			return nil, err
		}
	}
	if value := y.whole.Get(e.key); value != nil {
		e.origin = 0
		return value, nil
	}
	return nil, cause
}

// readFlowDocument reads frontmatter that is one {...} mapping. Its entries
// have no place of their own in the text, so Fix cannot rewrite them.
func (r *reader) readFlowDocument() {
	line := r.lineOf(r.layout.start)
	doc, err := r.yaml.mapping(r.src)
	if err == nil && len(doc.Members) > maxEntries {
		err = errNotMapping
	}
	if r.tooComplex(line, err) {
		return
	}
	if err != nil {
		cause, down := yamlProblem(err)
		r.fail(codeYAML, line+down, "write one key: value on each line", "the frontmatter is not valid YAML: "+cause)
		return
	}
	for _, m := range doc.Members {
		r.entries = append(r.entries, entry{key: m.Key, field: fieldFor(m.Key), value: m.Value,
			line: line + strings.Count(r.src[:m.Start], "\n")})
	}
}

// readJSON reads a value that is JSON5, and reports where OpenClaw, which
// takes it for YAML first, would fail.
func (r *reader) readJSON(e *entry) bool {
	raw := e.raw()
	if !strings.HasPrefix(raw, "{") {
		return false
	}
	value, err := json5.Parse([]byte(raw))
	if err != nil {
		return false
	}
	e.value, e.origin = value, e.valueAt+strings.IndexByte(e.text[e.valueAt:], '{')
	multiline := strings.Contains(raw, "\n")
	switch {
	case value.End < len(raw), strings.Contains(raw, `\'`), multiline && hasJSON5Only(raw, value):
		r.warn(codeYAML, e.line, "write it as plain JSON"+orFix,
			"%s uses JSON5 that is not YAML, such as a comment; OpenClaw drops or misreads the skill", cite(e.key))
		e.needs(writeValue)
	case multiline && leavesMargin(e):
		r.needsIndent(e)
	case multiline && e.field == keyMetadata && strings.Contains(e.keyLine(), ":"):
		r.metadataIgnored(e)
	}
	return true
}

// hasJSON5Only looks between the values of n for a comment, or for a bare key
// that touches its value.
func hasJSON5Only(raw string, n *json5.Node) bool {
	if !isCollection(n) {
		return false
	}
	pos := n.Start
	for _, item := range n.Items {
		if strings.Contains(raw[pos:item.Start], "/") || hasJSON5Only(raw, item) {
			return true
		}
		pos = item.End
	}
	for _, m := range n.Members {
		bare := raw[m.Start] != '"' && raw[m.Start] != '\''
		touches := bare && raw[m.Value.Start-1] == ':' && !isCollection(m.Value)
		if touches || strings.Contains(raw[pos:m.Start], "/") || hasJSON5Only(raw, m.Value) {
			return true
		}
		pos = m.Value.End
	}
	return strings.Contains(raw[pos:n.End], "/")
}

// leavesMargin reports whether a value has a line that is not indented by
// spaces. A last line that only closes the value may be.
func leavesMargin(e *entry) bool {
	_, below, _ := strings.Cut(e.text, "\n")
	for below != "" {
		var line string
		line, below, _ = strings.Cut(below, "\n")
		content := trimBlank(line)
		closes := below == "" && (content == "}" || content == "]")
		if content != "" && content[0] != '#' && line[0] != ' ' && !closes {
			return true
		}
	}
	return false
}

func (r *reader) needsIndent(e *entry) {
	r.warn(codeYAML, e.line+1, "indent them with spaces"+orFix,
		"the lines of %s are not indented with spaces; OpenClaw drops the skill", cite(e.key))
	e.needs(writeValue)
}

func (r *reader) metadataIgnored(e *entry) {
	r.warn("metadata-ignored", e.line, "write it as one line of JSON, or start it on the next line"+orFix,
		"metadata starts on the key's line but that line is not whole JSON; OpenClaw ignores it, gates and all")
	e.needs(writeValue)
}

// readHash keeps an unquoted description whole where YAML would take "#general" for a comment.
func (r *reader) readHash(e *entry) bool {
	rest := e.text[e.valueAt:]
	at := strings.Index(rest, " #")
	if at < 0 || strings.ContainsAny(e.raw()[:1], `"'|>`) {
		return false
	}
	comment, _, _ := strings.Cut(rest[at+1:], "\n")
	if strings.HasPrefix(comment, "# ") {
		if trimBlank(rest[:at]) != "" {
			r.warn("description-comment", e.line, "quote the description, with or without that part",
				"the description ends before %s, which is read as a comment", cite(trimBlank(comment)))
		}
		return false
	}
	r.warn("description-cut", e.line, "put the description in quotes"+orFix,
		"the description is not quoted; OpenClaw cuts it at %s, which it takes for a comment", cite(trimBlank(comment)))
	e.takeAsText()
	return true
}

// repeatedMember finds a key that an object in n holds twice.
func repeatedMember(n *json5.Node) (json5.Member, bool) {
	if !isCollection(n) {
		return json5.Member{}, false
	}
	for _, item := range n.Items {
		if m, ok := repeatedMember(item); ok {
			return m, true
		}
	}
	seen := map[string]bool{}
	for _, m := range n.Members {
		if seen[m.Key] {
			return m, true
		}
		seen[m.Key] = true
		if m, ok := repeatedMember(m.Value); ok {
			return m, true
		}
	}
	return json5.Member{}, false
}

// mergeRepeats joins the values of repeated keys, so that no gate is lost:
// objects and lists are merged, and otherwise the last value wins.
func mergeRepeats(n *json5.Node) *json5.Node {
	for _, item := range n.Items {
		mergeRepeats(item)
	}
	index := map[string]int{}
	members := n.Members[:0]
	for _, m := range n.Members {
		if i, ok := index[m.Key]; ok {
			members[i].Value = join(members[i].Value, m.Value)
			continue
		}
		index[m.Key] = len(members)
		members = append(members, m)
	}
	n.Members = members
	for _, m := range members {
		mergeRepeats(m.Value)
	}
	return n
}

// join appends the contents of later to earlier if both are lists or objects.
func join(earlier, later *json5.Node) *json5.Node {
	if !isCollection(later) || !is(earlier, later.Kind) || earlier == later {
		return later
	}
	earlier.Items = append(earlier.Items, later.Items...)
	earlier.Members = append(earlier.Members, later.Members...)
	return earlier
}
