package session

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/knack-skills/knack/internal/atomicfile"
	"github.com/knack-skills/knack/internal/model"
)

// A transcript is one line that holds the version, then one entry a line.
type entry struct {
	Time    time.Time     `json:"time"`
	Message model.Message `json:"message"`
}

const blockSize = 32 << 10

func (s *Session) transcriptPath() string { return filepath.Join(s.dir, "transcript.jsonl") }

// openTranscript checks the version and finds the end of the last whole line.
func (s *Session) openTranscript() error {
	f, err := os.OpenFile(s.transcriptPath(), os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	s.transcript = f
	head, err := bufio.NewReader(io.LimitReader(f, blockSize)).ReadBytes('\n')
	if err != nil {
		return damaged(f.Name(), fmt.Errorf("line 1: %w", err))
	}
	if err := checkVersion(f.Name(), head); err != nil {
		return err
	}
	s.start = int64(len(head))
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	torn, err := (&backReader{file: f, floor: s.start, pos: size}).line()
	s.end = size - int64(len(torn))
	return err
}

func (s *Session) closeTranscript() error {
	f := s.transcript
	if f == nil {
		return nil
	}
	s.transcript = nil
	return f.Close()
}

// Append stores State, and then adds messages. In that order, no crash leaves
// a confined skill's text in a session that is not marked as confined.
func (s *Session) Append(messages ...model.Message) error {
	if err := s.Save(); err != nil || len(messages) == 0 {
		return err
	}
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, m := range messages {
		if err := encoder.Encode(entry{time.Now().UTC().Truncate(time.Millisecond), m}); err != nil {
			return err
		}
	}
	if s.transcript == nil {
		if err := s.createTranscript(); err != nil {
			return err
		}
	}
	// Drops the part of a line that a crash or a full disk left.
	if err := s.transcript.Truncate(s.end); err != nil {
		return err
	}
	if _, err := s.transcript.WriteAt(lines.Bytes(), s.end); err != nil {
		return err
	}
	s.end += int64(lines.Len())
	return nil
}

func (s *Session) createTranscript() error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	if err := atomicfile.Write(s.transcriptPath(), fmt.Appendf(nil, "{\"version\":%d}\n", formatVersion), 0o600); err != nil {
		return err
	}
	return s.openTranscript()
}

// Messages returns the latest turns, oldest first, that fit in maxBytes as
// stored, and always the last one. It reads no further back, so its cost does
// not grow with the session. The result begins with a user's message, and a
// tool call that a crash left open has been given a result that says so.
func (s *Session) Messages(maxBytes int) ([]model.Message, error) {
	if s.transcript == nil {
		return nil, nil
	}
	var (
		messages []model.Message // newest first
		whole    int             // how many of them make whole turns
	)
	r := &backReader{file: s.transcript, floor: s.start, pos: s.end}
	for size := 0; !r.done(); {
		line, err := r.line()
		if err != nil {
			return nil, err
		}
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if size += len(line); size > maxBytes && whole > 0 {
			break
		}
		var e entry
		if err := json.Unmarshal(line, &e); err != nil {
			return nil, damaged(s.transcriptPath(), err)
		}
		if messages = append(messages, e.Message); e.Message.Role == model.RoleUser {
			whole = len(messages)
		}
	}
	messages = messages[:whole]
	slices.Reverse(messages)
	return closeCalls(messages), nil
}

// closeCalls answers each tool call that has no result, since model APIs
// refuse a conversation with one.
func closeCalls(messages []model.Message) []model.Message {
	var closed []model.Message
	var open []model.ToolCall
	answerOpen := func() {
		for _, call := range open {
			closed = append(closed, model.Message{
				Role: model.RoleTool, ToolCallID: call.ID, IsError: true,
				Text: "The turn was cut short. This call may or may not have run.",
			})
		}
	}
	for _, m := range messages {
		if m.Role == model.RoleTool {
			open = slices.DeleteFunc(open, func(call model.ToolCall) bool { return call.ID == m.ToolCallID })
		} else {
			answerOpen()
			open = slices.Clone(m.ToolCalls)
		}
		closed = append(closed, m)
	}
	answerOpen()
	return closed
}

// backReader reads lines from pos back to floor.
type backReader struct {
	file       io.ReaderAt
	floor, pos int64
	unread     []byte // starts at pos
}

func (r *backReader) done() bool { return r.pos == r.floor && len(r.unread) == 0 }

// line returns what follows the last line end that it has not yet passed.
func (r *backReader) line() ([]byte, error) {
	for {
		if i := bytes.LastIndexByte(r.unread, '\n'); i >= 0 || r.pos == r.floor {
			line := r.unread[i+1:]
			r.unread = r.unread[:max(i, 0)]
			return line, nil
		}
		// Doubling keeps a very long line linear.
		n := min(int64(max(blockSize, len(r.unread))), r.pos-r.floor)
		block := make([]byte, n, int(n)+len(r.unread))
		if _, err := r.file.ReadAt(block, r.pos-n); err != nil {
			return nil, err
		}
		r.pos, r.unread = r.pos-n, append(block, r.unread...)
	}
}
