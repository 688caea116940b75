// Package js is the auditor's front end for JavaScript, TypeScript and JSX. One
// forgiving parser reads whole files and fragments of documents alike. An abstract
// evaluator then runs every branch and function, and tells a flow.Machine what
// the library calls in them do.
package js

import (
	"path"
	"strings"
	"sync"

	"github.com/knack-skills/knack/audit/internal/flow"
	"github.com/knack-skills/knack/audit/internal/rule"
)

var tokenBuffers = sync.Pool{New: func() any { return new([]token) }}

// Analyze tells m what the code in src does.
func Analyze(m *flow.Machine, src *flow.Source) {
	buf := tokenBuffers.Get().(*[]token)
	ext := path.Ext(src.File)
	tokens, whole := tokenize(src.Text, ext != ".ts" && ext != ".mts" && ext != ".cts", *buf)
	reportObfuscation(m, src, tokens)
	p := parser{tokens: tokens, pos: 1}
	program := p.program()
	if !whole || p.exceeded {
		m.Incomplete(src.At(1), "the script is too long or too deeply nested")
	}
	clear(tokens)
	*buf = tokens
	tokenBuffers.Put(buf)

	modulesOf(m).run(m, &module{src: src, program: program})
}

// reportObfuscation looks for the marks of tools that make code unreadable.
func reportObfuscation(m *flow.Machine, src *flow.Source, tokens []token) {
	const maxHexNames, maxSymbolRun = 30, 300
	hexNames, symbolRun := 0, 0
	for i := range tokens {
		t := &tokens[i]
		if symbolRun++; t.kind != tokPunct || !isObfuscatorSymbol(t.text[0]) {
			symbolRun = 0
		}
		if t.kind == tokName && len(t.text) > 3 && strings.Contains(t.text[:min(len(t.text), 6)], "_0x") {
			hexNames++
		}
		switch {
		case hexNames > maxHexNames:
			m.Report(src.At(int(t.line)), rule.Obfuscated, "the script was put through an obfuscator", t.text)
			return
		case symbolRun > maxSymbolRun:
			m.Report(src.At(int(t.line)), rule.Obfuscated, "the script is written in punctuation alone", "")
			return
		}
	}
}

func isObfuscatorSymbol(c byte) bool {
	return c == '[' || c == ']' || c == '(' || c == ')' || c == '!' || c == '+'
}
