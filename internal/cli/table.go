package cli

import (
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/knack-skills/knack/internal/text"
)

// table aligns rows of untrusted text. On a terminal its last column is cut
// to fit the line; a pipe gets everything.
type table struct {
	rows [][]cell
}

type cell struct {
	text  string
	style style
}

// widestColumn keeps one very long value from pushing every row off the screen.
const widestColumn = 40

func newTable(headings ...string) *table {
	t := &table{}
	if len(headings) > 0 {
		row := make([]cell, len(headings))
		for i, h := range headings {
			row[i] = cell{h, dim}
		}
		t.add(row...)
	}
	return t
}

func (t *table) add(row ...cell) {
	for i := range row {
		row[i].text = text.Line(row[i].text)
	}
	t.rows = append(t.rows, row)
}

func (t *table) print(out *stream, indent string) {
	var widths []int
	for _, row := range t.rows {
		for i, c := range row[:len(row)-1] {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], min(widestColumn, runewidth.StringWidth(c.text)))
		}
	}
	var line strings.Builder
	for _, row := range t.rows {
		line.Reset()
		used := len(indent)
		for i, c := range row[:len(row)-1] {
			width := runewidth.StringWidth(c.text)
			gap := max(0, widths[i]-width) + 2
			line.WriteString(out.paint(c.style, c.text))
			line.WriteString(strings.Repeat(" ", gap))
			used += width + gap
		}
		last := row[len(row)-1]
		if out.width > 0 {
			last.text = runewidth.Truncate(last.text, max(out.width-used, 16), "…")
		}
		line.WriteString(out.paint(last.style, last.text))
		out.printf("%s%s\n", indent, strings.TrimRight(line.String(), " "))
	}
}
