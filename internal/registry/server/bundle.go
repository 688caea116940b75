package server

import (
	"archive/zip"
	"bytes"
	"io"
	"net/http"
	"time"

	"github.com/knack-skills/knack/hub"
)

// bundleReply is a release's stored zip with its card added, where the stock
// clients expect it. The card follows the audit, so it is not stored with the
// files. It closes stored.
func bundleReply(stored io.ReadSeekCloser, size int64, card []byte) (*reply, error) {
	if size > largestHeld {
		from, to := io.Pipe()
		go func() {
			defer stored.Close()
			to.CloseWithError(addCard(to, seekReader{stored}, size, card))
		}()
		return &reply{status: http.StatusOK, contentType: typeZip, stream: from}, nil
	}
	whole, err := contentReply(typeZip, stored, size)
	if err != nil {
		return nil, err
	}
	const cardHeaders = 256
	out := bytes.NewBuffer(make([]byte, 0, int(size)+len(card)+cardHeaders))
	err = addCard(out, bytes.NewReader(whole.body), size, card)
	return newReply(http.StatusOK, typeZip, out.Bytes()), err
}

// addCard copies a zip's entries as they are, without compressing them again.
func addCard(w io.Writer, stored io.ReaderAt, size int64, card []byte) error {
	in, err := zip.NewReader(stored, size)
	if err != nil {
		return err
	}
	out := zip.NewWriter(w)
	buf := make([]byte, min(size, 32<<10))
	for _, f := range in.File {
		if err := copyEntry(out, f, buf); err != nil {
			return err
		}
	}
	header := &zip.FileHeader{Name: hub.CardFile, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)}
	header.SetMode(0o644)
	entry, err := out.CreateHeader(header)
	if err != nil {
		return err
	}
	if _, err := entry.Write(card); err != nil {
		return err
	}
	return out.Close()
}

// copyEntry is [zip.Writer.Copy] without a new 32 KiB buffer for every entry.
func copyEntry(out *zip.Writer, f *zip.File, buf []byte) error {
	from, err := f.OpenRaw()
	if err != nil {
		return err
	}
	to, err := out.CreateRaw(new(f.FileHeader))
	if err != nil {
		return err
	}
	_, err = io.CopyBuffer(to, from, buf)
	return err
}

// seekReader is an [io.ReaderAt] for one goroutine.
type seekReader struct{ io.ReadSeeker }

func (r seekReader) ReadAt(p []byte, offset int64) (int, error) {
	if _, err := r.Seek(offset, io.SeekStart); err != nil {
		return 0, err
	}
	return io.ReadFull(r, p)
}
