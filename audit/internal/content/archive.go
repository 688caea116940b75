package content

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/knack-skills/knack/audit/internal/rule"
)

// The bounds on all of a skill's archives together.
const (
	maxArchiveDepth  = 5
	maxMembers       = 10_000
	maxUnpackedBytes = 64 << 20
)

func (r *Reader) archive(name string, format format, data []byte) {
	if r.depth == maxArchiveDepth {
		r.Unreadable(name, fmt.Errorf("archives are nested more than %d deep", maxArchiveDepth))
		return
	}
	r.depth++
	defer func() { r.depth-- }()

	var err error
	switch in := bytes.NewReader(data); format {
	case zipArchive:
		err = r.zip(name, in)
	case tarArchive:
		err = r.tar(name, in)
	case bzip2Stream:
		err = r.stream(name, bzip2.NewReader(in))
	default:
		var unpacked *gzip.Reader
		if unpacked, err = gzip.NewReader(in); err == nil {
			err = r.stream(name, unpacked)
		}
	}
	if err != nil {
		r.Unreadable(name, err)
	}
}

func (r *Reader) metered(in io.Reader) io.Reader {
	return &meter{ctx: r.ctx, in: in, used: &r.unpacked, limit: maxUnpackedBytes, what: "the skill's archives unpack to"}
}

// stream reads one compressed file, which is most often a tar archive.
func (r *Reader) stream(name string, in io.Reader) error {
	in = r.metered(in)
	head, err := readUpTo(in, 0, 512)
	if err != nil {
		return err
	}
	in = io.MultiReader(bytes.NewReader(head), in)
	if formatOf(head) == tarArchive {
		return r.tar(name, in)
	}
	return r.File(name+MemberSeparator+strings.TrimSuffix(path.Base(name), path.Ext(name)), 0, in)
}

func (r *Reader) tar(name string, in io.Reader) error {
	for archive := tar.NewReader(in); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		member, err := r.member(name, header.Name)
		switch {
		case err != nil:
		case header.Typeflag == tar.TypeSymlink, header.Typeflag == tar.TypeLink:
			r.Link(member, header.Linkname)
		case header.Typeflag == tar.TypeGNUSparse || header.PAXRecords["GNU.sparse.major"]+header.PAXRecords["GNU.sparse.size"] != "":
			err = r.File(member, header.Size, r.metered(archive)) // its holes cost nothing to store
		case header.Size > 0:
			err = r.File(member, header.Size, archive)
		}
		if err != nil {
			return err
		}
	}
}

func (r *Reader) zip(name string, in *bytes.Reader) error {
	archive, err := zip.NewReader(in, in.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return err
	}
	_, err = fs.Stat(archive, "[Content_Types].xml")
	office := err == nil || isWord(extension(name), ".odt .ods .odp")
	for _, f := range archive.File {
		member, err := r.member(name, f.Name)
		const encrypted = 1
		switch {
		case err != nil:
		case f.Flags&encrypted != 0:
			r.m.Report(wholeFile(name), rule.EncryptedArchive, "a password keeps this archive from being audited", f.Name)
		case f.UncompressedSize64 > maxUnpackedBytes:
			r.Unreadable(member, fmt.Errorf("it unpacks to more than %d MiB", maxUnpackedBytes>>20))
		case f.UncompressedSize64 > 0:
			err = r.zipMember(member, f, office)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) zipMember(member string, f *zip.File, office bool) error {
	file, err := f.Open()
	if err != nil {
		return err
	}
	defer file.Close()
	in, size := r.metered(file), int64(f.UncompressedSize64)
	switch {
	case f.Mode()&fs.ModeSymlink != 0:
		target, err := readUpTo(in, size, 4096)
		r.Link(member, string(target))
		return err
	case office && isWord(extension(member), ".xml .rels"):
		return r.officePart(member, in)
	case office && strings.EqualFold(path.Base(member), "vbaProject.bin"):
		r.m.Report(wholeFile(member), rule.ActiveDocument, "the document holds macros", f.Name)
		return nil
	}
	return r.File(member, size, in)
}

// member counts a member, checks its path and returns its name for findings.
func (r *Reader) member(archive, name string) (string, error) {
	if r.members++; r.members > maxMembers {
		return "", fmt.Errorf("the skill's archives hold more than %d files", maxMembers)
	}
	name = strings.ReplaceAll(name, `\`, "/")
	if escapes(name) {
		r.m.Report(wholeFile(archive), rule.ArchiveEscape, "a member would be unpacked outside the archive's folder", name)
	}
	return archive + MemberSeparator + path.Clean(name), nil
}
