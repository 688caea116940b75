package source

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack-skills/knack/internal/archive"
)

const (
	maxLinkHops  = 40
	maxLinkBytes = 4096
)

var (
	errLinkLeaves = errors.New("leaves the skill; copy in what it points to")
	errLinkLoops  = errors.New("loops")
)

func isLink(f archive.File) bool { return f.Mode&fs.ModeSymlink != 0 }

// asRegular shows each link as a file that holds its target.
func asRegular(files []archive.File) []archive.File {
	files = slices.Clone(files)
	for i := range files {
		files[i].Mode &^= fs.ModeSymlink
	}
	return files
}

// resolveLinks replaces each link with what it points to. It sees only the files
// given, so a link cannot reach the disk or bring back a file that was left out.
func resolveLinks(files []archive.File) (resolved []archive.File, notes []string, err error) {
	if !slices.ContainsFunc(files, isLink) {
		return files, nil, nil
	}
	flat := asRegular(files)
	if err := archive.Check(flat, archive.Limits{}); err != nil {
		return nil, nil, err
	}
	r := linkResolver{view: archive.FS(flat), byPath: make(map[string]archive.File), targets: make(map[string]string)}
	for _, f := range files {
		if r.byPath[f.Path] = f; isLink(f) {
			if r.targets[f.Path], err = readTarget(f); err != nil {
				return nil, nil, err
			}
		}
	}
	err = r.copy(".", ".", nil)
	return r.files, r.notes, err
}

func readTarget(link archive.File) (string, error) {
	if link.Size > maxLinkBytes {
		return "", fmt.Errorf("%w: the link %q has too long a target", archive.ErrUnsafe, link.Path)
	}
	content, err := link.Open()
	if err != nil {
		return "", err
	}
	defer content.Close()
	target, err := io.ReadAll(content)
	return string(target), err
}

type linkResolver struct {
	view    fs.FS
	byPath  map[string]archive.File
	targets map[string]string

	files   []archive.File
	notes   []string
	entries int
}

// copy adds what is at from under the name to. within lists the folders being copied.
func (r *linkResolver) copy(to, from string, within []string) error {
	if r.entries++; r.entries > archive.MaxEntries {
		return fmt.Errorf("%w: links multiply it past %d files and folders", archive.ErrTooLarge, archive.MaxEntries)
	}
	if _, linked := r.targets[from]; linked {
		target, err := r.follow(from)
		if err == nil && (slices.Contains(within, target) || len(within) > 2*maxLinkHops) {
			err = errLinkLoops
		}
		if errors.Is(err, fs.ErrNotExist) {
			r.notes = append(r.notes, fmt.Sprintf("the link %q was left out: it points to nothing that is installed", to))
			return nil
		} else if err != nil {
			return fmt.Errorf("%w: the link %q %w", archive.ErrUnsafe, from, err)
		}
		from = target
	}
	if f, ok := r.byPath[from]; ok {
		f.Path = to
		r.files = append(r.files, f)
		return nil
	}
	entries, err := fs.ReadDir(r.view, from)
	for _, e := range entries {
		if err := r.copy(path.Join(to, e.Name()), path.Join(from, e.Name()), append(within, from)); err != nil {
			return err
		}
	}
	return err
}

// follow goes one name at a time, as a kernel does: ".." after a link is not a matter of text.
func (r *linkResolver) follow(link string) (string, error) {
	at, ahead := path.Dir(link), []string{path.Base(link)}
	for hops := 0; len(ahead) > 0; {
		next := path.Join(at, ahead[0])
		ahead = ahead[1:]
		target, linked := r.targets[next]
		switch {
		case next == ".." || path.IsAbs(target) || filepath.VolumeName(target) != "":
			return "", errLinkLeaves
		case !linked:
			at = next
		case hops == maxLinkHops:
			return "", errLinkLoops
		default:
			hops, ahead = hops+1, append(strings.Split(target, "/"), ahead...)
		}
	}
	_, err := fs.Stat(r.view, at)
	return at, err
}
