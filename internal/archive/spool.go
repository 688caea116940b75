package archive

import (
	"bytes"
	"errors"
	"io"
	"os"
	"sync"
)

// spoolMemory is how much a Spool holds before it needs a file. Most skills fit.
const spoolMemory = 256 << 10

// A Spool keeps a stream so that it can be read in any order: in memory while it
// is small, then in a temporary file. The zero value is empty. One goroutine
// at a time may write, while any number read.
type Spool struct {
	mu     sync.RWMutex
	memory []byte
	file   *os.File
	name   string // set while the file has one
	size   int64
}

// Write appends p.
func (s *Spool) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil && len(s.memory)+len(p) <= spoolMemory {
		s.memory = append(s.memory, p...)
		s.size += int64(len(p))
		return len(p), nil
	}
	if s.file == nil {
		file, err := os.CreateTemp("", "knack-")
		if err != nil {
			return 0, err
		}
		// Where an open file can lose its name, even a killed process leaves nothing behind.
		if s.file = file; os.Remove(file.Name()) != nil {
			s.name = file.Name()
		}
		if _, err := file.Write(s.memory); err != nil {
			return 0, err
		}
		s.memory = nil
	}
	n, err := s.file.Write(p)
	s.size += int64(n)
	return n, err
}

// Add appends exactly size bytes of r, and returns a [File.Open] for them.
func (s *Spool) Add(r io.Reader, size int64) (func() (io.ReadCloser, error), error) {
	start := s.size
	if _, err := io.CopyN(s, r, size); err != nil {
		return nil, err
	}
	return func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(s, start, size)), nil }, nil
}

// Size is the number of bytes written.
func (s *Spool) Size() int64 { return s.size }

// ReadAt implements [io.ReaderAt].
func (s *Spool) ReadAt(p []byte, off int64) (int, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.file != nil {
		return s.file.ReadAt(p, off)
	}
	return bytes.NewReader(s.memory).ReadAt(p, off)
}

// Close removes the temporary file, if there is one.
func (s *Spool) Close() error {
	if s.file == nil {
		return nil
	}
	err := s.file.Close()
	if s.name != "" {
		err = errors.Join(err, os.Remove(s.name))
	}
	return err
}
