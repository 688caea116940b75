package skill

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knack-skills/knack/internal/json5"
)

// scalarList reads a list, or text with commas, as OpenClaw does. Nested collections are left out.
func scalarList(n *json5.Node) []string {
	var names []string
	switch {
	case is(n, json5.Array):
		for _, item := range n.Items {
			if name := textOf(item); name != "" {
				names = append(names, name)
			}
		}
	case is(n, json5.String):
		for name := range strings.SplitSeq(n.Text, ",") {
			if name = strings.TrimSpace(name); name != "" {
				names = append(names, name)
			}
		}
	}
	return names
}

// isScalarList reports whether scalarList leaves nothing of n out.
func isScalarList(n *json5.Node) bool {
	return !is(n, json5.Object) && !slices.ContainsFunc(n.Items, isCollection)
}

// namesIn finds the names for a gate in any of the forms that authors use:
//
//	[A, B]    [{name: A, required: true}]    {A: {description: ...}, B: true}
//
// Names marked optional are left out, and with onlyRequired so are unmarked ones.
func namesIn(n *json5.Node, path string, onlyRequired bool) []string {
	if !is(n, json5.Object) {
		var names []string
		if !onlyRequired {
			names = scalarList(n)
		}
		for _, item := range n.Items {
			if isCollection(item) {
				names = append(names, namesIn(item, path, onlyRequired)...)
			}
		}
		return names
	}
	if name := cmp.Or(textOf(n.Get("name")), textOf(n.Get("key")), textOf(n.Get("path"))); name != "" {
		if isWanted(n, onlyRequired) {
			return []string{name}
		}
		return nil
	}
	var names []string
	for _, m := range n.Members {
		switch {
		case m.Key == "required":
			names = append(names, namesIn(m.Value, path, false)...)
		case m.Key == "optional", !isWanted(m.Value, onlyRequired):
		case path == pathConfig && is(m.Value, json5.Object) && !describes(m.Value):
			for _, name := range namesIn(m.Value, path, onlyRequired) {
				names = append(names, shorten(m.Key, 200)+"."+name)
			}
		default:
			names = append(names, m.Key)
		}
	}
	return names
}

// describes reports whether an object documents a name rather than holding more names.
func describes(n *json5.Node) bool {
	return len(n.Members) == 0 || slices.ContainsFunc(n.Members, func(m json5.Member) bool {
		return slices.Contains([]string{"description", "required", "optional", "type", "default"}, m.Key)
	})
}

// isWanted reads the details given for a name.
func isWanted(details *json5.Node, onlyRequired bool) bool {
	if required, ok := parseBool(details.Get("required")); ok {
		return required
	}
	optional, _ := parseBool(details.Get("optional"))
	off := is(details, json5.Bool) && !details.Bool || strings.EqualFold(textOf(details), "optional")
	return !onlyRequired && !optional && !off && details.Get("default") == nil
}

// fits reports whether name is the kind of word that the gate at path takes.
func fits(path, name string) bool {
	switch path {
	case pathOS:
		_, known := platform(name)
		return known
	case pathEnv:
		return isVariableName(name)
	default:
		return isProgramName(name)
	}
}

func isProgramName(s string) bool { return madeOf(s, alphanumeric+"._+-") }

func isVariableName(s string) bool { return madeOf(s, upperLetters+digits+"_") && s[0] > '9' }

func all(names []string, test func(string) bool) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !test(name) })
}

func newList(names []string) *json5.Node {
	list := &json5.Node{Kind: json5.Array}
	for _, name := range names {
		list.Items = append(list.Items, newString(name))
	}
	return list
}

func citeList(names []string) string {
	return shorten(encodeJSON(newList(names[:min(len(names), 20)])), 200)
}
