package skill

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/knack-skills/knack/internal/json5"
)

const (
	blockKey       = "openclaw"
	legacyBlockKey = "clawdbot"
)

// isBlockKey reports whether a folded key is one of OpenClaw's names, past or present.
func isBlockKey(folded string) bool {
	switch folded {
	case blockKey, legacyBlockKey, "clawdis", "moltbot", "omeniaclaw":
		return true
	}
	return false
}

// readMetadata reads the metadata.openclaw block, then the gates that lie outside it.
func (r *reader) readMetadata() {
	g := &r.gates
	g.reader = r
	if e := r.field(keyMetadata); e != nil {
		g.entry, g.metadata = e, r.metadataObject(e)
	}
	if g.metadata != nil {
		r.skill.Version = cmp.Or(r.skill.Version, textOf(g.metadata.Get(keyVersion)))
		r.readBlock()
		for _, m := range g.metadata.Members {
			g.readOutside(place{entry: g.entry, parent: keyMetadata, Member: m})
		}
	}
	for i := range r.entries {
		e := &r.entries[i]
		if e.field != "" || e.edit == commentOut {
			continue
		}
		if isBlockKey(foldKey(e.key)) {
			for _, m := range e.value.Members {
				g.readOutside(place{entry: e, parent: e.key, Member: m})
			}
		}
		g.readOutside(place{entry: e, Member: json5.Member{Key: e.key, Start: -e.origin, Value: e.value}})
	}
}

// metadataObject returns the value of metadata, which may be JSON5 inside a string.
func (r *reader) metadataObject(e *entry) *json5.Node {
	value, cause := e.value, "it is "+e.value.Kind.String()+", not a mapping"
	if is(value, json5.String) {
		parsed, err := json5.Parse([]byte(value.Text))
		if syntax, ok := errors.AsType[*json5.SyntaxError](err); ok {
			cause = syntax.Msg
		} else {
			value = mergeRepeats(parsed)
		}
	}
	switch {
	case is(value, json5.Object):
		return value
	case !is(value, json5.Null) && mentionsGate(e.raw()):
		r.gateUnreadable(e.line, keyMetadata, cause)
	}
	return nil
}

// readBlock picks one block. As in OpenClaw, blocks are never merged.
func (r *reader) readBlock() {
	g, s := &r.gates, r.skill
	rank := func(m json5.Member) int { return slices.Index([]string{legacyBlockKey, blockKey}, m.Key) }
	for i, m := range g.metadata.Members {
		switch {
		case !isBlockKey(foldKey(m.Key)):
		case is(m.Value, json5.Object):
			if g.block == nil || rank(m) > rank(*g.block) {
				g.block = &g.metadata.Members[i]
			}
		case mentionsGate(encodeJSON(m.Value)):
			r.gateUnreadable(g.entry.lineOf(m.Start), "metadata."+m.Key, "it is "+m.Value.Kind.String()+", not a mapping")
		}
	}
	if g.block == nil {
		return
	}
	block := g.block.Value
	s.Emoji = cmp.Or(textOf(block.Get(keyEmoji)), s.Emoji)
	s.Homepage = cmp.Or(textOf(block.Get(keyHomepage)), s.Homepage)
	g.readBlock()
	r.readInstall(block.Get("install"))

	if rank(*g.block) < 0 {
		r.warn("outdated-metadata-key", g.entry.lineOf(g.block.Start), "rename it to metadata.openclaw"+orFix,
			"metadata.%s is an outdated key; OpenClaw ignores the block and any gates in it", g.block.Key)
		g.rename = true
	}
}

// misplacedFlag honours an invocation flag that was put under metadata.
func (r *reader) misplacedFlag(key string, fallback bool) bool {
	g := &r.gates
	if g.metadata == nil {
		return fallback
	}
	holders := [2]*json5.Node{g.metadata, {}}
	if g.block != nil {
		holders[1] = g.block.Value
	}
	for _, holder := range holders {
		for _, m := range holder.Members {
			if len(m.Key) < len(key)-2 || fieldFor(m.Key) != key {
				continue
			}
			if value, ok := parseBool(m.Value); ok && value != fallback {
				r.warn("misplaced-key", g.entry.lineOf(m.Start), "write "+key+" at the top level"+orFix,
					"%s is under metadata, where OpenClaw ignores it", cite(m.Key))
				r.add(key, &json5.Node{Kind: json5.Bool, Bool: value})
				return value
			}
		}
	}
	return fallback
}

// holdsGate reports whether an entry that cannot be read may state a gate.
func holdsGate(e *entry) bool {
	folded := foldKey(e.key)
	switch {
	case e.field == keyMetadata, isBlockKey(folded), isRequiresKey(folded):
		return mentionsGate(e.raw())
	default:
		return folded == "os" || folded == "bins" || folded == "anybins"
	}
}

func mentionsGate(s string) bool {
	isSeparator := func(c rune) bool { return c < 'a' || c > 'z' }
	for word := range strings.FieldsFuncSeq(strings.ToLower(s), isSeparator) {
		switch word {
		case "requires", "bins", "anybins", "env", "config", "os":
			return true
		}
	}
	return false
}

func (r *reader) gateUnreadable(line int, what, cause string) {
	if r.skill.GatesUnreadable && len(r.skill.Diagnostics) >= maxDiagnostics {
		return
	}
	r.skill.GatesUnreadable = true
	r.report(Error, "gates-unreadable", line, `correct it by hand, in the form metadata: {"openclaw": {"requires": {"bins": ["git"]}}}`,
		"%s could not be read (%s), so the skill is not offered; OpenClaw ignores its gates or drops it", what, cause)
}
