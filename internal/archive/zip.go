package archive

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"strings"
)

// bytesPerEntry is the mean room allowed for an entry's name and headers.
const bytesPerEntry = 512

func (l *Listing) readZip(r io.ReaderAt, size int64, limits Limits) error {
	// zip.NewReader holds the whole directory, so it is stopped before the entries can be counted.
	metered := &meteredReader{r, int64(limits.entries())*bytesPerEntry + 128<<10}
	z, err := zip.NewReader(metered, size)
	switch {
	case metered.left < 0 || z != nil && len(z.File) > limits.entries():
		return limits.tooMany()
	case errors.Is(err, zip.ErrFormat):
		return fmt.Errorf("%w: the zip has no valid directory; it may be cut short", ErrDamaged)
	case err != nil && !errors.Is(err, zip.ErrInsecurePath):
		return damaged(err)
	}
	metered.left = unmetered

	room := uint64(limits.bytes())
	for _, f := range z.File {
		name, err := cleanPath(f.Name)
		switch {
		case err != nil:
			return err
		case strings.HasSuffix(f.Name, "/") || f.Mode().IsDir():
			continue
		case f.Flags&1 != 0:
			return unsafeEntry(name, "is encrypted")
		case f.UncompressedSize64 > room:
			return limits.tooBig()
		}
		// The declared size can be trusted: package zip fails a read that passes it.
		room -= f.UncompressedSize64
		l.Files = append(l.Files, File{Path: name, Size: int64(f.UncompressedSize64), Mode: f.Mode(), Open: func() (io.ReadCloser, error) {
			rc, err := f.Open()
			if err != nil {
				return nil, damaged(err)
			}
			return zipFile{rc}, nil
		}})
	}
	return nil
}

type zipFile struct{ io.ReadCloser }

func (f zipFile) Read(p []byte) (int, error) {
	n, err := f.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, err
}

const unmetered = 1<<63 - 1

type meteredReader struct {
	io.ReaderAt
	left int64
}

func (m *meteredReader) ReadAt(p []byte, off int64) (int, error) {
	if m.left != unmetered {
		if m.left -= int64(len(p)); m.left < 0 {
			return 0, ErrTooLarge
		}
	}
	return m.ReaderAt.ReadAt(p, off)
}
