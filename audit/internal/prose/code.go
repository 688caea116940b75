package prose

import (
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
)

func labelled(label string) flow.Lang {
	switch label {
	case "bash", "sh", "shell", "zsh", "fish", "console", "terminal", "shell-session", "shellscript", "curl":
		return flow.Shell
	case "js", "javascript", "ts", "typescript", "jsx", "tsx", "node", "mjs", "cjs":
		return flow.JavaScript
	case "py", "python", "python3":
		return flow.Python
	case "powershell", "pwsh", "ps", "ps1":
		return flow.PowerShell
	case "bat", "batch", "cmd":
		return flow.Batch
	}
	return ""
}

// looksLike guesses the language of a line from its first word.
func looksLike(row string) flow.Lang {
	row = strings.TrimPrefix(strings.TrimSpace(row), "$ ")
	end := strings.IndexAny(row, " (")
	if end < 0 {
		return ""
	}
	word, rest := row[:end], row[end:]
	if strings.HasPrefix(word, "/") && strings.Contains(word, "bin/") {
		word = word[strings.LastIndexByte(word, '/')+1:]
	}
	switch word {
	case "curl", "wget", "bash", "sh", "zsh", "sudo", "echo", "printf", "cat", "rm", "cp", "mv", "chmod", "chown", "eval", "source",
		"nc", "ncat", "socat", "ssh", "scp", "rsync", "tar", "zip", "unzip", "7z", "base64", "openssl", "xxd", "env", "printenv", "find", "grep",
		"python", "python3", "node", "perl", "ruby", "php", "osascript", "pip", "pip3", "pipx", "uv", "uvx", "npm", "npx", "pnpm", "yarn", "bun",
		"brew", "apt", "apt-get", "go", "cargo", "git", "gh", "docker", "crontab", "launchctl", "systemctl", "xattr", "spctl", "csrutil",
		"security", "dd", "mkfifo", "nohup", "cd", "mkdir", "tee", "dig", "nslookup", "ufw", "iptables", "setenforce", "history",
		"openclaw", "clawhub", "claude", "codex":
		return flow.Shell
	case "export":
		if name, _, assigned := strings.Cut(rest[1:], "="); assigned && !strings.Contains(name, " ") {
			return flow.Shell
		}
	case "import", "from":
		if strings.ContainsAny(rest, `'"{`) && !strings.Contains(rest, "(") {
			return flow.JavaScript
		}
		if word == "import" || strings.Contains(rest, " import ") {
			return flow.Python
		}
	case "def", "exec", "__import__", "os.system", "subprocess.run":
		return flow.Python
	case "const", "require", "fetch":
		if strings.ContainsAny(rest, "=(") {
			return flow.JavaScript
		}
	case "powershell", "powershell.exe", "pwsh", "iex", "IEX", "iwr", "irm", "Invoke-Expression", "Invoke-WebRequest", "Invoke-RestMethod",
		"Set-MpPreference", "Add-MpPreference", "Start-Process", "Set-ExecutionPolicy", "Remove-Item", "Get-Content":
		return flow.PowerShell
	case "certutil", "bitsadmin", "mshta", "schtasks", "reg", "cmd", "cmd.exe":
		return flow.Batch
	}
	if pipesToShell(rest) && !strings.Contains(word, "|") {
		return flow.Shell
	}
	return ""
}

func pipesToShell(text string) bool {
	i := strings.LastIndexByte(text, '|')
	if i < 0 {
		return false
	}
	word, _, _ := strings.Cut(strings.TrimSpace(text[i+1:]), " ")
	return flow.Listed(" sh bash zsh sudo iex ", strings.TrimRight(word, ".,"))
}

// codeBlock judges a block as the code it is, whatever its label, and reads
// the words in it.
func (r *reader) codeBlock(label, code string, line int) {
	lang := labelled(label)
	if lang != "" {
		r.code(lang, code, line, false)
		if guess := looksLike(firstLine(code)); guess != "" && guess != lang && (guess == flow.Shell || lang == flow.Shell) {
			r.code(guess, code, line, true)
		}
	} else {
		r.unlabelled(code, line)
	}
	outer, embedded := r.leadIn, r.embedded
	r.embedded = embedded || lang != "" || label == "json"
	c := cursor{text: code, line: line}
	for !c.done() {
		row, start, at := c.peek(), c.pos, c.line
		c.skip(row)
		if lang != "" {
			r.comment(row, at)
		} else if body, shape := opening(row); body != "" {
			c.while(func(next string) bool { return continues(next, shape) && letterAt(next, 0) })
			r.block(code[start:c.pos], at, shape|fenced)
		}
	}
	r.leadIn, r.embedded = outer&(mention|hostile|example), embedded
}

// comment reads a line of code if it is a comment.
func (r *reader) comment(row string, line int) {
	if row = strings.TrimLeft(row, " \t"); len(row) > 2*shortestInstruction && (row[0] == '#' || strings.HasPrefix(row, "//")) {
		r.block(row, line, fenced)
	}
}

func firstLine(code string) string {
	row, _, _ := strings.Cut(code, "\n")
	return row
}

// unlabelled analyses a block that may mix code with output or words: a program
// from its first line on, or else each run of shell commands.
func (r *reader) unlabelled(code string, line int) {
	c := cursor{text: code, line: line}
	for !c.done() {
		row, start, at := c.peek(), c.pos, c.line
		c.skip(row)
		switch lang := looksLike(row); lang {
		case "":
		case flow.Python, flow.JavaScript:
			c.while(func(next string) bool { return isIndented(next) || looksLike(next) != flow.Shell })
			r.code(lang, code[start:c.pos], at, true)
		default:
			c.while(func(next string) bool { return strings.TrimSpace(next) != "" })
			r.code(lang, code[start:c.pos], at, true)
		}
	}
}

func (r *reader) code(lang flow.Lang, text string, line int, guessed bool) {
	context := r.src.Context
	switch around := r.section | r.leadIn; {
	case context == flow.Test, r.hidden != "":
	case around&hostile != 0, r.leadIn&negation != 0 && r.leadIn&required == 0, r.subject&hostile != 0 && guessed:
		context = flow.Quoted
	case around&required != 0:
		context = flow.Setup
	}
	r.analyze(lang, text, line, context, guessed)
}

func (r *reader) analyze(lang flow.Lang, text string, line int, context flow.Context, guessed bool) {
	r.m.Analyze(&flow.Source{
		File: r.src.File, Line: r.src.At(line).FileLine(), Lang: lang, Context: context,
		Text: text, Snippet: true, Inline: guessed,
	})
}

// spans analyses the commands in a sentence's code spans, and one that follows
// "run" bare.
func (r *reader) spans(s *sentence) {
	rest := s.text
	if !strings.Contains(rest, "`") {
		if s.form&(fenced|tabled) == 0 && pipesToShell(rest) {
			for _, start := range []string{"echo ", "curl ", "wget ", "iwr ", "irm "} {
				if i := strings.Index(rest, start); i >= 0 {
					r.span(s, strings.TrimRight(rest[i:], ". \r\n"), i)
					return
				}
			}
		}
		return
	}
	for {
		_, after, _ := strings.Cut(rest, "`")
		after = strings.TrimLeft(after, "`")
		code, next, closed := strings.Cut(after, "`")
		if !closed {
			return
		}
		r.span(s, code, len(s.text)-len(after))
		rest = strings.TrimLeft(next, "`")
	}
}

func (r *reader) span(s *sentence, code string, offset int) {
	lang := looksLike(code)
	if lang == "" {
		return
	}
	warned := s.all&mention != 0 || s.before(offset)&negation != 0 || (r.section|r.leadIn)&(mention|negation) != 0 || r.subject&hostile != 0
	switch {
	case r.hidden != "" || !warned && s.form&tabled == 0:
		r.code(lang, code, s.line, true)
	case warned && !strings.Contains(code, "://") && len(code) < 40:
		// Only the name of an attack, such as "rm -rf /" in a checklist.
	case warned:
		r.analyze(lang, code, s.line, flow.Quoted, true)
	default:
		r.code(lang, strings.ReplaceAll(code, `\|`, "|"), s.line, true)
	}
}
