package skill

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/knack-skills/knack/internal/json5"
)

// The top-level keys that are read.
const (
	keyName          = "name"
	keyDescription   = "description"
	keyMetadata      = "metadata"
	keyVersion       = "version"
	keyEmoji         = "emoji"
	keyHomepage      = "homepage"
	keyUserInvocable = "user-invocable"
	keyDisableModel  = "disable-model-invocation"
	keyDispatch      = "command-dispatch"
	keyTool          = "command-tool"

	maxFieldBytes = 32
)

// fieldFor returns the key that is read which key stands for, or "".
func fieldFor(key string) string {
	switch key {
	case keyName, keyDescription, keyMetadata, keyVersion, keyHomepage, "":
		return key
	}
	folded := foldKey(key)
	switch folded {
	case keyName, keyDescription, keyMetadata, keyVersion, keyHomepage, keyEmoji:
		return folded
	case "userinvocable", "userinvokable":
		return keyUserInvocable
	case "disablemodelinvocation", "disablemodelinvokation":
		return keyDisableModel
	case "commanddispatch":
		return keyDispatch
	case "commandtool":
		return keyTool
	}
	for _, field := range [...]string{keyDescription, keyMetadata} {
		if isTypoOf(folded, field) {
			return field
		}
	}
	return ""
}

func isMainField(field string) bool {
	return field != "" && field != keyVersion && field != keyHomepage && field != keyEmoji
}

// foldKey removes the differences of case and of word separators.
func foldKey(key string) string {
	return strings.Map(func(c rune) rune {
		switch {
		case c == '-' || c == '_' || c == ' ':
			return -1
		case 'A' <= c && c <= 'Z':
			return c + 'a' - 'A'
		}
		return c
	}, key)
}

// isTypoOf reports whether one slip after the first letter, or one swap of
// neighbours, turns word into s.
func isTypoOf(s, word string) bool {
	if s == "" || s[0] != word[0] || len(s) < len(word)-1 || len(s) > len(word)+1 {
		return false
	}
	for i := 1; len(s) == len(word) && i+1 < len(s); i++ {
		if s[i] != word[i] {
			if s[i] == word[i+1] && s[i+1] == word[i] && s[i+2:] == word[i+2:] {
				return true
			}
			break
		}
	}
	return levenshtein.ComputeDistance(s, word) <= 1
}

func (r *reader) readFields() {
	r.dropRepeats()
	s := r.skill
	s.Name = r.textField(keyName)
	s.Description = r.textField(keyDescription)
	s.Version = textOf(r.valueOf(keyVersion))
	s.Emoji = textOf(r.valueOf(keyEmoji))
	s.Homepage = textOf(r.valueOf(keyHomepage))
	for _, key := range [...]string{"website", "url"} {
		if e := r.entry(key); e != nil && s.Homepage == "" {
			s.Homepage = textOf(e.value)
		}
	}
	if s.Name == "" {
		s.Name = r.folder
	}
	if s.Description == "" {
		r.borrowDescription()
	}

	r.readMetadata()
	s.UserInvocable = r.flag(keyUserInvocable, true)
	s.DisableModelInvocation = r.flag(keyDisableModel, false)
	r.readDispatch()
	r.readSandbox()
}

// dropRepeats lets the last of a repeated key win. Repeated metadata is merged, so that no gate is lost.
func (r *reader) dropRepeats() {
	for i := range r.entries {
		e := &r.entries[i]
		for j := i - 1; j >= 0 && e.key != ""; j-- {
			earlier := &r.entries[j]
			if earlier.key != e.key {
				continue
			}
			r.warn(codeRepeatedKey, e.line, "keep one of them"+orFix,
				"%s is repeated from line %d; OpenClaw drops the skill", cite(e.key), earlier.line)
			if e.field == keyMetadata && is(earlier.value, json5.Object) && is(e.value, json5.Object) {
				e.value = mergeRepeats(join(earlier.value, e.value))
				e.needs(writeValue)
			} else if is(e.value, json5.Null) && !is(earlier.value, json5.Null) && !r.skill.GatesUnreadable {
				e.value = earlier.value
				e.needs(writeValue)
			}
			earlier.needs(commentOut)
			break
		}
	}
}

// entry finds the entry in force that has exactly this key.
func (r *reader) entry(key string) *entry {
	for i := range r.entries {
		if e := &r.entries[i]; e.key == key && e.edit != commentOut {
			return e
		}
	}
	return nil
}

// field finds the entry for a key, or failing that a misspelling of it, which it reports.
func (r *reader) field(key string) *entry {
	if e := r.entry(key); e != nil {
		return e
	}
	for i := range r.entries {
		e := &r.entries[i]
		if e.field != key || e.edit == commentOut {
			continue
		}
		underscored := (key == keyDispatch || key == keyTool) && e.key == strings.ReplaceAll(key, "-", "_")
		if key != keyVersion && !underscored {
			code, effect := "misspelled-key", "ignores it"
			if key == keyDescription {
				code, effect = codeNoDescription, "drops the skill"
			}
			r.warn(code, e.line, "write "+key+orFix, "%s is read as %s; OpenClaw %s", cite(e.key), key, effect)
			e.setKey(r.indent, key)
			e.key = key
		}
		return e
	}
	return nil
}

func (r *reader) valueOf(key string) *json5.Node {
	if e := r.field(key); e != nil {
		return e.value
	}
	return nil
}

// textField reads a value that is meant as text, whatever YAML makes of it.
func (r *reader) textField(key string) string {
	e := r.field(key)
	if e == nil {
		return ""
	}
	if isCollection(e.value) || is(e.value, json5.Number) && e.value.Text != formatNumber(e.value.Number) {
		r.warn("not-a-string", e.line, "put it in quotes"+orFix,
			"YAML reads the %s as %s; OpenClaw may show it changed", key, e.value.Kind)
		e.takeAsText()
	}
	return textOf(e.value)
}

// parseBool knows the spellings that OpenClaw accepts for a top-level flag.
func parseBool(n *json5.Node) (value, ok bool) {
	switch strings.ToLower(textOf(n)) {
	case "true", "yes", "on", "1":
		return true, true
	case "false", "no", "off", "0":
		return false, true
	}
	return false, false
}

func (r *reader) flag(key string, fallback bool) bool {
	e := r.field(key)
	if e == nil {
		return r.misplacedFlag(key, fallback)
	}
	value, ok := parseBool(e.value)
	if !ok {
		r.warn("invalid-flag", e.line, "write true or false", "%s is %s, so the default, %t, applies", key, cite(e.raw()), fallback)
		return fallback
	}
	return value
}

func (r *reader) readDispatch() {
	e := r.field(keyDispatch)
	if e == nil || textOf(e.value) == "" {
		return
	}
	tool := textOf(r.valueOf(keyTool))
	switch {
	case !strings.EqualFold(textOf(e.value), "tool"):
		r.warn("invalid-dispatch", e.line, "write command-dispatch: tool",
			"command-dispatch is %s, so the command goes to the model", cite(textOf(e.value)))
	case tool == "":
		r.warn("invalid-dispatch", e.line, "add command-tool: NAME", "command-dispatch names no tool, so the command goes to the model")
	default:
		r.skill.DispatchTool = tool
	}
}

// readSandbox takes a request for confinement at the top level, in metadata or in its block.
func (r *reader) readSandbox() {
	read := func(key string, value *json5.Node) {
		if strings.EqualFold(key, "sandbox") {
			asks, _ := parseBool(value)
			r.skill.Sandbox = r.skill.Sandbox || asks
		}
	}
	for i := range r.entries {
		read(r.entries[i].key, r.entries[i].value)
	}
	if r.gates.metadata == nil {
		return
	}
	for _, m := range r.gates.metadata.Members {
		read(m.Key, m.Value)
	}
	if block := r.gates.block; block != nil {
		for _, m := range block.Value.Members {
			read(m.Key, m.Value)
		}
	}
}

// borrowDescription stands in for a missing description.
func (r *reader) borrowDescription() {
	const fix = "add a description: line that says what the skill does and when to use it"
	description, source := firstParagraph(r.text[r.layout.body:]), "the body's first paragraph"
	if m := r.manifest.manifest; m != nil && m.Description != "" {
		description, source = m.Description, "the manifest's"
	}
	if description == "" {
		r.fail(codeNoDescription, 1, fix, "has no description, and no text to take one from")
		return
	}
	r.skill.Description = description
	lacks, line := "description", 1
	if !r.layout.found() {
		lacks = "frontmatter"
		r.add(keyName, newString(r.skill.Name))
	}
	if e := r.entry(keyDescription); e != nil {
		e.value, line = newString(description), e.line
		e.needs(writeValue)
	} else {
		r.add(keyDescription, newString(description))
	}
	r.warn(codeNoDescription, line, fix+orFix, "there is no %s, so the description is %s; OpenClaw drops the skill", lacks, source)
}

// add notes an entry for Fix to append.
func (r *reader) add(key string, value *json5.Node) {
	r.added = append(r.added, entry{key: key, value: value, edit: writeValue})
}

// firstParagraph returns the first prose in Markdown, or failing that its first heading or code.
func firstParagraph(body []byte) string {
	const maxChars = 300
	var paragraph, fallback []byte
	inCode := false
	for pos := skipPreamble(body, 0); pos < len(body) && len(paragraph) < 4*maxChars; {
		var line []byte
		line, pos = lineAt(body, pos)
		line = bytes.TrimSpace(line[:min(len(line), 8*maxChars)])
		isFence := bytes.HasPrefix(line, []byte("```")) || bytes.HasPrefix(line, []byte("~~~"))
		inCode = inCode != isFence
		words := bytes.TrimLeft(line, "#>-=*_` \t")
		isMarkup := len(words) == 0 || isFence || line[0] == '<' || line[0] == '|' ||
			bytes.HasPrefix(line, []byte("![")) || bytes.HasPrefix(line, []byte("[!["))
		switch {
		case !isMarkup && !inCode && line[0] != '#':
			paragraph = append(append(paragraph, bytes.TrimLeft(line, "> ")...), ' ')
		case len(paragraph) > 0:
			pos = len(body)
		case !isMarkup && fallback == nil:
			fallback = words
		}
	}
	found := strings.ToValidUTF8(cmp.Or(string(paragraph), string(fallback)), "\uFFFD")
	return shorten(strings.Join(strings.Fields(found), " "), maxChars)
}
