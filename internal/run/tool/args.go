package tool

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/internal/text"
	"github.com/knack-skills/knack/skill"
)

func lookup(e *catalog.Entry, name string) (skill.Tool, error) {
	if e.Manifest == nil {
		return skill.Tool{}, fmt.Errorf("%s is not a tool skill: it has no %s with tools", e.Name, skill.ManifestName)
	}
	if !e.Offered() {
		return skill.Tool{}, &catalog.UnavailableError{Name: e.Name, Reason: e.Reason()}
	}
	var names []string
	for _, tool := range e.Manifest.Tools {
		if tool.Name == name {
			return tool, nil
		}
		names = append(names, tool.Name)
	}
	return skill.Tool{}, fmt.Errorf("%s has no tool %q; its manifest lists [%s]", e.Name, name, text.Some(names, 20))
}

// checkArgs returns the arguments as they should be passed on.
func checkArgs(tool skill.Tool, args json.RawMessage) (json.RawMessage, error) {
	if len(args) > MaxJSONBytes {
		return nil, fmt.Errorf("the arguments of %s are larger than %d MiB", tool.Name, MaxJSONBytes>>20)
	}
	if args = bytes.TrimSpace(args); len(args) == 0 || string(args) == "null" {
		args = json.RawMessage("{}")
	}
	var value any
	if err := json.Unmarshal(args, &value); err != nil {
		return nil, fmt.Errorf("the arguments of %s are not valid JSON: %w", tool.Name, err)
	}
	if _, ok := value.(map[string]any); !ok {
		return nil, fmt.Errorf(`the arguments of %s must be a JSON object, such as {"name": "value"}`, tool.Name)
	}
	if tool.Parameters == nil {
		return args, nil
	}
	schema, err := resolve(tool.Parameters)
	if err != nil {
		return nil, fmt.Errorf("the parameters of %s are not a valid JSON Schema: %w", tool.Name, err)
	}
	if err := schema.Validate(value); err != nil {
		return nil, fmt.Errorf("the arguments do not fit the schema of %s: %.500s", tool.Name, err.Error())
	}
	return args, nil
}

func resolve(parameters json.RawMessage) (*jsonschema.Resolved, error) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(parameters, &schema); err != nil {
		return nil, err
	}
	return schema.Resolve(nil) // with no loader, a $ref fetches nothing
}
