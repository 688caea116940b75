package skill

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/bits"
	"path"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/knack-skills/knack/internal/json5"
	"github.com/knack-skills/knack/internal/text"
)

const defaultEntry = "index.js"

// A Manifest describes a tool skill: code that offers functions to the model.
type Manifest struct {
	Name        string
	Version     string
	Description string
	// Entry is the script that implements the tools, as a slash path inside the folder.
	Entry string
	Tools []Tool
	// Env names the variables that the tools need.
	Env []string
	// Endpoints names the hosts that the tools may reach. With none they have no network.
	Endpoints []string
	Sandbox   bool
}

// A Tool is one function of a tool skill.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Parameters is a JSON Schema, or nil if the tool takes no input.
	Parameters json.RawMessage `json:"parameters,omitempty"`
}

// A manifestReader holds what came of a folder's manifest.json. Many skills
// carry an unrelated file of that name, which leaves it empty.
type manifestReader struct {
	manifest *Manifest
	// problem is set when the file was plainly meant for a tool skill but does not make one.
	problem *Diagnostic
	// missingEntry is the entry point that a list of tools lacks, even one that may be unrelated.
	missingEntry string
	size         int64
	sum          uint64

	// For Validate, which points at lines.
	text []byte
	root *json5.Node
}

func (m *manifestReader) load(fsys fs.FS, file fs.DirEntry, buf *bytes.Buffer) {
	if problem := readFile(fsys, file, buf); problem != nil {
		if isFile(fsys, defaultEntry) {
			m.problem = problem
		}
		return
	}
	data, err := text.Decode(buf.Bytes())
	if err != nil || len(bytes.TrimSpace(data)) > 0 && !bytes.Contains(data, []byte("tools")) {
		return
	}
	m.size, m.sum, m.text = int64(buf.Len()), xxhash.Sum64(buf.Bytes()), bytes.Clone(data)
	m.root, err = json5.Parse(data)
	if syntax, ok := errors.AsType[*json5.SyntaxError](err); ok {
		if isFile(fsys, defaultEntry) {
			m.problem = new(m.diagnostic(Error, "invalid-manifest", nil, "is not valid JSON: "+syntax.Msg, "correct the JSON"))
			m.problem.Line = syntax.Line
		}
		return
	}
	tools := m.root.Get("tools")
	if !is(tools, json5.Array) {
		return
	}
	entry := path.Clean(cmp.Or(textOf(m.root.Get("entry")), textOf(m.root.Get("main")), defaultEntry))
	if isFile(fsys, entry) {
		m.manifest = newManifest(m.root, entry)
		return
	}
	m.missingEntry = entry
	if slices.ContainsFunc(tools.Items, func(tool *json5.Node) bool { return tool.Get("parameters") != nil }) {
		m.problem = new(m.diagnostic(Error, "no-entry-point", nil,
			"lists tools, but its entry point "+cite(entry)+" is not a file in the folder", `add the file, or name another in "entry"`))
	}
}

func newManifest(root *json5.Node, entry string) *Manifest {
	m := &Manifest{
		Name: textOf(root.Get(keyName)), Version: textOf(root.Get(keyVersion)), Description: textOf(root.Get(keyDescription)),
		Entry: entry, Endpoints: scalarList(root.Get("endpoints")),
	}
	if env := root.Get("env"); env != nil {
		m.Env = namesIn(env, pathEnv, false)
	}
	m.Sandbox, _ = parseBool(root.Get("sandbox"))
	for _, item := range root.Get("tools").Items {
		tool := Tool{Name: textOf(item.Get(keyName)), Description: textOf(item.Get(keyDescription))}
		if schema := item.Get("parameters"); schema != nil && !is(schema, json5.Null) {
			tool.Parameters = json.RawMessage(encodeJSON(schema))
		}
		if tool.Name != "" {
			m.Tools = append(m.Tools, tool)
		}
	}
	return m
}

func isFile(fsys fs.FS, name string) bool {
	if !fs.ValidPath(name) {
		return false
	}
	info, err := fs.Stat(fsys, name)
	return err == nil && info.Mode().IsRegular()
}

// diagnostic points at the value n, or at the whole file if n is nil.
func (m *manifestReader) diagnostic(severity Severity, code string, n *json5.Node, message, fix string) Diagnostic {
	d := Diagnostic{Severity: severity, Code: code, Path: ManifestName, Message: message, Fix: fix}
	if n != nil {
		d.Line, _ = json5.Position(m.text, n.Start)
	}
	return d
}

// alone makes the skill of a folder that has no skill file.
func (m *manifestReader) alone(folder string) (*reader, error) {
	if m.problem != nil {
		return nil, m.problem
	}
	if m.missingEntry != "" {
		return nil, fmt.Errorf("%w, and the entry point of %s, %s, is missing", ErrNoSkill, ManifestName, cite(m.missingEntry))
	}
	if m.manifest == nil {
		return nil, ErrNoSkill
	}
	r := newReader(ManifestName, folder)
	r.manifest = *m
	s := r.skill
	s.Name, s.Description, s.Size = cmp.Or(m.manifest.Name, folder), m.manifest.Description, m.size
	s.Homepage = textOf(m.root.Get(keyHomepage))
	if s.Description == "" {
		const fix = `add a "description" that says what the skill does and when to use it`
		if len(m.manifest.Tools) == 0 || m.manifest.Tools[0].Description == "" {
			return nil, new(m.diagnostic(Error, codeNoDescription, nil, "has no description", fix))
		}
		s.Description = m.manifest.Tools[0].Description
		r.warn(codeNoDescription, 0, fix, "there is no description, so the first tool's is used")
	}
	r.addManifest()
	return r, nil
}

// addManifest completes a skill with what its manifest says.
func (r *reader) addManifest() {
	s, m := r.skill, r.manifest.manifest
	s.Sum ^= bits.RotateLeft64(r.manifest.sum, 1)
	if problem := r.manifest.problem; problem != nil {
		problem.Severity, problem.Message = Warning, problem.Message+"; the skill loads without tools"
		s.Diagnostics = append(s.Diagnostics, *problem)
	}
	if m != nil {
		s.Manifest, s.Sandbox, s.Version = m, s.Sandbox || m.Sandbox, cmp.Or(s.Version, m.Version)
		r.gates.reader = r
		r.gates.addNames(pathEnv, m.Env)
	}
	s.label(s.Diagnostics)
}
