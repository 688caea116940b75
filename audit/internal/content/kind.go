package content

import (
	"bytes"
	"encoding/binary"
	"path"
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
)

// A format is what a file's first bytes say that it is.
type format int

const (
	plainText format = iota
	unknownBinary
	zipArchive
	tarArchive
	gzipStream
	bzip2Stream
	closedArchive // of a kind that is not opened
	executable
	bytecode
	pickle
	pdf
	picture
	media // sound, video, fonts and databases
)

var signatures = [...]struct {
	offset int
	magic  string
	format format
}{
	{0, "PK\x03\x04", zipArchive}, {0, "PK\x05\x06", zipArchive}, {257, "ustar", tarArchive},
	{0, "\x1f\x8b", gzipStream}, {4, "1AY&SY", bzip2Stream},
	{0, "7z\xbc\xaf\x27\x1c", closedArchive}, {0, "Rar!\x1a", closedArchive}, {0, "\xfd7zXZ\x00", closedArchive},
	{0, "\x28\xb5\x2f\xfd", closedArchive}, {0, "xar!", closedArchive}, {0, "MSCF", closedArchive},
	{0, "!<arch>\n", closedArchive}, {0, "\xed\xab\xee\xdb", closedArchive}, {0, "\xd0\xcf\x11\xe0", closedArchive},
	{0, "\x7fELF", executable}, {0, "MZ", executable}, {0, "\xcf\xfa\xed\xfe", executable}, {0, "\xce\xfa\xed\xfe", executable},
	{0, "\xca\xfe\xba\xbe", executable}, {0, "\x00asm", executable}, {0, "\x1bLua", executable}, {0, "dex\n", executable},
	{0, "FasdUAS", executable}, {0, "L\x00\x00\x00\x01\x14\x02", executable},
	{0, "\x80\x02", pickle}, {0, "\x80\x03", pickle}, {0, "\x80\x04", pickle}, {0, "\x80\x05", pickle},
	{0, "\x89PNG\r\n", picture}, {0, "\xff\xd8\xff", picture}, {0, "GIF8", picture}, {0, "BM", picture},
	{0, "II*\x00", picture}, {0, "MM\x00*", picture}, {0, "\x00\x00\x01\x00", picture}, {0, "icns", picture},
	{0, "RIFF", media}, {4, "ftyp", media}, {0, "ID3", media}, {0, "\xff\xfb", media}, {0, "\xff\xf3", media}, {0, "OggS", media},
	{0, "fLaC", media}, {0, "\x1a\x45\xdf\xa3", media}, {0, "wOF", media}, {0, "OTTO", media}, {0, "ttcf", media},
	{0, "\x00\x01\x00\x00", media}, {0, "SQLite format 3", media}, {4, "Bud1", media}, {0, "\x00\x05\x16\x07", media},
}

func formatOf(data []byte) format {
	if bytes.HasPrefix(data, []byte("%PDF-")) && bytes.Contains(data, []byte("endobj")) {
		return pdf
	}
	// A script may start with any signature and still run, so text is text.
	if !isBinary(data) && !bytes.HasPrefix(data, []byte("\x1f\x8b")) && !bytes.HasPrefix(data, []byte("BZh")) && (len(data) == 0 || data[0] != 0x80) {
		return plainText
	}
	for _, s := range signatures {
		if len(data) > s.offset && bytes.HasPrefix(data[s.offset:], []byte(s.magic)) {
			return s.format
		}
	}
	if len(data) >= 16 && string(data[2:4]) == "\r\n" && binary.LittleEndian.Uint16(data) >= 3000 {
		return bytecode
	}
	return unknownBinary
}

// isBinary allows for a stray control character, which interpreters and models read past.
func isBinary(data []byte) bool {
	head, controls := data[:min(len(data), 512)], 0
	for _, c := range head {
		if c < '\t' || c > '\r' && c < ' ' && c != 0x1b {
			controls++
		}
	}
	return controls > 1+len(head)/32
}

// Kinds of text that have no front end of their own.
const (
	jsonData  flow.Lang = "json"
	settings  flow.Lang = "settings"
	markup    flow.Lang = "markup"
	otherCode flow.Lang = "code"
)

// languageOf trusts a text's first line over its name, except in instructions, which a model reads
// whatever they hold.
func languageOf(name, s string) flow.Lang {
	first, _, _ := strings.Cut(s, "\n")
	if interpreter := shebang(first); interpreter != "" && !isInstructions(name) {
		return interpreter
	}
	switch extension(name) {
	case ".md", ".mdx", ".markdown", ".mdc", ".rst":
		return flow.Markdown
	case ".sh", ".bash", ".zsh", ".ksh", ".command", ".envrc", ".bashrc", ".zshrc", ".profile", ".bats":
		return flow.Shell
	case ".py", ".pyw":
		return flow.Python
	case ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx":
		return flow.JavaScript
	case ".ps1", ".psm1":
		return flow.PowerShell
	case ".bat", ".cmd":
		return flow.Batch
	case ".json", ".jsonl", ".jsonc", ".json5", ".ipynb", ".map":
		if hasAnyPrefix(strings.TrimSpace(s), "{", "[", `"`, "//") {
			return jsonData
		}
	case ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".service", ".desktop", ".mk":
		return settings
	case ".html", ".htm", ".svg", ".xml", ".plist", ".hta", ".vue", ".svelte":
		return markup
	case ".rb", ".pl", ".php", ".lua", ".go", ".rs", ".c", ".cpp", ".java", ".cs", ".swift", ".kt", ".r", ".vbs", ".applescript":
		return otherCode
	}
	if base := strings.ToLower(path.Base(name)); hasAnyPrefix(base, "dockerfile", "makefile", "justfile") {
		return settings
	}
	return guessLanguage(s)
}

func shebang(line string) flow.Lang {
	switch {
	case !strings.HasPrefix(line, "#!") || strings.HasPrefix(line, "#!["):
		return ""
	case flow.ContainsAny(line, "python", "uv run", "pypy"):
		return flow.Python
	case flow.ContainsAny(line, "node", "deno", "bun", "tsx", "zx"):
		return flow.JavaScript
	case flow.ContainsAny(line, "pwsh", "powershell"):
		return flow.PowerShell
	case strings.Contains(line, "sh") && !strings.Contains(line, "fish"):
		return flow.Shell
	}
	return otherCode
}

// guessLanguage looks at the opening lines of a text whose name says nothing.
func guessLanguage(s string) flow.Lang {
	for line := range strings.Lines(s[:min(len(s), 1024)]) {
		line = strings.TrimSpace(line)
		switch {
		case line == "" || hasAnyPrefix(line, "#", "//"):
		case flow.ContainsAny(line, "require('", `require("`), hasAnyPrefix(line, "const ", "let ", "var ") && strings.Contains(line, "="),
			strings.HasPrefix(line, "import ") && flow.ContainsAny(line, `from "`, "from '"), hasAnyPrefix(line, "fetch(", "(function", "(async"):
			return flow.JavaScript
		case hasAnyPrefix(line, "import ", "exec(", "__import__("), strings.HasPrefix(line, "from ") && strings.Contains(line, " import "):
			return flow.Python
		case strings.EqualFold(line, "@echo off"):
			return flow.Batch
		case hasAnyPrefix(strings.ToLower(line), "invoke-", "iex ", "iex(", "iwr ", "irm ", "$erroraction", "param("):
			return flow.PowerShell
		case hasAnyPrefix(line, "curl ", "wget ", "set -e", "export ", "echo ", "bash ", "sh -", "eval ", "cat ", "tar ", "nc ", "rm -", "cd "):
			return flow.Shell
		default:
			return flow.Markdown
		}
	}
	return flow.Markdown
}

func contextOf(name string) flow.Context {
	name = strings.ToLower(name)
	base := path.Base(name)
	switch stem := strings.TrimSuffix(base, path.Ext(base)); {
	case name == "skill.md":
		return flow.Plain
	case flow.ContainsAny("/"+name, "/test/", "/tests/", "/__tests__/", "/testdata/", "/fixtures/", "-fixtures/", "_fixtures/", "/__fixtures__/", "/test-", "/test_"),
		hasAnyPrefix(base, "test_"), flow.ContainsAny(base, ".test.", ".spec.", "_test."):
		return flow.Test
	case isWord(stem, "install setup postinstall preinstall bootstrap"):
		return flow.Setup
	}
	return flow.Plain
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

func isInstructions(name string) bool { return extension(name) == ".md" }

func isDocumentExt(ext string) bool {
	return isWord(ext, ".md .txt .pdf .doc .docx .xls .xlsx .csv .json .yaml .yml .png .jpg .jpeg .gif .svg .ico .mp3 .mp4 .ttf .woff .woff2 .css .log")
}
