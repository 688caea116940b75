package content

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/knack-skills/knack/audit/internal/flow"
	"github.com/knack-skills/knack/audit/internal/rule"
)

const (
	// pieceBytes is the most text that a front end is given at once.
	pieceBytes = 2 << 20
	// maxBinaryBytes is the largest archive or document that is opened.
	maxBinaryBytes = 24 << 20
	maxSkillBytes  = 512 << 20

	// paddingLines and paddingColumns are blank space that no layout needs.
	paddingLines   = 500
	paddingColumns = 1000
)

// oneLargeFile keeps the memory of concurrent scans bounded.
var oneLargeFile sync.Mutex

// large reads a file that is longer than head.
func (r *Reader) large(name string, size int64, head []byte, rest io.Reader) error {
	if r.depth == 0 {
		oneLargeFile.Lock()
		defer oneLargeFile.Unlock()
	}
	in, format := io.MultiReader(bytes.NewReader(head), rest), formatOf(head)
	if format == plainText {
		return r.inPieces(name, in)
	}
	limit := maxBinaryBytes >> r.depth // the archives around it are in memory too
	data, err := readUpTo(in, size, limit)
	if err != nil {
		return err
	}
	if len(data) > limit {
		r.m.Incomplete(wholeFile(name), fmt.Sprintf("only the first %d MiB of this binary file were examined", limit>>20))
	}
	r.binary(name, format, data)
	_, err = io.Copy(io.Discard, in)
	return err
}

// inPieces reads text of any length, cut at line ends.
func (r *Reader) inPieces(name string, in io.Reader) error {
	var carried []byte
	for line, first := 1, true; ; first = false {
		piece, err := readUpTo(io.MultiReader(bytes.NewReader(carried), in), pieceBytes, pieceBytes)
		if err != nil {
			return err
		}
		if first && languageOf(name, asString(piece)) != jsonData && !isWord(extension(name), ".csv .tsv .svg .xml .map .log .lock") {
			r.m.Incomplete(wholeFile(name), fmt.Sprintf("text over %d MiB is read in pieces, and steps that span them are not seen", pieceBytes>>20))
		}
		more, end := len(piece) > pieceBytes, len(piece)
		for _, boundary := range []byte("\n, ") {
			if i := bytes.LastIndexByte(piece, boundary); more && i > pieceBytes/2 {
				end = i + 1
				break
			}
		}
		if s := asString(piece[:end]); strings.TrimSpace(s) != "" {
			r.text(name, line, s)
			r.flushScripts()
		}
		if !more {
			return nil
		}
		line += bytes.Count(piece[:end], []byte("\n"))
		carried = piece[end:]
	}
}

// padding reports text that blank space pushes out of a reader's sight.
func (r *Reader) padding(src *flow.Source) {
	s := src.Text
	blank := func(i int) bool { return s[i] == ' ' || s[i] == '\n' || s[i] == '\t' }
	for i := paddingLines - 1; i < len(s); i += paddingLines {
		if !blank(i) {
			continue
		}
		start := i
		for start > 0 && blank(start-1) {
			start--
		}
		for i < len(s) && blank(i) {
			i++
		}
		after, _, _ := strings.Cut(s[i:], "\n")
		wide := i-start >= paddingColumns && !strings.HasPrefix(after, "|") // a table's cell may be that wide
		if after != "" && (wide || strings.Count(s[start:i], "\n") >= paddingLines) {
			r.m.Report(src.At(lineAt(s, i)), rule.Padding, fmt.Sprintf("text follows %d blank characters", i-start), after)
			return
		}
	}
}
