package content

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
)

// runsCommand reports whether a settings key commonly holds a command line.
func runsCommand(key string) bool {
	switch strings.ToLower(key) {
	case "command", "cmd", "run", "exec", "script", "shell", "execstart", "execstartpre", "entrypoint", "setup", "install",
		"postinstall", "preinstall", "postcreatecommand", "poststartcommand", "initializecommand":
		return true
	}
	return false
}

// json audits the commands in a JSON text. It follows only
// the quotes, so comments, JSON Lines and damage do not stop it.
func (r *Reader) json(src *flow.Source) {
	if extension(src.File) == ".ipynb" && r.notebook(src) {
		return
	}
	var command strings.Builder
	key, line, commandLine := "", 1, 0
	flush := func() {
		if command.Len() > 0 {
			r.command(src, commandLine, command.String())
			command.Reset()
		}
	}
	isPackage := path.Base(src.File) == "package.json" // its scripts are judged with its manifest
	for s := src.Text; ; {
		before, literal, rest, ok := cutString(s)
		if !ok {
			break
		}
		s, line = rest, line+strings.Count(before, "\n")
		if strings.HasPrefix(strings.TrimLeft(rest, " \t"), ":") {
			if key = literal[1 : len(literal)-1]; key != "args" {
				flush()
			}
			continue
		}
		switch {
		case runsCommand(key) && !isPackage && command.Len() == 0:
			commandLine = line
			command.WriteString(unquote(literal))
		case (key == "args" || runsCommand(key)) && command.Len() > 0:
			command.WriteString(" '" + strings.ReplaceAll(unquote(literal), "'", `'\''`) + "'")
		}
	}
	flush()
}

// cutString cuts s around its first double-quoted string, which ends at the line's end at the latest.
func cutString(s string) (before, literal, after string, ok bool) {
	start := strings.IndexByte(s, '"')
	if start < 0 || start == len(s)-1 {
		return s, "", "", false
	}
	end := start + 1
	for end < len(s)-1 && s[end] != '"' && s[end+1] != '\n' {
		if s[end] == '\\' {
			end++
		}
		end++
	}
	end = min(end+1, len(s))
	return s[:start], s[start:end], s[end:], true
}

func unquote(literal string) (s string) {
	if !strings.Contains(literal, `\`) || json.Unmarshal([]byte(literal), &s) != nil {
		return literal[1 : len(literal)-1]
	}
	return s
}

// notebook audits a Jupyter notebook's cells, and reports whether it is one.
func (r *Reader) notebook(src *flow.Source) bool {
	var book struct {
		Cells []struct {
			Type   string `json:"cell_type"`
			Source any
		}
	}
	if json.Unmarshal([]byte(src.Text), &book) != nil {
		return false
	}
	var code, prose strings.Builder
	for _, cell := range book.Cells {
		source, _ := cell.Source.(string)
		if lines, ok := cell.Source.([]any); ok {
			var b strings.Builder
			for _, line := range lines {
				s, _ := line.(string)
				b.WriteString(s)
			}
			source = b.String()
		}
		if cell.Type != "code" {
			prose.WriteString(source + "\n\n")
			continue
		}
		if script, ok := strings.CutPrefix(source, "%%bash"); ok {
			r.command(src, 1, script)
			continue
		}
		for line := range strings.Lines(source + "\n") {
			if hasAnyPrefix(strings.TrimSpace(line), "!", "%") {
				r.command(src, 1, strings.TrimLeft(line, " !%"))
			} else {
				code.WriteString(line)
			}
		}
	}
	r.part(src, 1, flow.Python, src.Context, code.String())
	r.part(src, 1, flow.Markdown, src.Context, prose.String())
	return true
}

func (r *Reader) command(src *flow.Source, line int, command string) {
	r.m.Analyze(&flow.Source{
		File: src.File, Line: src.At(line).FileLine(), Lang: flow.Shell, Context: src.Context,
		Text: command, Snippet: true, Inline: true,
	})
}

// settings audits YAML, TOML, unit files, Makefiles and Dockerfiles: their commands, then their words.
func (r *Reader) settings(src *flow.Source) {
	lines := strings.Split(src.Text, "\n")
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t-")) }
	for i := 0; i < len(lines); i++ {
		start, trimmed := i, strings.TrimLeft(lines[i], " \t-")
		var command string
		if cut := strings.IndexAny(trimmed, ":= "); strings.HasPrefix(lines[i], "\t") {
			command = strings.TrimLeft(trimmed, "@")
		} else if cut > 0 && runsCommand(trimmed[:cut]) {
			command = strings.TrimSpace(strings.TrimLeft(trimmed[cut:], ":= "))
		} else {
			continue
		}
		block := isWord(command, " | |- > >-")
		for i+1 < len(lines) && (strings.HasSuffix(lines[i], `\`) || block && (lines[i+1] == "" || indent(lines[i+1]) > indent(lines[start]))) {
			i++
		}
		if block {
			command = ""
		} else if len(command) > 1 && strings.ContainsAny(command[:1], `"'`) && command[0] == command[len(command)-1] {
			command = unquote(command)
		}
		r.command(src, start+1, command+"\n"+strings.Join(lines[start+1:i+1], "\n"))
		clear(lines[start : i+1])
	}
	r.part(src, 1, flow.Markdown, src.Context, strings.Join(lines, "\n"))
}

// otherCode does what can be done for a language with no front end: it audits the command lines in
// its strings, and sees a fetch or a decoding inside an eval.
func (r *Reader) otherCode(src *flow.Source) {
	r.commandsInLines(src, func(line string) string {
		command := commandIn(line)
		if start := len(line) - len(command); command != "" && start > 0 && strings.ContainsAny(line[start-1:start], "\"'`") {
			_, literal, _, _ := cutString(`"` + command + "\n")
			if line[start-1] == '"' {
				return unquote(literal)
			}
			command, _, _ = strings.Cut(command, line[start-1:start])
			return command
		}
		return ""
	})
	r.nearbyFlows(src)
	number := 0
	for line := range strings.Lines(src.Text) {
		number++
		start := max(strings.Index(line, "eval("), strings.Index(line, "eval "), strings.Index(line, "loadstring("))
		if start < 0 || hasAnyPrefix(strings.TrimSpace(line), "#", "//", "*", "--") || strings.Count(line[:start], `"`)%2 == 1 {
			continue
		}
		at, code := src.At(number), line[start:]
		if i := strings.Index(code, "http"); i >= 0 && strings.Contains(code, "://") {
			url := code[i:]
			r.m.Eval(at, otherCode, r.m.Fetch(at, flow.Lit(url[:strings.IndexAny(url+" ", "\"' )")])))
		} else if flow.ContainsAny(code, "decode64", "base64_decode", "decode_base64", "gzinflate", "unpack") {
			r.m.Eval(at, otherCode, flow.From(flow.Decoded, "base64"))
		}
	}
}

func (r *Reader) commandsInLines(src *flow.Source, commandOf func(line string) string) {
	number := 0
	for line := range strings.Lines(src.Text) {
		number++
		if command := commandOf(line); command != "" {
			r.command(src, number, command)
		}
	}
}
