package skill

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/knack-skills/knack/internal/json5"
)

// An InstallSpec is one way to get a program that a skill needs.
type InstallSpec struct {
	ID    string // as written, else "<kind>-<index>"
	Kind  string // brew, node, go, uv or download
	Label string // as written; see [InstallSpec.Title]
	Bins  []string
	OS    []string

	Formula string // brew: a formula or cask
	Package string // node and uv
	Module  string // go

	// The rest describe a download.
	URL             string
	SHA256          string
	Archive         string
	Extract         *bool // nil leaves it to the file's name
	StripComponents int
	TargetDir       string
}

// Title returns the text that offers the installer to a person. A node
// installer always names the package manager that would run, npm if nodeManager is "".
func (s InstallSpec) Title(nodeManager string) string {
	switch {
	case s.Kind == "node":
		return "Install " + s.Package + " (" + cmp.Or(nodeManager, "npm") + ")"
	case s.Label != "":
		return s.Label
	case s.Kind == "download":
		if strings.HasSuffix(s.URL, "/") {
			return "Download " + s.URL
		}
		return "Download " + path.Base(s.URL)
	default:
		return "Install " + cmp.Or(s.Formula, s.Module, s.Package) + " (" + s.Kind + ")"
	}
}

const codeInstaller = "installer-ignored"

// readInstall keeps the installers that OpenClaw accepts. The rules are strict
// because the values end up on a package manager's command line.
func (r *reader) readInstall(list *json5.Node) {
	if list == nil || is(list, json5.Null) {
		return
	}
	e, s := r.gates.entry, r.skill
	if !is(list, json5.Array) {
		r.warn(codeInstaller, e.lineOf(list.Start), `write install: [{"kind": "brew", "formula": "jq"}]`,
			"install is %s, not a list, so it is ignored, here and in OpenClaw", list.Kind)
		return
	}
	for i, item := range list.Items {
		spec, cause, fix := parseInstallSpec(item)
		if cause != "" {
			if len(s.Diagnostics) < maxDiagnostics {
				r.warn(codeInstaller, e.lineOf(item.Start), fix, "installer %d is ignored, here and in OpenClaw: %s", i+1, cause)
			}
			continue
		}
		if spec.ID == "" {
			spec.ID = spec.Kind + "-" + strconv.Itoa(len(s.Install))
		}
		s.Install = append(s.Install, spec)
	}
}

// parseInstallSpec gives a cause and a fix if the installer is invalid.
func parseInstallSpec(n *json5.Node) (spec InstallSpec, cause, fix string) {
	get := func(key string) string { return textOf(n.Get(key)) }
	spec = InstallSpec{
		ID: get("id"), Kind: strings.ToLower(cmp.Or(get("kind"), get("type"))), Label: get("label"),
		Bins: scalarList(n.Get("bins")), OS: scalarList(n.Get("os")),
	}
	for i, name := range spec.OS {
		spec.OS[i], _ = platform(name)
	}

	var key, value string
	var valid bool
	switch spec.Kind {
	case "brew":
		spec.Formula = cmp.Or(get("formula"), get("cask"))
		key, value, fix = "formula", spec.Formula, "give a formula or cask such as owner/tap/name"
		valid = isWord(value, alphanumeric, "@+._/-") && !strings.Contains(value, "..")
	case "node":
		spec.Package = get("package")
		key, value, fix = "package", spec.Package, "give a lower-case name, with an exact version or a tag but no range or URL"
		valid = isNodePackage(value)
	case "go":
		spec.Module = get("module")
		key, value, fix = "module", spec.Module, "give a module such as example.com/cmd/tool@latest"
		module, version, pinned := strings.Cut(value, "@")
		valid = isWord(module, alphanumeric, "._~+-/") && (!pinned || isWord(version, alphanumeric, "._~+-/"))
	case "uv":
		spec.Package = get("package")
		key, value, fix = "package", spec.Package, "give one package, such as name or name==1.2"
		valid = isWord(value, alphanumeric, "._-[]=<>!~+,")
	case "download":
		spec.readDownload(n)
		key, value, fix, valid = "url", spec.URL, "give an http or https URL", isWebURL(spec.URL)
		if valid && n.Get("sha256") != nil {
			key, value, fix = "sha256", spec.SHA256, "give 64 hexadecimal digits"
			valid = len(value) == 64 && madeOf(value, digits+"abcdef")
		}
	case "":
		return spec, "it has no kind", fixKind("")
	default:
		return spec, "its kind, " + cite(spec.Kind) + ", is unknown", fixKind(spec.Kind)
	}
	switch {
	case value == "":
		return spec, fmt.Sprintf("kind %s needs a %s", spec.Kind, key), fix
	case !valid:
		return spec, fmt.Sprintf("its %s, %s, is not allowed", key, cite(value)), fix
	}
	return spec, "", ""
}

func (s *InstallSpec) readDownload(n *json5.Node) {
	s.URL, s.SHA256 = textOf(n.Get("url")), strings.ToLower(textOf(n.Get("sha256")))
	s.Archive, s.TargetDir = textOf(n.Get("archive")), textOf(n.Get("targetDir"))
	if extract := n.Get("extract"); is(extract, json5.Bool) {
		s.Extract = new(extract.Bool)
	}
	if strip := n.Get("stripComponents"); is(strip, json5.Number) && strip.Number > 0 {
		s.StripComponents = int(min(strip.Number, 1000))
	}
}

func fixKind(kind string) string {
	switch kind {
	case "npm", "pnpm", "yarn", "bun":
		return "use kind node"
	case "pip", "pipx", "python":
		return "use kind uv"
	}
	return "use kind brew, node, go, uv or download, or describe the step in the body"
}

// isWord reports whether s starts with one of chars and goes on with those or more.
func isWord(s, chars, more string) bool {
	for i := range len(s) {
		if strings.IndexByte(chars, s[i]) < 0 && (i == 0 || strings.IndexByte(more, s[i]) < 0) {
			return false
		}
	}
	return s != ""
}

func isNodePackage(s string) bool {
	isName := func(s string) bool { return isWord(s, lowerLetters+digits, "-._~") }
	if scoped, ok := strings.CutPrefix(s, "@"); ok {
		var scope string
		if scope, s, _ = strings.Cut(scoped, "/"); !isName(scope) {
			return false
		}
	}
	name, selector, pinned := strings.Cut(s, "@")
	return isName(name) && (!pinned || isWord(selector, alphanumeric, "._-") || isVersion(selector))
}

// isVersion reports whether s is a semantic version.
func isVersion(s string) bool {
	core := s
	if i := strings.IndexAny(s, "-+"); i >= 0 {
		if core = s[:i]; !isWord(s[i+1:], alphanumeric, ".-+") {
			return false
		}
	}
	numbers := strings.Split(core, ".")
	return len(numbers) == 3 && all(numbers, func(n string) bool { return madeOf(n, digits) })
}

func isWebURL(s string) bool {
	u, err := url.Parse(s)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" && !strings.Contains(s, " ")
}
