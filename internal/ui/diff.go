package ui

import (
	"fmt"

	"github.com/aymanbagabas/go-udiff"
)

// What one page compares and shows, over all its files.
const (
	maxDiffInput = 4 << 20
	maxDiffLines = 4000
)

// A Change is a file that differs between two revisions of a skill.
type Change struct {
	Path string
	Kind string // added, removed or changed
	URL  string // the file's page, if any
	Note string // what changed besides the content, if anything
	Size int64  // of both revisions together
	// Read returns both revisions. An absent one is empty.
	Read func() (before, after []byte, err error)
}

// A FileDiff is one item of the "diff" view.
type FileDiff struct {
	Change
	Added, Removed int
	Hunks          [][]DiffLine
	Omitted        string // why some or all of the lines are not shown
}

// A DiffLine is one line of a [FileDiff].
type DiffLine struct {
	Kind     string // add, del or same
	Old, New int    // its number in each revision that has it
	Text     string
}

// Diff compares the files line by line. Those past the page's limits are listed but never read.
func Diff(changes []Change) ([]FileDiff, error) {
	diffs := make([]FileDiff, len(changes))
	input, lines := int64(maxDiffInput), maxDiffLines
	for i, c := range changes {
		d := &diffs[i]
		d.Change = c
		switch {
		case c.Size > 2*maxShownSize:
			d.Omitted = "This file is too large to compare here."
		case c.Size > input || lines == 0:
			d.Omitted = "There are too many changes to show them all. Open the file to read it."
		default:
			input -= c.Size
			if err := d.compare(&lines); err != nil {
				return nil, fmt.Errorf("compare %s: %w", c.Path, err)
			}
		}
	}
	return diffs, nil
}

// compare fills in d, and takes the lines that it shows from budget.
func (d *FileDiff) compare(budget *int) error {
	oldData, newData, err := d.Read()
	if err != nil {
		return err
	}
	before, wasText := asText(oldData)
	after, isText := asText(newData)
	if !wasText || !isText {
		d.Omitted = "This file is not text."
		return nil
	}
	unified, err := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), udiff.DefaultContextLines)
	if err != nil {
		return err
	}
	for _, h := range unified.Hunks {
		var shown []DiffLine
		oldNumber, newNumber := h.FromLine, h.FromLine+d.Added-d.Removed
		for _, l := range h.Lines {
			line := DiffLine{"same", oldNumber, newNumber, withoutEnd(l.Content)}
			switch l.Kind {
			case udiff.Insert:
				line.Kind, line.Old = "add", 0
				d.Added++
				newNumber++
			case udiff.Delete:
				line.Kind, line.New = "del", 0
				d.Removed++
				oldNumber++
			default:
				oldNumber, newNumber = oldNumber+1, newNumber+1
			}
			if *budget == 0 {
				d.Omitted = "The rest of the changes are not shown. Open the file to read it."
				continue
			}
			*budget--
			shown = append(shown, line)
		}
		if len(shown) > 0 {
			d.Hunks = append(d.Hunks, shown)
		}
	}
	return nil
}
