package cli

import (
	"bufio"
	"fmt"
	"os"

	"golang.org/x/term"
)

// stream is stdout or stderr. Stdout is buffered, and Main reports a failed
// write, so commands need not check each one. Text from a skill goes through
// text.Line or text.Block before it is printed.
type stream struct {
	*bufio.Writer
	file     *os.File
	terminal bool
	color    bool
	width    int // columns; 0 when not a terminal
}

func newStream(f *os.File) *stream {
	s := &stream{Writer: bufio.NewWriterSize(f, 32<<10), file: f}
	if width, _, err := term.GetSize(int(f.Fd())); err == nil {
		s.terminal, s.width = true, width
		s.color = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && enableColor(f)
	}
	return s
}

// Write passes stderr on at once: it carries progress and questions.
func (s *stream) Write(p []byte) (int, error) {
	n, err := s.Writer.Write(p)
	if err == nil && s.file == os.Stderr {
		err = s.Flush()
	}
	return n, err
}

// WriteString hides the buffer's own, which would hold stderr back.
func (s *stream) WriteString(text string) (int, error) {
	if s.file == os.Stderr {
		return s.Write([]byte(text))
	}
	return s.Writer.WriteString(text)
}

func (s *stream) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(s, format, args...)
}

type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

func (s *stream) paint(with style, text string) string {
	if !s.color || with == plain {
		return text
	}
	return "\x1b[" + string(with) + "m" + text + "\x1b[0m"
}
