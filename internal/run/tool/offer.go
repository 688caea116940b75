package tool

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/knack-skills/knack/skill"
)

// Name gives SKILL__TOOL in at most limit characters, which no tool of knack's own resembles. A name that
// had to be changed ends in a hash, so that it depends on no other skill and cannot take its place.
func Name(skillName, name string, limit int) string {
	whole := skillName + "__" + name
	safe := strings.Map(func(c rune) rune {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' {
			return c
		}
		return '_'
	}, whole)
	if safe == whole && len(safe) <= limit && skill.CheckName(skillName) == nil {
		return safe
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%q", skillName, name))
	// No unchanged name starts with "_".
	return fmt.Sprintf("_%.*s_%x", limit-14, safe, sum[:6])
}

// Schema returns parameters as the schema of an object with properties, so that one skill's faulty
// schema cannot make a model or a client reject every tool. [Call] checks against the schema as it was written.
func Schema(parameters json.RawMessage) json.RawMessage {
	anyObject := json.RawMessage(`{"type":"object","properties":{}}`)
	var schema map[string]json.RawMessage
	var shape struct {
		Properties map[string]map[string]any
		Required   []string
	}
	if json.Unmarshal(parameters, &schema) != nil || schema == nil || json.Unmarshal(parameters, &shape) != nil {
		return anyObject
	}
	for _, property := range shape.Properties {
		if property == nil {
			return anyObject
		}
	}
	if shape.Properties == nil {
		schema["properties"] = json.RawMessage("{}")
	}
	if shape.Required == nil {
		delete(schema, "required")
	}
	schema["type"] = json.RawMessage(`"object"`)
	data, _ := json.Marshal(schema) // its parts were just parsed
	return data
}
