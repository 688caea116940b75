package tool

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/knack-skills/knack/internal/run"
	"github.com/knack-skills/knack/internal/text"
)

// outcome reads what runner.cjs wrote. An error continues the words "tool X".
func (c *call) outcome(result io.Reader, ended run.Result, printed string) (json.RawMessage, error) {
	data, err := io.ReadAll(io.LimitReader(result, MaxJSONBytes+1))
	if err != nil {
		return nil, fmt.Errorf("left a result that cannot be read: %w", err)
	}
	if printed != "" {
		printed = "; it last printed:\n" + printed
	}
	var reply struct {
		Value json.RawMessage
		Error string
	}
	switch {
	case len(data) > MaxJSONBytes:
		return nil, fmt.Errorf("returned more than %d MiB: write a file and return its path", MaxJSONBytes>>20)
	case json.Unmarshal(data, &reply) == nil && reply.Error != "":
		return nil, fmt.Errorf("%.4000s", text.Block(c.runner.Mask(reply.Error)))
	case reply.Value != nil:
		return maskJSON(reply.Value, c.runner.Mask)
	case ended.TimedOut:
		return nil, fmt.Errorf("timed out after %v and was stopped%s", c.Timeout, printed)
	}
	return nil, fmt.Errorf("exited with code %d before it returned a result%s", ended.ExitCode, printed)
}

// maskJSON masks each string and number as decoded, since escapes would hide a key from mask.
func maskJSON(data json.RawMessage, mask func(string) string) (json.RawMessage, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	out := make([]byte, 0, len(data))
	for {
		start := decoder.InputOffset()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return out, nil
		} else if err != nil {
			return nil, err
		}
		source := data[start:decoder.InputOffset()]
		var plain string
		switch token := token.(type) {
		case string:
			plain = token
		case json.Number:
			plain = token.String()
		}
		if masked := mask(plain); masked != plain {
			quoted, _ := json.Marshal(masked) // a string always encodes
			separator := len(source) - len(bytes.TrimLeft(source, ",: \t\r\n"))
			out = append(append(out, source[:separator]...), quoted...)
		} else {
			out = append(out, source...)
		}
	}
}

func withDenials(err error, ended run.Result) error {
	for _, denial := range ended.Denials {
		err = fmt.Errorf("%w\n%s", err, denial)
	}
	return err
}

// tail keeps the end of what is written to it.
type tail struct{ kept []byte }

func (t *tail) Write(p []byte) (int, error) {
	const most = 2000
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-most):]
	return len(p), nil
}

func (t *tail) String() string { return strings.TrimSpace(text.Block(string(t.kept))) }
