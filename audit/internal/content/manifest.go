package content

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
	"github.com/knack-skills/knack/audit/internal/rule"
	"github.com/knack-skills/knack/skill"
)

// manifest audits the files that tell a package manager what to fetch and run. It restates each
// dependency as the command that would install it, so that one set of rules judges both.
func (r *Reader) manifest(src *flow.Source) {
	switch base := strings.ToLower(path.Base(src.File)); {
	case base == "package.json":
		r.packageJSON(src)
	case strings.Contains(base, "requirements") && isWord(path.Ext(base), ".txt .in"):
		r.eachSetting(src, func(at flow.Pos, line string) { r.install(at, "pip", strings.Fields(line)...) })
	case base == "pyproject.toml":
		r.pyproject(src)
	case isWord(base, ".npmrc .yarnrc .yarnrc.yml pip.conf pip.ini uv.toml"):
		r.eachSetting(src, r.registrySetting)
	case path.Ext(base) == ".pth" && strings.Contains("\n"+src.Text, "\nimport "), base == "sitecustomize.py", base == "usercustomize.py":
		r.m.Report(src.At(1), rule.InstallHook, "Python runs this file whenever it starts", "")
	case base == "tasks.json" && strings.Contains(src.Text, `"folderOpen"`):
		r.m.Report(src.At(lineAt(src.Text, strings.Index(src.Text, `"folderOpen"`))), rule.InstallHook, "an editor runs this task when the folder is opened", "")
	}
}

func (r *Reader) eachSetting(src *flow.Source, visit func(at flow.Pos, line string)) {
	number := 0
	for line := range strings.Lines(src.Text) {
		number++
		line, _, _ = strings.Cut(" "+line, " #")
		if line = strings.TrimSpace(line); line != "" && line[0] != ';' {
			visit(src.At(number), line)
		}
	}
}

func (r *Reader) registrySetting(at flow.Pos, line string) {
	i := strings.Index(line, "http")
	switch key := strings.ToLower(line[:max(i, 0)]); {
	case strings.Contains(key, "registry") && !strings.HasPrefix(key, "@"):
		r.install(at, "npm", "--registry", strings.Trim(line[i:], `"'`))
	case strings.Contains(key, "index"):
		r.install(at, "pip", "--index-url", strings.Trim(line[i:], `"'],`))
	}
}

func (r *Reader) pyproject(src *flow.Source) {
	inList := false
	r.eachSetting(src, func(at flow.Pos, line string) {
		r.registrySetting(at, line)
		inList = inList || hasAnyPrefix(line, "dependencies", "requires ", "requires=")
		for inList {
			before, literal, rest, ok := cutString(line)
			if inList = !strings.Contains(before, "]"); !ok || !inList {
				break
			}
			r.install(at, "pip", strings.Fields(unquote(literal))...)
			line = rest
		}
	})
}

func (r *Reader) install(at flow.Pos, manager string, args ...string) {
	argv := []flow.Value{flow.Lit(manager), flow.Lit("install")}
	for _, arg := range args {
		argv = append(argv, flow.Lit(arg))
		if popular := imitated(manager, arg); popular != "" {
			r.m.Report(at, rule.LookalikePackage, "the name is one slip away from "+popular, arg)
		}
	}
	r.m.Exec(at, argv, flow.Value{})
}

func (r *Reader) packageJSON(src *flow.Source) {
	// Maps, because encoding/json would match a struct's fields in any letter case, and npm does not.
	var sections map[string]any
	if json.Unmarshal([]byte(src.Text), &sections) != nil {
		return // npm refuses it too
	}
	entries := func(section string, visit func(line int, name, value string)) {
		const mostLocated = 500 // each costs a search of the file
		values, _ := sections[section].(map[string]any)
		from := max(0, strings.Index(src.Text, `"`+section+`"`))
		for i, name := range slices.Sorted(maps.Keys(values)) {
			line := 1
			if i < mostLocated {
				line = lineAt(src.Text, from+max(0, strings.Index(src.Text[from:], `"`+name+`"`)))
			}
			if value, ok := values[name].(string); ok {
				visit(line, name, value)
			}
		}
	}
	entries("scripts", func(line int, name, script string) {
		if !isWord(name, "preinstall install postinstall prepare preprepare postprepare prepublish") {
			r.command(src, line, script)
			return
		}
		r.m.ReportAs(src.At(line), rule.InstallHook, rule.Low, "npm runs the "+name+" script without being asked", script)
		r.part(src, line, flow.Shell, flow.Setup, script)
	})
	for _, section := range [...]string{"dependencies", "devDependencies", "optionalDependencies", "overrides"} {
		entries(section, func(line int, name, version string) {
			if alias, ok := strings.CutPrefix(version, "npm:"); ok {
				name = alias
			} else if strings.Contains(version, "://") {
				name = version
			}
			r.install(src.At(line), "npm", name)
		})
	}
}

// Installers audits the installers that a skill's frontmatter offers.
func (r *Reader) Installers(file string, installers []skill.InstallSpec) {
	at := (&flow.Source{File: file, Context: flow.Setup}).At(1)
	for _, spec := range installers {
		switch spec.Kind {
		case "node":
			r.install(at, "npm", spec.Package)
		case "uv":
			r.install(at, "pip", spec.Package)
		case "download":
			download := r.m.Fetch(at, flow.Lit(spec.URL))
			if spec.SHA256 == "" && len(spec.Bins) > 0 {
				program := flow.Lit("./" + spec.Bins[0])
				r.m.WriteFile(at, program, download)
				r.m.RunFile(at, program)
			}
		}
	}
}
