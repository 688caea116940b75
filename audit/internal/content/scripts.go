package content

import (
	"path"
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
)

// maxHeldScripts bounds the search for imports, which compares every pair.
const maxHeldScripts = 200

func (r *Reader) hold(src *flow.Source) {
	if src.Lang != flow.Shell && isDocumentExt(extension(src.File)) || extension(src.File) == ".txt" {
		r.part(src, 1, flow.Markdown, src.Context, src.Text) // it looks like code, but a model may be sent to read it
	}
	src.Snippet = isDocumentExt(extension(src.File))
	r.scripts = append(r.scripts, src)
	r.compareBytecode(src.File)
	if r.scriptBytes += len(src.Text); r.scriptBytes > pieceBytes || len(r.scripts) == maxHeldScripts {
		r.flushScripts()
	}
}

// flushScripts analyses each script after those that it imports, so that their exports are known.
func (r *Reader) flushScripts() {
	scripts := r.scripts
	r.scripts, r.scriptBytes = nil, 0
	started := make([]bool, len(scripts))
	var analyze func(int)
	analyze = func(i int) {
		if started[i] {
			return
		}
		started[i] = true
		src := scripts[i]
		var imported map[string]bool
		for j, other := range scripts {
			if started[j] || other.Lang != src.Lang {
				continue
			}
			if imported == nil {
				imported = importedWords(src.Text)
			}
			if imported[moduleName(other.File)] {
				analyze(j)
			}
		}
		if err := r.ctx.Err(); err != nil {
			r.Unreadable(src.File, err)
			return
		}
		if src.Context == flow.Test && r.m.Instructed(src.File) {
			src.Context = flow.Plain // a test that the agent is told to run is part of the work
		}
		r.m.Analyze(src)
	}
	for i := range scripts {
		analyze(i)
	}
}

// importedWords returns the words on lines that may import. A word too many only changes the order.
func importedWords(code string) map[string]bool {
	words := map[string]bool{}
	for line := range strings.Lines(code) {
		line = strings.TrimLeft(line[:min(len(line), 500)], " \t")
		if hasAnyPrefix(line, "import ", "from ", "} from ", "export * ", "export {", "source ", ". ") || strings.Contains(line, "require(") {
			for word := range strings.FieldsFuncSeq(line, func(c rune) bool { return c < 0x80 && !tokenByte[c] }) {
				words[word] = true
			}
		}
	}
	return words
}

func moduleName(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	if name == "__init__" || name == "index" {
		return path.Base(path.Dir(file))
	}
	return name
}
