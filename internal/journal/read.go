package journal

import (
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

	"github.com/knack-skills/knack/config"
)

// A Record is one line of the journal. Its text is untrusted.
type Record struct {
	Time    time.Time `json:"time"`
	Level   string    `json:"level"`
	Message string    `json:"message"`
	PID     int       `json:"pid"`
	// Fields are the record's other keys.
	Fields map[string]any `json:"fields"`
}

// A Reader gives each record once, in order, also across rotations. It writes nothing.
type Reader struct {
	dir     string
	file    *os.File // nil until there is one
	partial []byte   // a line whose end is still to come
}

// NewReader starts at the oldest record that is kept.
func NewReader(paths config.Paths) *Reader { return &Reader{dir: paths.Data} }

// Close releases the file.
func (r *Reader) Close() error {
	if r.file == nil {
		return nil
	}
	return r.file.Close()
}

// Next returns the records since the last call: only the newest, if limit is
// above zero. It does not wait for more, and passes over damaged lines.
func (r *Reader) Next(limit int) ([]Record, error) {
	lines, err := r.lines()
	if err != nil {
		return nil, err
	}
	records := []Record{}
	for _, line := range slices.Backward(lines) {
		record, version := parse(line)
		if version > formatVersion {
			return nil, fmt.Errorf("%s was written by a newer knack (format %d): upgrade knack", filepath.Join(r.dir, currentName), version)
		}
		if version <= 0 {
			continue
		}
		if records = append(records, record); len(records) == limit {
			break
		}
	}
	slices.Reverse(records)
	return records, nil
}

// lines reads the rest of the open file, and then each newer one.
func (r *Reader) lines() (lines [][]byte, err error) {
	// Both are opened before anything is read, the current one first, so a
	// rotation in between shows one file twice and hides none.
	current, currentErr := r.open(currentName)
	former, formerErr := r.open(formerName)
	files := []*os.File{r.file}
	if !sameFile(r.file, current) {
		if !sameFile(r.file, former) && !sameFile(current, former) {
			files = append(files, former)
		}
		files = append(files, current)
	}
	defer func(opened ...*os.File) {
		for _, f := range opened {
			if f != nil && f != r.file {
				_ = f.Close() // it was only read
			}
		}
	}(r.file, former, current)
	if err := errors.Join(currentErr, formerErr); err != nil {
		return nil, err
	}
	for _, f := range files {
		if f == nil {
			continue
		}
		if f != r.file {
			r.file, r.partial = f, nil
		}
		data, err := readOn(f)
		if err != nil {
			return nil, err
		}
		lines = append(lines, bytes.Split(append(r.partial, data...), []byte("\n"))...)
		lines, r.partial = lines[:len(lines)-1], bytes.Clone(lines[len(lines)-1])
	}
	return lines, nil
}

// open gives nil for a missing file. Unlike os.Open, it lets Windows rename the file meanwhile.
func (r *Reader) open(name string) (*os.File, error) {
	f, err := os.OpenInRoot(r.dir, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return f, err
}

// readOn reads to the end of f, from the start if someone has emptied it.
func readOn(f *os.File) ([]byte, error) {
	at, seekErr := f.Seek(0, io.SeekCurrent)
	info, err := f.Stat()
	if err == nil && info.Size() < at {
		_, err = f.Seek(0, io.SeekStart)
	}
	if err := errors.Join(seekErr, err); err != nil {
		return nil, err
	}
	return io.ReadAll(f)
}

func sameFile(a, b *os.File) bool {
	if a == nil || b == nil {
		return false
	}
	infoA, errA := a.Stat()
	infoB, errB := b.Stat()
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// parse gives the version 0 for a line that is no record.
func parse(line []byte) (r Record, version int) {
	var head struct {
		Time       time.Time
		Level, Msg string
		V, PID     int
	}
	if json.Unmarshal(line, &head) != nil {
		return Record{}, 0
	}
	r = Record{Time: head.Time, Level: head.Level, Message: head.Msg, PID: head.PID}
	dec := json.NewDecoder(bytes.NewReader(line))
	dec.UseNumber()
	if dec.Decode(&r.Fields) != nil {
		return Record{}, 0
	}
	for _, key := range []string{"time", "level", "msg", "v", "pid"} {
		delete(r.Fields, key)
	}
	return r, head.V
}
