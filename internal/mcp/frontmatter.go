package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"go.yaml.in/yaml/v4"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/internal/text"
	"github.com/knack-skills/knack/skill"
)

// standardSkillFile returns the skill file in a form that any host can read, and its
// frontmatter. A host parses the one strictly and compares it with the other, so a
// file that knack only reads leniently is served under a new, plain header.
func standardSkillFile(e *catalog.Entry) (data []byte, frontmatter json.RawMessage, err error) {
	if !hasURI(e) {
		return nil, nil, errors.New("it needs a " + skill.FileName + " and a standard name")
	}
	if data, err = e.ReadFile(nil); err != nil {
		return nil, nil, err
	}
	// The file may have changed since it was loaded, so the loader's limits on size and aliases apply again.
	if _, err := skill.Parse(data, e.Name); err != nil {
		return nil, nil, err
	}
	if data, err = text.Decode(data); err != nil {
		return nil, nil, err
	}
	if frontmatter, err = strictFrontmatter(data, e.Name); err == nil {
		return data, frontmatter, nil
	}
	fields := map[string]any{"name": e.Name, "description": e.Description}
	if e.DisableModelInvocation {
		fields["disable-model-invocation"] = true
	}
	if !e.UserInvocable {
		fields["user-invocable"] = false
	}
	header, err := yaml.Marshal(fields)
	if err != nil {
		return nil, nil, err
	}
	data = fmt.Appendf(nil, "---\n%s---\n%s", header, skill.Body(data))
	frontmatter, err = strictFrontmatter(data, e.Name)
	return data, frontmatter, err
}

// strictFrontmatter renders the YAML between the fences as JSON.
func strictFrontmatter(data []byte, name string) (json.RawMessage, error) {
	source, ok := betweenFences(data)
	if !ok {
		return nil, errors.New("its frontmatter does not stand between two lines of ---")
	}
	var doc yaml.Node
	if err := yaml.Unmarshal(source, &doc); err != nil {
		return nil, err
	}
	keepText(&doc)
	var fields map[string]any
	if err := doc.Decode(&fields); err != nil {
		return nil, err
	}
	if description, _ := fields["description"].(string); description == "" || fields["name"] != name {
		return nil, fmt.Errorf("its frontmatter needs a description and the name %q", name)
	}
	return json.Marshal(fields)
}

func betweenFences(data []byte) ([]byte, bool) {
	start, end := 0, 0
	for line := range bytes.Lines(data) {
		switch fence := string(bytes.TrimRight(line, " \t\r\n")) == "---"; {
		case end == 0 && !fence:
			return nil, false
		case end == 0:
			start = len(line)
		case fence:
			return data[start:end], true
		}
		end += len(line)
	}
	return nil, false
}

// keepText leaves dates and keys as the author wrote them, since JSON has only strings for them.
func keepText(n *yaml.Node) {
	for i, child := range n.Content {
		isKey := n.Kind == yaml.MappingNode && i%2 == 0 && child.ShortTag() != "!!merge"
		if child.Kind == yaml.ScalarNode && (isKey || child.ShortTag() == "!!timestamp") {
			child.Tag = "!!str"
		}
		keepText(child)
	}
}
