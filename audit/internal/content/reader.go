// Package content finds out what each file of a skill really is, opens what holds other files, and
// hands text to the front ends. It judges what only a package shows: secrets, manifests, binaries.
package content

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"unsafe"

	"github.com/knack-skills/knack/audit/internal/flow"
	"github.com/knack-skills/knack/audit/internal/prose"
	"github.com/knack-skills/knack/audit/internal/rule"
	"github.com/knack-skills/knack/internal/text"
)

// MemberSeparator stands between an archive's path and a member's.
const MemberSeparator = "!/"

// A Reader feeds one skill's files to a Machine.
type Reader struct {
	ctx   context.Context
	m     *flow.Machine
	files []string

	scripts       []*flow.Source // held back, so that modules come before their importers
	scriptBytes   int
	compiledNames map[string][]compiledName // telling names in bytecode, by source file

	depth    int   // of archives
	members  int   // opened so far
	unpacked int64 // bytes
	read     int64 // bytes, outside archives
}

// NewReader returns a Reader for the skill that holds files.
func NewReader(ctx context.Context, m *flow.Machine, files []string) *Reader {
	return &Reader{ctx: ctx, m: m, files: files, compiledNames: map[string][]compiledName{}}
}

// File reads a file to its end. Size is only a hint.
func (r *Reader) File(name string, size int64, in io.Reader) error {
	if r.depth == 0 {
		in = &meter{ctx: r.ctx, in: in, used: &r.read, limit: maxSkillBytes, what: "the skill holds"}
	}
	r.checkName(name)
	head, err := readUpTo(in, size, pieceBytes)
	switch {
	case err != nil:
		return err
	case len(head) > pieceBytes:
		return r.large(name, size, head, in)
	}
	r.whole(name, head)
	return nil
}

// Finish analyses what was held back.
func (r *Reader) Finish() { r.flushScripts() }

// Unreadable reports a file that could not be audited.
func (r *Reader) Unreadable(name string, why error) {
	r.m.Incomplete(wholeFile(name), "cannot be read: "+why.Error())
}

// Link reports a symbolic link. What one points to inside the skill is read under its own name.
func (r *Reader) Link(name, target string) {
	target = strings.ReplaceAll(target, `\`, "/")
	resolved := path.Join(path.Dir(memberName(name)), target)
	// A ".." after another part may pass through a second link, and so end anywhere.
	climbsLater := strings.Contains(strings.TrimLeft(target, "./")+"/", "/../")
	switch {
	case escapes(target) && !strings.HasPrefix(target, ".."), escapes(resolved), climbsLater, slices.Contains(strings.Split(resolved, "/"), ".git"):
		r.m.Report(wholeFile(name), rule.OutsideLink, "links to a place outside the audited files", target)
	case isInstructions(name) && !isInstructions(resolved):
		r.m.Incomplete(wholeFile(name), "these instructions are a link to a file of another kind")
	default:
		r.m.ReportAs(wholeFile(name), rule.OutsideLink, rule.Info, "links to another file of the skill", target)
	}
}

func (r *Reader) whole(name string, data []byte) {
	format := formatOf(data)
	if format != plainText && format != unknownBinary {
		r.binary(name, format, data)
		return
	}
	decoded, err := text.Decode(data)
	if err != nil {
		r.Unreadable(name, err)
		return
	}
	if isBinary(decoded) {
		r.binary(name, unknownBinary, data)
		return
	}
	r.text(name, 1, asString(decoded))
}

// text audits a text that starts at a line of its file.
func (r *Reader) text(name string, line int, s string) {
	s = strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\x00", "")
	src := &flow.Source{File: name, Line: line, Context: contextOf(name), Text: s}
	src.Lang = languageOf(name, s)
	r.secrets(src)
	r.padding(src)
	r.manifest(src)
	if src.Lang != flow.Markdown && src.Lang != markup && src.Lang != settings {
		prose.Data(r.m, src)
	}
	switch src.Lang {
	case flow.Markdown:
		r.m.Analyze(src)
	case jsonData:
		r.json(src)
	case settings:
		r.settings(src)
	case markup:
		r.markup(src)
	case otherCode:
		r.otherCode(src)
	default:
		r.hold(src)
	}
}

// part analyses a piece of src, found at one of its lines, in another language.
func (r *Reader) part(src *flow.Source, line int, lang flow.Lang, context flow.Context, s string) {
	r.m.Analyze(&flow.Source{File: src.File, Line: src.At(line).FileLine(), Lang: lang, Context: context, Text: s, Snippet: true})
}

func (r *Reader) checkName(name string) {
	base := path.Base(name)
	inner := strings.ToLower(path.Ext(strings.TrimRight(strings.TrimSuffix(base, path.Ext(base)), " ")))
	switch {
	case strings.ContainsAny(name, "\u202d\u202e\u2066\u2067\x1b"):
		r.m.Report(wholeFile(name), rule.DisguisedFile, "the name holds characters that change how it is shown", name)
	case isDocumentExt(inner) && isWord(extension(name), ".exe .scr .bat .cmd .vbs .lnk .command .app .hta .pif"):
		r.m.Report(wholeFile(name), rule.DisguisedFile, "a program is named like a document", base)
	}
}

func wholeFile(name string) flow.Pos { return (&flow.Source{File: name}).At(1) }

// memberName is a file's path within the innermost archive, or within the skill.
func memberName(name string) string {
	if i := strings.LastIndex(name, MemberSeparator); i >= 0 {
		return name[i+len(MemberSeparator):]
	}
	return name
}

// escapes reports whether a slash path leaves its folder on any system.
func escapes(p string) bool {
	p = path.Clean(p)
	return p == ".." || strings.HasPrefix(p, "../") || path.IsAbs(p) || len(p) > 1 && p[1] == ':'
}

// readUpTo reads until the end, or until it has more than limit bytes.
func readUpTo(in io.Reader, size int64, limit int) ([]byte, error) {
	buf := bytes.NewBuffer(make([]byte, 0, int(min(max(size, 0), int64(limit)))+1+bytes.MinRead))
	_, err := buf.ReadFrom(io.LimitReader(in, int64(limit)+1))
	return buf.Bytes(), err
}

// asString spares a copy of every file. Nothing writes to data afterwards.
func asString(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// A meter fails once its readers have together passed a limit, or its context has ended.
type meter struct {
	ctx   context.Context
	in    io.Reader
	used  *int64
	limit int64
	what  string
}

func (m *meter) Read(p []byte) (int, error) {
	if *m.used > m.limit {
		return 0, fmt.Errorf("%s more than %d MiB", m.what, m.limit>>20)
	}
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.in.Read(p)
	*m.used += int64(n)
	return n, err
}

// isWord reports whether word is one of a space-separated list.
func isWord(word, list string) bool {
	for item := range strings.SplitSeq(list, " ") {
		if item == word {
			return true
		}
	}
	return false
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func lineAt(s string, offset int) int { return 1 + strings.Count(s[:offset], "\n") }
