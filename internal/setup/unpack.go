package setup

import (
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/knack-skills/knack/internal/archive"
)

// unpack checks an archive and hands its files to use, without the first strip
// folders of each path. A link comes as the file that it leads to, and links gives its target.
func unpack(body *archive.Spool, strip int, use func(files []archive.File, links map[string]string) error) error {
	magic := make([]byte, 3)
	if n, _ := body.ReadAt(magic, 0); string(magic[:n]) == "BZh" {
		var converted archive.Spool
		defer converted.Close()
		if err := bzip2ToGzip(&converted, io.NewSectionReader(body, 0, body.Size())); err != nil {
			return err
		}
		body = &converted
	}
	limits := archive.Limits{Bytes: maxUnpacked}
	listing, err := archive.List(body, body.Size(), limits)
	if err != nil {
		return err
	}
	defer listing.Close()

	var files []archive.File
	byPath := map[string]archive.File{}
	for _, f := range listing.Files {
		if parts := strings.SplitN(f.Path, "/", strip+1); len(parts) > strip {
			f.Path = parts[strip]
			files, byPath[f.Path] = append(files, f), f
		}
	}
	if len(files) == 0 {
		return fmt.Errorf("the archive has no files with stripComponents %d", strip)
	}
	links := map[string]string{}
	for i, link := range files {
		if link.Mode&fs.ModeSymlink == 0 {
			continue
		}
		if files[i], err = follow(link, byPath); err != nil {
			return err
		}
		if links[link.Path], err = filepath.Rel(path.Dir(link.Path), files[i].Path); err != nil {
			return err
		}
		files[i].Path = link.Path
	}
	if err := archive.Check(files, limits); err != nil {
		return err
	}
	return use(files, links)
}

// follow returns the file that a link leads to. Programs ship with such links,
// as for a library's versions; one to anything but a file of the archive is refused.
func follow(link archive.File, files map[string]archive.File) (archive.File, error) {
	const maxHops, maxTarget = 16, 4096
	f := link
	for range maxHops {
		r, err := f.Open()
		if err != nil {
			return f, err
		}
		target, err := io.ReadAll(io.LimitReader(r, maxTarget))
		if err := errors.Join(err, r.Close()); err != nil {
			return f, err
		}
		var found bool
		if f, found = files[path.Join(path.Dir(f.Path), string(target))]; !found || path.IsAbs(string(target)) {
			break
		}
		if f.Mode&fs.ModeSymlink == 0 {
			return f, nil
		}
	}
	return f, fmt.Errorf("%w: the link %q does not lead to a file of the archive", archive.ErrUnsafe, link.Path)
}

// bzip2ToGzip rewraps a tar.bz2 in a form that the archive package reads.
func bzip2ToGzip(w io.Writer, r io.Reader) error {
	out, err := gzip.NewWriterLevel(w, gzip.NoCompression)
	if err != nil {
		return err
	}
	n, err := io.Copy(out, io.LimitReader(bzip2.NewReader(r), maxUnpacked+1))
	if err != nil {
		return fmt.Errorf("read the tar.bz2: %w", err)
	}
	if n > maxUnpacked {
		return fmt.Errorf("%w: the archive unpacks to over %d MiB", archive.ErrTooLarge, maxUnpacked>>20)
	}
	return out.Close()
}
