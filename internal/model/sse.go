package model

import (
	"bufio"
	"bytes"
	"io"
	"iter"
)

// events yields the data of each server-sent event, valid until the next.
// Both APIs repeat an event's name in its data, so names are dropped.
// The caller bounds r.
func events(r io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		lines := bufio.NewReader(r)
		var data []byte
		for {
			line, err := lines.ReadBytes('\n')
			if err != nil && err != io.EOF {
				yield(nil, err)
				return
			}
			line = bytes.TrimPrefix(bytes.TrimRight(line, "\r\n"), []byte("\ufeff"))
			if value, ok := bytes.CutPrefix(line, []byte("data:")); ok {
				data = append(append(data, value...), '\n')
			}
			if len(line) == 0 || err != nil { // some servers leave out the last blank line
				if event := bytes.TrimSpace(data); len(event) > 0 && !yield(event, nil) {
					return
				}
				data = data[:0]
			}
			if err != nil {
				return
			}
		}
	}
}
