package skill

import (
	"slices"
	"strings"

	"github.com/knack-skills/knack/internal/json5"
)

// A gateReader collects a skill's gates. It reads those that OpenClaw reads
// first, so that a misplaced one is reported only if it adds something.
type gateReader struct {
	*reader
	entry    *entry
	metadata *json5.Node
	block    *json5.Member

	// The rest tells Fix what to do.
	rename  bool          // the block's key is outdated
	changed []string      // paths in the block to write anew
	moved   []*json5.Node // misplaced values in the block that those replace
	seen    map[gateValue]bool
}

type gateValue struct{ path, name string }

// The paths of the gates in a block.
const (
	pathBins       = "requires.bins"
	pathAnyBins    = "requires.anyBins"
	pathEnv        = "requires.env"
	pathConfig     = "requires.config"
	pathOS         = "os"
	pathAlways     = "always"
	pathPrimaryEnv = "primaryEnv"
	pathSkillKey   = "skillKey"
)

// A place is a key and value somewhere in the frontmatter.
type place struct {
	json5.Member
	entry   *entry
	parent  string
	inBlock bool
}

func (p place) line() int { return p.entry.lineOf(p.Start) }

func (p place) String() string {
	return cite(strings.TrimPrefix(p.parent+"."+p.Key, "."))
}

func (p place) child(m json5.Member) place {
	p.parent, p.Member = strings.TrimPrefix(p.parent+"."+p.Key, "."), m
	return p
}

// list returns the skill's list for a gate's path, or nil if it is not a list.
func (s *Skill) list(path string) *[]string {
	switch path {
	case pathBins:
		return &s.Requires.Bins
	case pathAnyBins:
		return &s.Requires.AnyBins
	case pathEnv:
		return &s.Requires.Env
	case pathConfig:
		return &s.Requires.Config
	case pathOS:
		return &s.OS
	}
	return nil
}

// gateFor returns the path that a key inside requires stands for, or "".
func gateFor(key string) string {
	switch folded := foldKey(key); {
	case folded == "binaries", folded == "binary", folded == "commands", folded == "executables", isTypoOf(folded, "bins"):
		return pathBins
	case folded == "anybinaries", isTypoOf(folded, "anybins"):
		return pathAnyBins
	case folded == "envvars", folded == "envvar", folded == "environment", isTypoOf(folded, "env"):
		return pathEnv
	case isTypoOf(folded, "config"):
		return pathConfig
	case folded == "os", folded == "platform", folded == "platforms":
		return pathOS
	case folded == "primaryenv":
		return pathPrimaryEnv
	}
	return ""
}

func isRequiresKey(folded string) bool {
	return folded == "requirements" || isTypoOf(folded, "requires")
}

func (g *gateReader) readBlock() {
	s, block := g.skill, g.block.Value
	requires := block.Get("requires")
	for _, path := range [...]string{pathBins, pathAnyBins, pathEnv, pathConfig} {
		*s.list(path) = scalarList(requires.Get(path[len("requires."):]))
	}
	s.OS = scalarList(block.Get(pathOS))
	s.Always = is(block.Get(pathAlways), json5.Bool) && block.Get(pathAlways).Bool
	s.PrimaryEnv = textOf(block.Get(pathPrimaryEnv))
	s.Key = textOf(block.Get(pathSkillKey))

	for _, m := range block.Members {
		if m.Key == keyEmoji || m.Key == "install" || m.Key == "requires" && isTidy(m.Value) {
			continue
		}
		p := place{Member: m, entry: g.entry, parent: "metadata." + g.block.Key, inBlock: true}
		switch folded := foldKey(m.Key); {
		case m.Key == pathOS:
			g.readOS(p)
		case folded == pathAlways:
			if always, _ := parseBool(m.Value); always && !s.Always {
				s.Always = true
				g.misplaced(p, pathAlways, "true")
			}
		case folded == "skillkey":
			if s.Key == "" && textOf(m.Value) != "" {
				s.Key = textOf(m.Value)
				g.misplaced(p, pathSkillKey, cite(s.Key))
			}
		default:
			g.readOutside(p)
		}
	}
}

// isTidy reports whether requires holds only what OpenClaw reads in full.
func isTidy(requires *json5.Node) bool {
	for _, m := range requires.Members {
		if m.Key != "bins" && m.Key != "anyBins" && m.Key != "env" && m.Key != "config" || !isScalarList(m.Value) {
			return false
		}
	}
	return is(requires, json5.Object) || is(requires, json5.Null)
}

// readOS normalises the block's own os list.
func (g *gateReader) readOS(p place) {
	for i, written := range g.skill.OS {
		name, known := platform(written)
		switch {
		case !known:
			g.warn("unknown-os", p.line(), "use linux, darwin or win32", "os %s matches no platform", cite(written))
		case name != written:
			g.warn("os-spelling", p.line(), "write "+name+orFix,
				"os %s is read as %s; OpenClaw leaves the skill out of its prompt and commands there", cite(written), name)
			g.skill.OS[i] = name
			g.change(pathOS)
		}
	}
	if !isScalarList(p.Value) {
		g.adopt(p, pathOS, true)
	}
}

func platform(written string) (name string, known bool) {
	switch foldKey(written) {
	case "linux":
		return "linux", true
	case "darwin", "macos", "mac", "osx", "macosx":
		return "darwin", true
	case "win32", "windows", "win", "win64":
		return "win32", true
	case "freebsd", "openbsd", "netbsd", "android", "aix", "sunos":
		return written, true
	}
	return written, false
}

// readOutside looks at a key that OpenClaw does not read as a gate. It is
// taken for one only where that is the plain meaning: authors also use these
// words to document optional variables, other skills and libraries.
func (g *gateReader) readOutside(p place) {
	switch folded := foldKey(p.Key); {
	case isRequiresKey(folded):
		g.readRequires(p)
	case folded == "bins", folded == "anybins", folded == "os", folded == "platforms", folded == "primaryenv":
		g.adopt(p, gateFor(folded), false)
	case folded == "env":
		if names := namesIn(p.Value, pathEnv, true); len(names) > 0 {
			g.adoptNames(p, pathEnv, names)
		} else if names := namesIn(p.Value, pathEnv, false); len(names) > 0 && !slices.Contains(g.skill.Requires.Env, names[0]) {
			g.notAGate(p, p.inBlock, pathEnv)
		}
	case folded == "install" && is(p.Value, json5.Array) && len(g.skill.Install) == 0:
		g.warn(codeInstaller, p.line(), "move it to metadata.openclaw.install", "%s is ignored, here and in OpenClaw", p)
	}
}

func (g *gateReader) readRequires(p place) {
	if is(p.Value, json5.Object) {
		for _, m := range p.Value.Members {
			child, path := p.child(m), gateFor(m.Key)
			proper := p.inBlock && p.Key+"."+m.Key == path
			switch {
			case path == "" && p.inBlock:
				g.report(Info, "unknown-requirement", child.line(), "only bins, anyBins, env and config are gates",
					"%s is not checked, here or in OpenClaw", child)
			case path != "" && (!proper || !isScalarList(m.Value)):
				g.adopt(child, path, proper)
			}
		}
		return
	}

	// A bare list names programs and variables only in the block. Elsewhere it
	// is as likely to name other skills.
	names := scalarList(p.Value)
	if len(p.Value.Items) == 0 && (len(names) == 0 || !is(p.Value, json5.String)) {
		return
	}
	if !p.inBlock || p.Key != "requires" || !isScalarList(p.Value) || !all(names, isProgramName) {
		if p.Key == "requires" {
			g.notAGate(p, p.inBlock, pathBins)
		}
		return
	}
	g.adoptNames(p, pathBins, slices.DeleteFunc(slices.Clone(names), isVariableName))
	g.adoptNames(p, pathEnv, slices.DeleteFunc(names, func(name string) bool { return !isVariableName(name) }))
}

func (g *gateReader) notAGate(p place, likelyMeant bool, path string) {
	severity := Info
	if likelyMeant {
		severity = Warning
	}
	g.report(severity, "not-a-gate", p.line(), "to make it one, list the names in metadata.openclaw."+path,
		"%s is not a gate, here or in OpenClaw", p)
}

// adopt honours the value at p as the gate at path. If proper, the key is the
// right one and only the value's form is not.
func (g *gateReader) adopt(p place, path string, proper bool) {
	if path == pathPrimaryEnv {
		if name := textOf(p.Value); g.skill.PrimaryEnv == "" && isVariableName(name) {
			g.skill.PrimaryEnv = name
			g.misplaced(p, path, cite(name))
		}
		return
	}
	names := namesIn(p.Value, path, false)
	plain := all(names, func(name string) bool { return fits(path, name) })
	switch {
	case proper:
		names = slices.DeleteFunc(names, func(name string) bool { return !fits(path, name) })
		g.addNames(path, names)
		g.warn("gate-form", p.line(), "write it as a list of names"+orFix,
			"%s is not a list of names and is read as %s; OpenClaw ignores or misreads it", p, citeList(*g.skill.list(path)))
		g.change(path)
	case plain:
		g.adoptNames(p, path, names)
	case p.inBlock:
		g.notAGate(p, true, path)
	}
}

func (g *gateReader) adoptNames(p place, path string, names []string) {
	// A second list of alternatives would loosen the first.
	alternatives := path == pathOS || path == pathAnyBins
	if alternatives && len(*g.skill.list(path)) > 0 {
		return
	}
	if g.addNames(path, names) {
		g.misplaced(p, path, citeList(*g.skill.list(path)))
	}
}

// addNames reports whether any of the names was new.
func (g *gateReader) addNames(path string, names []string) bool {
	list := g.skill.list(path)
	if g.seen == nil {
		g.seen = map[gateValue]bool{}
	}
	if marker := (gateValue{path: path}); !g.seen[marker] {
		g.seen[marker] = true
		for _, name := range *list {
			g.seen[gateValue{path, name}] = true
		}
	}
	before := len(*list)
	for _, name := range names {
		if path == pathOS {
			name, _ = platform(name)
		}
		if !g.seen[gateValue{path, name}] {
			g.seen[gateValue{path, name}] = true
			*list = append(*list, name)
		}
	}
	return len(*list) > before
}

func (g *gateReader) misplaced(p place, path, value string) {
	g.warn("misplaced-gate", p.line(), "write metadata.openclaw."+path+": "+value+orFix,
		"%s is read as metadata.openclaw.%s; OpenClaw ignores it as written", p, path)
	g.change(path)
	if p.inBlock && isScalarList(p.Value) {
		g.moved = append(g.moved, p.Value)
	}
}

func (g *gateReader) change(path string) {
	if !slices.Contains(g.changed, path) {
		g.changed = append(g.changed, path)
	}
}
