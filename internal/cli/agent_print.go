package cli

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/knack-skills/knack/internal/agent"
	"github.com/knack-skills/knack/internal/text"
)

const (
	toolNoteRunes = 160
	// maxHeldBytes ends the wait for the rest of an escape sequence.
	maxHeldBytes = 4096
)

// A turnPrinter shows a turn as it happens: the answer on stdout, and what
// the agent does on stderr.
type turnPrinter struct {
	stdout, stderr *stream

	mu      sync.Mutex // a question may come while an event is being shown
	answer  chunkCleaner
	midLine bool
	ended   bool // the answer's next line end has been printed early
}

func (p *turnPrinter) event(e agent.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e.Type {
	case agent.EventText:
		clean := p.answer.next(e.Text)
		if p.ended && clean != "" {
			clean, p.ended = strings.TrimPrefix(clean, "\n"), false
		}
		p.write(clean)
	case agent.EventToolCall:
		p.note(dim, brief("→ "+e.Tool+" "+string(e.Args)))
	case agent.EventToolResult:
		if e.IsError {
			p.note(yellow, brief("✗ "+e.Tool+": "+e.Text))
		}
	case agent.EventSkill:
		p.note(dim, "using "+e.Skill)
	case agent.EventNotice:
		p.note(yellow, "knack: "+e.Text)
	case agent.EventQuestion: // asked through the turn's Asker
	}
}

// pause finishes the answer's line, so that something else may be printed.
func (p *turnPrinter) pause() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.endLine()
}

func (p *turnPrinter) write(clean string) {
	if clean != "" {
		p.stdout.printf("%s", clean)
		_ = p.stdout.Flush() // Main reports a failed write
		p.midLine = !strings.HasSuffix(clean, "\n")
	}
}

func (p *turnPrinter) endLine() {
	if p.write(p.answer.rest()); p.midLine {
		p.write("\n")
		p.ended = true
	}
}

func (p *turnPrinter) note(with style, message string) {
	p.endLine()
	p.stderr.printf("%s\n", p.stderr.paint(with, text.Line(message)))
}

func brief(message string) string {
	if runes := []rune(text.Line(message)); len(runes) > toolNoteRunes {
		return string(runes[:toolNoteRunes]) + "…"
	}
	return message
}

var unfinishedEscape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:\x1b|(?:\x1b\[|\x{9b})[0-?]*[ -/]*|(?:\x1b\]|\x{9d})[^\x07\x1b\x{9c}\n]*\x1b?)$`)
})

// A chunkCleaner is text.Block for text that comes in pieces. It holds back a
// character or an escape sequence until it is whole.
type chunkCleaner struct{ held string }

func (c *chunkCleaner) next(chunk string) string {
	all := c.held + chunk
	end := len(all)
	for i := max(0, end-utf8.UTFMax+1); i < end; i++ {
		if !utf8.FullRuneInString(all[i:]) {
			end = i
		}
	}
	if strings.ContainsAny(all[:end], "\x1b\u009b\u009d") {
		if at := unfinishedEscape().FindStringIndex(all[:end]); at != nil && end-at[0] <= maxHeldBytes {
			end = at[0]
		}
	}
	c.held = all[end:]
	return text.Block(all[:end])
}

func (c *chunkCleaner) rest() string {
	rest := text.Block(c.held)
	c.held = ""
	return rest
}
