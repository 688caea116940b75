package skill

import (
	"cmp"
	"path"
	"strings"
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
