package skill

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"

	"github.com/knack-skills/knack/internal/text"
)

// Rename works out the changes that give a skill another name, in its
// frontmatter and in a tool skill's manifest. It writes nothing, and touches no
// other entry. Its errors are those of [Fix].
func Rename(fsys fs.FS, name string) ([]Change, error) {
	var buf bytes.Buffer
	r, err := load(fsys, name, &buf)
	if err != nil {
		return nil, err
	}
	var changes []Change
	if file := r.skill.File; file != ManifestName && r.skill.Name != name {
		after, err := r.renamed(buf.Bytes(), name)
		if err != nil {
			return nil, &Diagnostic{Severity: Error, Code: "not-renamed", Path: file, Skill: r.skill.Name,
				Message: "cannot be renamed: " + err.Error(), Fix: "change the name by hand in a copy, and install that"}
		}
		changes = append(changes, Change{Path: file, NewPath: file, Before: buf.Bytes(), After: after})
	}
	if m := r.skill.Manifest; m != nil && cmp.Or(m.Name, name) != name {
		before, err := fs.ReadFile(fsys, ManifestName)
		if err != nil {
			return nil, unreadable(ManifestName, err)
		}

		old := r.manifest.root.Get(keyName)
		after := splice(r.manifest.text, old.Start, old.End, quote(name))
		changes = append(changes, Change{Path: ManifestName, NewPath: ManifestName, Before: before, After: after})
	}
	return changes, nil
}

func (r *reader) renamed(before []byte, name string) ([]byte, error) {
	after, err := text.Decode(before)
	if err != nil {
		return nil, err
	}
	line := r.indent + keyName + ": " + encodeScalar(newString(name))
	found := false
	for i := len(r.entries) - 1; i >= 0; i-- {
		if e := r.entries[i]; e.field == keyName && e.end > e.start {
			after, found = splice(after, r.layout.start+e.start, r.layout.start+e.end, line), true
		}
	}
	if !found && r.layout.found() {
		after = splice(after, r.layout.start, r.layout.start, line+lineEnding(after))
	}
	again := newReader(r.skill.File, name)
	again.manifest = r.manifest
	if again.read(after) != nil || again.skill.Name != name || again.skill.Description != r.skill.Description {
		return nil, errors.New("its frontmatter has no name on a line of its own")
	}
	return after, nil
}

func splice(data []byte, start, end int, with string) []byte {
	return bytes.Join([][]byte{data[:start], data[end:]}, []byte(with))
}
