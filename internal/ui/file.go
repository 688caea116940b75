package ui

import (
	"bytes"
	"html/template"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/knack-skills/knack/internal/text"
	"github.com/knack-skills/knack/skill"
)

// The most of one file that a page shows.
const (
	maxShownSize  = 512 << 10
	maxShownLines = 5000
)

// A Document is the data of the "document" view: one file, rendered or as numbered lines.
type Document struct {
	HTML   template.HTML // set if it is rendered
	Lines  []Line
	Binary bool
	Cut    bool // only the start is shown
}

// A Line is one line of a file.
type Line struct {
	Number int
	Text   string
}

// IsMarkdown reports whether [Rendered] would try to render the file.
func IsMarkdown(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return ext == ".md" || ext == ".markdown"
}

// Rendered shows a Markdown file without its frontmatter, and any other as [Source] does. page
// is as [Links.File].
func Rendered(name string, data []byte, page func(path string) string) Document {
	if _, isText := asText(data); isText && IsMarkdown(name) {
		if html, ok := Markdown(string(skill.Body(data)), Links{path.Dir(name), page}); ok && html != "" {
			return Document{HTML: html}
		}
	}
	return Source(data)
}

// Source shows the start of a file as numbered lines.
func Source(data []byte) Document {
	s, isText := asText(data)
	if !isText {
		return Document{Binary: true}
	}
	var d Document
	if len(s) > maxShownSize {
		s, d.Cut = strings.ToValidUTF8(s[:maxShownSize], ""), true
	}
	for line := range strings.Lines(s) {
		if len(d.Lines) == maxShownLines {
			d.Cut = true
			break
		}
		d.Lines = append(d.Lines, Line{len(d.Lines) + 1, withoutEnd(line)})
	}
	return d
}

func asText(data []byte) (s string, ok bool) {
	data, err := text.Decode(data)
	if err != nil || !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return "", false
	}
	return string(data), true
}

func withoutEnd(line string) string {
	return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
}
