package mcp

import (
	"context"
	"encoding/json"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/knack-skills/knack/internal/run"
	toolskill "github.com/knack-skills/knack/internal/run/tool"
	"github.com/knack-skills/knack/internal/text"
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
				&sdk.Tool{Name: toolskill.Name(e.Name, t.Name, maxToolName), Description: text.Block(t.Description), InputSchema: toolskill.Schema(t.Parameters)},
				func(ctx context.Context, args json.RawMessage, ask run.Asker) (*sdk.CallToolResult, error) {
					if err := checkRunsHere(e); err != nil {
						return nil, err
					}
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
