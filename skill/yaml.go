package skill

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/knack-skills/knack/internal/json5"
)

const (
	maxDepth = 100
	// maxAliasBytes bounds what aliases may add to one file's frontmatter.
	maxAliasBytes = 1 << 20
)

var (
	errTooDeep    = errors.New("the frontmatter nests more than 100 levels deep")
	errAliasBomb  = errors.New("the frontmatter's aliases expand to more than 1 MiB")
	errNotMapping = errors.New("expected key: value")
)

// A yamlReader reads YAML into the tree that JSON5 is read into, so that the
// rest of the package sees one kind of value.
type yamlReader struct {
	aliasBytes int
	lineStarts []int
	// whole is the frontmatter read in one piece, for an alias to another entry.
	whole      *json5.Node
	triedWhole bool
}

// mapping reads a YAML mapping. Each Member.Start is the offset of the key's line.
func (y *yamlReader) mapping(src string) (*json5.Node, error) {
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(src+"\n"), &doc); err != nil {
		if strings.Contains(err.Error(), "exceeded max depth") {
			return nil, errTooDeep
		}
		return nil, err
	}
	if len(doc.Content) != 1 || doc.Content[0].Kind != yaml.MappingNode {
		return nil, errNotMapping
	}
	y.lineStarts = append(y.lineStarts[:0], 0)
	for line := range strings.Lines(src) {
		y.lineStarts = append(y.lineStarts, y.lineStarts[len(y.lineStarts)-1]+len(line))
	}
	return y.convert(doc.Content[0], 0, false)
}

// value reads a mapping of one key, and returns that key's value.
func (y *yamlReader) value(src string) (*json5.Node, error) {
	m, err := y.mapping(src)
	if err != nil {
		return nil, err
	}
	if len(m.Members) != 1 {
		return nil, errNotMapping
	}
	return m.Members[0].Value, nil
}

func (y *yamlReader) convert(n *yaml.Node, depth int, aliased bool) (*json5.Node, error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	if aliased {
		const nodeBytes = 64
		if y.aliasBytes += nodeBytes + len(n.Value); y.aliasBytes > maxAliasBytes {
			return nil, errAliasBomb
		}
	}
	switch {
	case n.Kind == yaml.AliasNode:
		return y.convert(n.Alias, depth+1, true)
	case n.Kind == yaml.ScalarNode && (n.Style == 0 || n.Style == yaml.TaggedStyle && n.Tag != "!!str"):
		return plainScalar(n.Value), nil
	case n.Kind == yaml.ScalarNode:
		return newString(n.Value), nil
	}

	children := make([]*json5.Node, len(n.Content))
	for i, child := range n.Content {
		var err error
		if children[i], err = y.convert(child, depth+1, aliased); err != nil {
			return nil, err
		}
		children[i].Start = y.lineStarts[min(max(child.Line, 1), len(y.lineStarts))-1]
	}
	if n.Kind == yaml.SequenceNode {
		return &json5.Node{Kind: json5.Array, Items: children}, nil
	}
	object := &json5.Node{Kind: json5.Object, Members: make([]json5.Member, 0, len(children)/2)}
	for i := 0; i+1 < len(children); i += 2 {
		key := children[i]
		if isCollection(key) {
			return nil, errNotMapping
		}
		object.Members = append(object.Members, json5.Member{Key: textOf(key), Start: key.Start, Value: children[i+1]})
	}
	return object, nil
}

// yamlProblem gives the cause of an error, and how many lines below the start it lies.
func yamlProblem(err error) (cause string, linesDown int) {
	if loadErr, ok := errors.AsType[*yaml.LoadError](err); ok {
		return shorten(loadErr.Message, 100), max(loadErr.Mark.Line-1, 0)
	}
	return err.Error(), 0
}
