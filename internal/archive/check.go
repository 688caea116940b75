package archive

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

const (
	maxPathBytes = 1024
	maxNameBytes = 255
	maxDepth     = 64
)

func unsafeEntry(name, fault string) error {
	return fmt.Errorf("%w: %.200q %s", ErrUnsafe, name, fault)
}

// cleanPath drops the "./" and doubled slashes that archivers leave.
func cleanPath(name string) (string, error) {
	slashed := strings.ReplaceAll(name, `\`, "/")
	switch {
	case len(name) > maxPathBytes || strings.Count(slashed, "/") > maxDepth:
		return "", unsafeEntry(name, "is too long or too deeply nested")
	case strings.HasPrefix(slashed, "/") || strings.HasPrefix(slashed[min(1, len(slashed)):], ":/"):
		return "", unsafeEntry(name, "is an absolute path")
	case slices.Contains(strings.Split(slashed, "/"), ".."):
		return "", unsafeEntry(name, `has ".." in its path`)
	}
	return path.Clean(name), nil
}

// Check returns an error unless all are regular files within the limits, and
// can be written side by side under these names on Linux, macOS and Windows.
func Check(files []File, limits Limits) error {
	type claim struct {
		path   string
		folder bool
	}
	claims, room := make(map[string]claim, len(files)), limits.bytes()
	for _, f := range files {
		switch clean, err := cleanPath(f.Path); {
		case err != nil:
			return err
		case clean != f.Path || clean == ".":
			return unsafeEntry(f.Path, "is not a file's name")
		case f.Mode&fs.ModeSymlink != 0:
			return unsafeEntry(f.Path, "is a link")
		case !f.Mode.IsRegular():
			return unsafeEntry(f.Path, "is not a regular file")
		}
		if room -= f.Size; room < 0 {
			return limits.tooBig()
		}
		for c := (claim{path: f.Path}); c.path != "."; c = (claim{path.Dir(c.path), true}) {
			if fault := nameFault(path.Base(c.path)); fault != "" {
				return unsafeEntry(f.Path, fault)
			}
			key := fold(c.path)
			earlier, taken := claims[key]
			if earlier == c && c.folder {
				break
			}
			switch {
			case !taken:
				claims[key] = c
			case earlier.path == c.path:
				return unsafeEntry(c.path, "appears twice")
			default:
				return unsafeEntry(c.path, fmt.Sprintf("and %q are one name on macOS or Windows", earlier.path))
			}
		}
		if len(claims) > limits.entries() {
			return limits.tooMany()
		}
	}
	return nil
}

func nameFault(name string) string {
	switch {
	case !utf8.ValidString(name):
		return "has a name that is not UTF-8"
	case len(name) > maxNameBytes:
		return "has too long a name"
	case strings.ContainsFunc(name, func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }):
		return "has a control character in its name"
	case strings.Contains(name, `\`):
		return "has a backslash in its name; pack it with forward slashes"
	case strings.ContainsAny(name, `<>:"|?*`) || strings.TrimRight(name, ". ") != name || isDevice(name):
		return "has a name that Windows does not allow"
	case name != ".git" && (fold(name) == ".git" || strings.EqualFold(name, "git~1")):
		return "is another spelling of .git"
	}
	return ""
}

func isDevice(name string) bool {
	stem, _, _ := strings.Cut(name, ".")
	switch stem = strings.ToUpper(strings.TrimRight(stem, " ")); stem {
	case "CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$":
		return true
	}
	return (strings.HasPrefix(stem, "COM") || strings.HasPrefix(stem, "LPT")) &&
		utf8.RuneCountInString(stem) == 4 && strings.ContainsAny(stem, "123456789¹²³")
}

// fold maps names that some file system takes for one to the same key.
func fold(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(name)
	}
	visible := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) { // HFS+ skips these
			return -1
		}
		return unicode.ToUpper(r) // as NTFS does
	}, name)
	return norm.NFD.String(cases.Fold().String(norm.NFD.String(visible)))
}
