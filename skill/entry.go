package skill

import (
	"fmt"
	"strings"

	"github.com/knack-skills/knack/internal/json5"
)

const (
	maxEntries     = 1000
	codeTooComplex = "frontmatter-too-complex"
	wideColon      = "："
)

// An entry is one top-level key of the frontmatter with all the lines of its
// value. Entries are read apart, so that a slip in one costs no other.
type entry struct {
	key   string // as written; "" for stray text
	field string // the key that it stands for, if it is one that is read
	line  int

	start, end int    // in reader.src, without the last line break
	text       string // src[start:end], with any repairs
	valueAt    int    // in text, just after the colon

	value *json5.Node
	// origin is the offset in text from which the value's offsets count.
	origin int
	edit   edit
}

// An edit is what Fix must do to an entry.
type edit uint8

const (
	keep       edit = iota
	writeText       // text holds the repair
	writeValue      // write the value anew
	commentOut
)

func (e *entry) needs(edit edit) { e.edit = max(e.edit, edit) }

// raw is the text of the value.
func (e *entry) raw() string { return trimBlank(e.text[e.valueAt:]) }

// keyLine is the part of the value that shares the key's line.
func (e *entry) keyLine() string {
	line, _, _ := strings.Cut(e.text[e.valueAt:], "\n")
	return trimBlank(line)
}

// lineOf gives the file's line for an offset in the entry's value.
func (e *entry) lineOf(offset int) int {
	return e.line + strings.Count(e.text[:min(e.origin+offset, len(e.text))], "\n")
}

// setKey rewrites the text up to the value.
func (e *entry) setKey(indent, key string) {
	rest := e.text[e.valueAt:]
	if rest != "" && !isBlank(rest[0]) {
		rest = " " + rest
	}
	head := indent + key + ":"
	e.origin += len(head) + len(rest) - len(e.text)
	e.origin = max(e.origin, 0)
	e.text, e.valueAt = head+rest, len(head)
	e.needs(writeText)
}

// splitEntries divides the frontmatter by its lines' indentation.
func (r *reader) splitEntries() {
	src := r.src
	if strings.HasPrefix(trimBlank(src), "{") {
		r.readFlowDocument()
		return
	}
	r.entries = make([]entry, 0, min(strings.Count(src, "\n")+1, 8))
	var last *entry
	margin, number, heldUntil := -1, r.lineOf(r.layout.start)-1, 0
	for pos, next := 0, 0; pos < len(src); pos = next {
		line, _, _ := strings.Cut(src[pos:], "\n")
		next, number = pos+len(line)+1, number+1
		line = strings.TrimSuffix(line, "\r")
		depth := indentOf(line)
		content := line[depth:]
		if content == "" || content[0] == '#' && (last == nil || depth <= margin) {
			continue
		}
		if margin < 0 {
			margin = depth
			if !strings.Contains(line[:depth], "\t") {
				r.indent = line[:depth]
			}
		}
		key, valueAt := cutKey(content)
		if last != nil && pos >= heldUntil && depth <= margin {
			heldUntil = openUntil(src, last, key)
		}
		if last != nil && (pos < heldUntil || continues(last, content, key, depth > margin)) {
			last.end = pos + len(line)
			last.text = src[last.start:last.end]
			continue
		}
		if len(r.entries) == maxEntries {
			r.fail(codeTooComplex, number, "move the data into another file",
				fmt.Sprintf("the frontmatter has more than %d keys", maxEntries))
			return
		}
		r.entries = append(r.entries, entry{key: key, field: fieldFor(key), line: number,
			start: pos, end: pos + len(line), text: line, valueAt: depth + valueAt})
		last = &r.entries[len(r.entries)-1]
	}
}

// continues reports whether a line belongs to the entry before it.
func continues(last *entry, content, key string, indented bool) bool {
	if indented {
		// A known key below a finished scalar is only indented by mistake.
		if !isMainField(fieldFor(key)) {
			return true
		}
		value := last.keyLine()
		return value == "" || strings.IndexByte(`|>{["'&!#`, value[0]) >= 0
	}
	switch {
	case key != "":
		return false
	case content == "-", strings.HasPrefix(content, "- "), strings.IndexByte("{}[]", content[0]) >= 0:
		return true
	case strings.HasPrefix(content, "<<<<"), strings.HasPrefix(content, "===="), strings.HasPrefix(content, ">>>>"):
		return false // a merge conflict's markers
	}
	return last.field == keyDescription || last.key == ""
}

// openUntil returns the offset at which a bracket or quote that e leaves open
// is closed, or 0. Lines up to there are part of e, however they are indented.
func openUntil(src string, e *entry, nextKey string) int {
	raw := e.raw()
	if raw == "" || e.key == "" {
		return 0
	}
	from := e.start + e.valueAt + strings.IndexByte(e.text[e.valueAt:], raw[0])
	switch first, last := raw[0], raw[len(raw)-1]; {
	case first == '{' && last != '}', first == '[' && last != ']':
		return from + closingBracket(src[from:])
	case (first == '"' || first == '\'') && (last != first || len(raw) == 1) && fieldFor(nextKey) == "":
		line, _, _ := strings.Cut(src[from+closingQuote(src[from:]):], "\n")
		if trimBlank(line) == raw[:1] {
			return from + closingQuote(src[from:]) + 1
		}
	}
	return 0
}

// closingBracket returns the length of the bracketed text that s starts with, or 0.
func closingBracket(s string) int {
	depth, previous := 0, byte(',')
	for i := 0; i < len(s); i++ {
		switch c := s[i]; c {
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return i + 1
			}
		case '"', '\'':
			if strings.IndexByte("{[,:", previous) >= 0 {
				n := closingQuote(s[i:])
				if n == 0 {
					return 0
				}
				i += n
			}
		}
		if !isBlank(s[i]) {
			previous = s[i]
		}
	}
	return 0
}

// closingQuote returns the index of the quote that matches s[0], or 0.
func closingQuote(s string) int {
	for i := 1; i < len(s); i++ {
		switch {
		case s[0] == '"' && s[i] == '\\', s[0] == '\'' && strings.HasPrefix(s[i:], "''"):
			i++
		case s[i] == s[0]:
			return i
		}
	}
	return 0
}

// cutKey returns the key that a line starts with, and the offset after its
// colon. A known key may lack the space after the colon, or use a wide one.
func cutKey(line string) (key string, valueAt int) {
	if line[0] == '"' || line[0] == '\'' {
		n := closingQuote(line)
		if rest := line[n+1:]; n > 1 && strings.HasPrefix(rest[indentOf(rest):], ":") {
			return line[1:n], n + indentOf(rest) + 2
		}
		return "", 0
	}
	if strings.IndexByte("{}[]#`*>|,", line[0]) >= 0 || strings.HasPrefix(line, "- ") {
		return "", 0
	}
	for i := 1; i < len(line); i++ {
		switch {
		case line[i] == ':' && (i+1 == len(line) || isBlank(line[i+1])):
			return trimBlank(line[:i]), i + 1
		case i > maxFieldBytes:
		case line[i] == ':' && fieldFor(line[:i]) != "":
			return line[:i], i + 1
		case line[i] == wideColon[0] && strings.HasPrefix(line[i:], wideColon) && fieldFor(line[:i]) != "":
			return line[:i], i + len(wideColon)
		}
	}
	return "", 0
}

func indentOf(line string) int {
	n := 0
	for n < len(line) && (line[n] == ' ' || line[n] == '\t') {
		n++
	}
	return n
}

// trimBlank trims what YAML takes for white space, which is less than Unicode's.
func trimBlank(s string) string {
	for s != "" && isBlank(s[0]) {
		s = s[1:]
	}
	for s != "" && isBlank(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return s
}
