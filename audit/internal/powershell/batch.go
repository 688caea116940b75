package powershell

import (
	"slices"
	"strconv"
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
)

// batch evaluates a cmd.exe script, line by line.
func (e *evaluator) batch(code string) {
	lines := strings.Split(strings.ReplaceAll(code, "\r\n", "\n"), "\n")
	for i := 0; i < len(lines) && e.steps >= 0; i++ {
		e.line = i
		for i+1 < len(lines) && strings.HasSuffix(lines[i], "^") {
			lines[i] = strings.TrimSuffix(lines[i], "^")
			i++
		}
		line := strings.TrimLeft(strings.Join(lines[e.line:i+1], ""), " \t@")
		if !strings.HasPrefix(line, ":") && !strings.HasPrefix(strings.ToLower(line), "rem ") {
			e.everyWay(strings.HasPrefix(strings.ToLower(line), "set "), func() value {
				e.batchLine(line)
				return value{}
			})
		}
	}
}

func (e *evaluator) batchLine(line string) {
	var input value
	start, quoted := 0, false
	for i := 0; i <= len(line); i++ {
		switch {
		case i == len(line) || !quoted && (line[i] == '|' || line[i] == '&' && (i == 0 || line[i-1] != '>')):
			if input = e.batchCommand(fields(e.percent(line[start:i])), input); i < len(line) && line[i] == '&' {
				input = value{}
			}
			start = i + 1
		case line[i] == '"':
			quoted = !quoted
		case line[i] == '^' && !quoted && i+1 < len(line):
			i++
		}
	}
}

// percent expands %name%, %name:~start,length% and the script's own folder.
func (e *evaluator) percent(s string) value {
	var parts []flow.Value
	s = strings.ReplaceAll(s, "%~dp0", "./")
	for {
		before, rest, _ := strings.Cut(s, "%")
		field, after, closed := strings.Cut(rest, "%")
		if !closed {
			out := flow.Concat(append(parts, e.src.Lit(s))...)
			e.steps -= len(out.Text) >> 4
			return plain(out)
		}
		name, span, sliced := strings.Cut(field, ":~")
		if !flow.IsName(name) {
			parts, s = append(parts, e.src.Lit(before+"%")), rest
			continue
		}
		v, ok := e.get(strings.ToLower(name))
		if !ok && !flow.Listed(" errorlevel cd date time ", strings.ToLower(name)) {
			v.Value = e.m.Env(e.at(), name)
		}
		if sliced && v.Known() {
			from, count, _ := strings.Cut(span, ",")
			start, _ := strconv.Atoi(from)
			v.Text = v.Text[min(max(start, 0), len(v.Text)):]
			if n, err := strconv.Atoi(count); err == nil && n >= 0 {
				v.Text = v.Text[:min(n, len(v.Text))]
			}
		}
		parts, s = append(parts, e.src.Lit(before), v.Value), after
	}
}

// fields splits a Windows command line, dropping quotes and carets.
func fields(line value) []value {
	var out []value
	var word []byte
	quoted := false
	flush := func() {
		v := line.WithText(string(word))
		if v.Known() {
			v = v.Without(^flow.Decoded)
		}
		if len(word) > 0 {
			out, word = append(out, plain(v)), word[:0]
		}
	}
	for i := 0; i < len(line.Text); i++ {
		switch c := line.Text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
			word = append(word, c)
		case c == '^' && i+1 < len(line.Text):
			i++
			word = append(word, line.Text[i])
		case c == ' ' || c == '\t':
			flush()
		case c == '>':
			flush()
			out = append(out, value{ref: redirect})
		default:
			word = append(word, c)
		}
	}
	flush()
	return out
}

const redirect = ">"

func (e *evaluator) batchCommand(argv []value, input value) value {
	if len(argv) == 0 || !e.enter(len(argv)) {
		return value{}
	}
	defer e.leave()
	if i := slices.IndexFunc(argv, func(v value) bool { return v.ref == redirect }); i >= 0 {
		out := e.batchCommand(argv[:i], input)
		if j := slices.IndexFunc(argv[i:], func(v value) bool { return v.ref != redirect }); j > 0 {
			e.write(argv[i+j], out)
		}
		return out
	}
	args := argv[1:]
	paths := slices.DeleteFunc(slices.Clone(args), func(v value) bool { return strings.HasPrefix(v.Text, "/") && len(v.Text) < 6 })
	argv[0].Text = strings.TrimLeft(argv[0].Text, "(@")
	switch strings.ToLower(argv[0].Text) {
	case "set":
		if len(args) == 0 {
			return plain(e.m.Environ(e.at()))
		}
		line := e.join(array(paths), " ")
		if name, text, ok := strings.Cut(line.Text, "="); ok {
			e.set(strings.ToLower(name), plain(line.WithText(text)))
		}
	case "echo":
		return e.join(array(args), " ")
	case "type":
		return e.read(array(paths))
	case "copy", "xcopy", "move", "robocopy":
		if len(paths) > 1 {
			e.copy(paths[0], paths[1])
		}
	case "del", "erase", "rd", "rmdir":
		for _, p := range paths {
			e.remove(p, slices.ContainsFunc(args, func(v value) bool { return strings.EqualFold(v.Text, "/s") }))
		}
	case "start", "call", "else", "", ")":
		for len(args) > 0 && (strings.HasPrefix(args[0].Text, "/") && len(args[0].Text) < 6) {
			args = args[1:]
		}
		return e.batchCommand(args, input)
	case "if", "for", "goto":
		e.branches++ // blocks and jumps are not followed, so any later line may be skipped
		return e.batchCommand(guarded(args), input)
	case "exit", "pause", "cd", "cls", "setlocal", "endlocal", "title", "mkdir", "md", "echo.", "dir", "pushd", "popd", "shift":
	default:
		if !strings.HasPrefix(argv[0].Text, ":") {
			return e.program(argv, input)
		}
	}
	return value{}
}

// guarded returns the command that follows the condition of an if or the header of a for.
func guarded(args []value) []value {
	for i, arg := range args {
		switch word := strings.ToLower(arg.Text); {
		case word == "do" || strings.Contains(word, "==") && !strings.HasSuffix(word, "=="):
			return args[i+1:]
		case flow.Listed(" exist defined errorlevel equ neq lss leq gtr geq == ", word):
			return args[min(i+2, len(args)):]
		}
	}
	return nil
}
