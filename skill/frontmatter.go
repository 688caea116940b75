package skill

import (
	"bytes"
	"fmt"
	"unicode"

	"github.com/knack-skills/knack/internal/text"
)

const (
	fence = "---"
	// maxFrontmatterBytes is above the size of any whole file that OpenClaw reads by default.
	maxFrontmatterBytes = 256 << 10
)

// Body returns the Markdown that follows the frontmatter of a skill file, in
// UTF-8. The result may share memory with data.
func Body(data []byte) []byte {
	decoded, err := decode(data)
	if err != nil {
		return nil
	}
	return decoded[locate(decoded).body:]
}

// decode gives UTF-8 in which every line break ends in a line feed. Offsets
// into it are also offsets into the result of text.Decode.
func decode(data []byte) ([]byte, error) {
	data, err := text.Decode(data)
	if err != nil {
		return nil, err
	}
	for i, copied := 0, false; ; i++ {
		n := bytes.IndexByte(data[i:], '\r')
		if n < 0 {
			return data, nil
		}
		if i += n; i+1 < len(data) && data[i+1] == '\n' {
			continue
		}
		if !copied {
			data, copied = bytes.Clone(data), true
		}
		data[i] = '\n'
	}
}

// A layout holds the offsets of a file's parts. It is zero without frontmatter.
type layout struct {
	top        int // of the opening fence, after any preamble
	start, end int // of the entries
	body       int
	// opened and closed say that the fence is there, and is exactly three dashes.
	opened, closed bool
}

func (l layout) found() bool { return l.body > 0 }

// locate finds the frontmatter, also where a fence is late, missing or mistyped.
func locate(data []byte) layout {
	l := layout{top: skipTitle(data, skipPreamble(data, 0))}
	line, next := lineAt(data, l.top)
	switch {
	case opens(line):
		l.start, l.opened = next, string(line) == fence
	case startsMainEntry(line):
		l.start = l.top
	default:
		return layout{}
	}

	// If the closing fence is missing, a rule in the body may pose as it. Prose
	// after a heading gives that away, and the entries then end at the first
	// gap that no known key follows.
	gap, guess := -1, -1
	var keys, heading, prose bool
	for pos := l.start; pos < len(data); pos = next {
		line, next = lineAt(data, pos)
		if len(line) == 0 || line[0] == '#' {
			heading = heading || len(line) > 0
			if gap < 0 {
				gap = pos
			}
			continue
		}
		if isDashes(line) {
			if !prose && (keys || pos == l.start || gap == l.start) {
				l.end, l.body, l.closed = pos, next, string(line) == fence
				return l
			}
			next = pos
			break
		}
		isKey := bytes.IndexByte(line, ':') > 0 || startsMainEntry(line)
		keys = keys || isKey
		switch {
		case line[0] == ' ' || line[0] == '\t':
		case (gap >= 0 || prose) && startsMainEntry(line):
			prose, heading = false, false // the # line was a comment
		default:
			if guess < 0 && gap > l.start {
				guess = gap
			}
			prose = prose || heading && !isKey && bytes.IndexByte([]byte(`-{}[]"'.`), line[0]) < 0
		}
		if prose && bytes.HasPrefix(line, []byte("```")) {
			break
		}
		gap = -1
	}
	if !keys {
		return layout{}
	}
	switch {
	case guess >= 0:
		l.end = guess
	case gap >= 0:
		l.end = gap
	default:
		l.end = next
	}
	l.body = l.end
	return l
}

// skipTitle passes a first line that frontmatter plainly follows: a heading, a
// fence with a comment, or the opening of the code block that it was copied from.
func skipTitle(data []byte, pos int) int {
	line, next := lineAt(data, pos)
	if bytes.HasPrefix(line, []byte(fence+" #")) && startsMainEntry(data[next:]) {
		return next
	}
	if !bytes.HasPrefix(line, []byte("#")) && !bytes.HasPrefix(line, []byte("```")) {
		return pos
	}
	top := skipPreamble(data, next)
	if line, next = lineAt(data, top); isDashes(line) && startsMainEntry(data[next:]) {
		return top
	}
	return pos
}

// skipPreamble passes blank lines and HTML comments.
func skipPreamble(data []byte, pos int) int {
	for pos < len(data) {
		line, next := lineAt(data, pos)
		if bytes.HasPrefix(line, []byte("<!--")) {
			n := bytes.Index(data[pos:], []byte("-->"))
			if n < 0 {
				break
			}
			_, next = lineAt(data, pos+n)
		} else if len(line) > 0 {
			break
		}
		pos = next
	}
	return pos
}

// lineAt returns the line at pos without trailing blanks, and the next line's offset.
func lineAt(data []byte, pos int) (line []byte, next int) {
	end, next := len(data), len(data)
	if n := bytes.IndexByte(data[pos:], '\n'); n >= 0 {
		end, next = pos+n, pos+n+1
	}
	for end > pos && isBlank(data[end-1]) {
		end--
	}
	return data[pos:end], next
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

// isDashes includes the long dashes that editors make of three hyphens.
func isDashes(line []byte) bool {
	return len(line) >= len(fence) && (line[0] == '-' || line[0] == "—"[0]) && len(bytes.TrimLeft(line, "-–—")) == 0
}

// opens reports whether a line is meant as the opening fence, which may name
// its language or carry characters that no editor shows.
func opens(line []byte) bool {
	line = bytes.TrimFunc(line, func(c rune) bool { return unicode.IsSpace(c) || unicode.Is(unicode.Cf, c) })
	return isDashes(bytes.TrimSuffix(line, []byte("yaml")))
}

// startsMainEntry reports whether a line begins the name, description or metadata.
func startsMainEntry(line []byte) bool {
	for _, key := range [...]string{keyName, keyDescription, keyMetadata} {
		if len(line) > len(key) && bytes.EqualFold(line[:len(key)], []byte(key)) {
			rest := line[len(key):]
			return rest[0] == ':' || bytes.HasPrefix(rest, []byte(wideColon))
		}
	}
	return false
}

// readLayout decodes the file and finds its frontmatter.
func (r *reader) readLayout(data []byte) {
	const fixEncoding = "save it as UTF-8 text"
	var err error
	if r.text, err = decode(data); err != nil {
		r.fail("not-text", 0, fixEncoding, "is not text: "+err.Error())
		return
	}
	if len(bytes.TrimSpace(r.text)) == 0 {
		r.fail("empty-file", 0, "give it a name, a description and instructions", "is empty")
		return
	}
	l := locate(r.text)
	r.layout = l
	head := r.text[:l.end]
	if !l.found() {
		head = r.text
	}
	if bytes.IndexByte(head, 0) >= 0 {
		r.fail("not-text", 0, fixEncoding, "holds NUL bytes, so it is binary, or UTF-16 without a byte order mark")
		return
	}
	if isUTF16(data) {
		r.warn(codeUTF16, 0, fixEncoding+orFix, "the file is UTF-16; OpenClaw reads only UTF-8 and drops the skill")
	}
	if l.end-l.start > maxFrontmatterBytes {
		r.fail(codeTooComplex, 1, "move the text into the body",
			fmt.Sprintf("the frontmatter is %d bytes, and the limit is %d", l.end-l.start, maxFrontmatterBytes))
		return
	}
	r.src = plainIndents(string(r.text[l.start:l.end]))

	switch {
	case !l.found():
	case !l.opened:
		r.warn(codeFence, r.lineOf(l.top), "make --- the first line"+orFix,
			"the frontmatter does not open with ---; OpenClaw drops the skill")
	case l.top > 0:
		r.warn(codeFence, r.lineOf(l.top), "make --- the first line"+orFix,
			"the opening --- is not on the first line; OpenClaw drops the skill")
	case !l.closed:
		r.warn(codeFence, r.lineOf(l.end), "put a line of --- here"+orFix,
			"the frontmatter does not close with ---; OpenClaw drops the skill")
	}
}

// isUTF16 reports whether data, which has been decoded, began with a UTF-16 mark.
func isUTF16(data []byte) bool { return len(data) > 0 && data[0] >= 0xFE }

func (r *reader) lineOf(offset int) int {
	return 1 + bytes.Count(r.text[:offset], []byte("\n"))
}
