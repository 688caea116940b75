package mcp

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/knack-skills/knack/internal/run"
	toolskill "github.com/knack-skills/knack/internal/run/tool"
	"github.com/knack-skills/knack/internal/text"
	"github.com/knack-skills/knack/skill"
)

// maxToolName leaves room in the 64 characters of model APIs for a client's prefix, such as "mcp__knack__".
const maxToolName = 52

// skillTools returns the tools of every tool skill that the model may use.
func (v *view) skillTools() (tools []tool) {
	for _, r := range v.visible() {
		e := r.value
		if e.Manifest == nil {
			continue
		}
		for _, t := range e.Manifest.Tools {
			tools = append(tools, tool{
				&sdk.Tool{Name: toolName(e.Name, t.Name), Description: text.Block(t.Description), InputSchema: inputSchema(t.Parameters)},
				func(ctx context.Context, args json.RawMessage, ask run.Asker) (*sdk.CallToolResult, error) {
					value, err := toolskill.Call(ctx, v.runner, e, t.Name, args, ask)
					if err != nil {
						return nil, err
					}
					return resultOf(value), nil
				},
			})
		}
	}
	return tools
}

// toolName gives SKILL__TOOL, which no tool of knack's own resembles. A name that had to
// be changed ends in a hash, so that it depends on no other skill and cannot take its place.
func toolName(skillName, name string) string {
	whole := skillName + "__" + name
	safe := strings.Map(func(c rune) rune {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' {
			return c
		}
		return '_'
	}, whole)
	if safe == whole && len(safe) <= maxToolName && skill.CheckName(skillName) == nil {
		return safe
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%q", skillName, name))
	// No unchanged name starts with "_".
	return fmt.Sprintf("_%.*s_%x", maxToolName-14, safe, sum[:6])
}

func anyObject() map[string]any { return map[string]any{"type": "object"} }

// inputSchema keeps one skill's faulty schema from making a client reject the whole list.
// The arguments are still checked against the schema as it was written.
func inputSchema(parameters json.RawMessage) map[string]any {
	var schema map[string]any
	var shape struct {
		Properties map[string]map[string]any
		Required   []string
	}
	if json.Unmarshal(parameters, &schema) != nil || schema == nil || json.Unmarshal(parameters, &shape) != nil {
		return anyObject()
	}
	for _, property := range shape.Properties {
		if property == nil {
			return anyObject()
		}
	}
	if shape.Properties == nil {
		delete(schema, "properties")
	}
	if shape.Required == nil {
		delete(schema, "required")
	}
	schema["type"] = "object"
	return schema
}

// resultOf gives a string as it is, and anything else as JSON.
func resultOf(value json.RawMessage) *sdk.CallToolResult {
	var s *string
	if json.Unmarshal(value, &s) == nil && s != nil {
		return texts(*s)
	}
	result := texts(string(value))
	if strings.HasPrefix(string(value), "{") {
		result.StructuredContent = value
	}
	return result
}
