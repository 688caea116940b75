package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/internal/run"
	"github.com/knack-skills/knack/internal/text"
	"github.com/knack-skills/knack/skill"
)

const (
	findTool   = "find_skills"
	readTool   = "read_skill"
	scriptTool = "run_skill_script"

	defaultMatches = 10
	maxMatches     = 100
	// maxNamesChars keeps a description under the 2,048 characters that Claude Code shows.
	maxNamesChars = 1500
	// maxText is the most of a file that one call returns.
	maxText = 256 << 10
)

// A tool is one that a client can call. An error from call goes to the model as the result.
type tool struct {
	*sdk.Tool
	call func(ctx context.Context, args json.RawMessage, ask run.Asker) (*sdk.CallToolResult, error)
}

func (v *view) listTools() table[tool] {
	readOnly := &sdk.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)}
	tools := []tool{
		{&sdk.Tool{
			Name: findTool, Annotations: readOnly,
			Description: "Search the installed skills by what they do. Returns names and descriptions, best first." + v.someNames(),
			InputSchema: json.RawMessage(`{"type": "object", "additionalProperties": false, "properties": {
				"query": {"type": "string", "description": "A few words about the task. Leave it out to list every skill"},
				"limit": {"type": "integer", "minimum": 1, "maximum": 100},
				"cursor": {"type": "string", "description": "The nextCursor of a list without a query"}}}`),
		}, typed(v.find)},
		{&sdk.Tool{
			Name: readTool, Annotations: readOnly,
			Description: "Read a skill's instructions and the names of its files, or with a path, one of those files.",
			InputSchema: json.RawMessage(`{"type": "object", "additionalProperties": false, "required": ["name"], "properties": {
				"name": {"type": "string", "description": "The skill's name"},
				"path": {"type": "string", "description": "A file in the skill's folder, such as references/api.md"},
				"offset": {"type": "integer", "minimum": 0, "description": "The byte at which to go on with a long text"}}}`),
		}, typed(v.read)},
		{&sdk.Tool{
			Name:        scriptTool,
			Description: "Run one of a skill's scripts in the workspace. Only this way does it get the skill's keys. The user may have to approve it.",
			InputSchema: json.RawMessage(`{"type": "object", "additionalProperties": false, "required": ["name", "path"], "properties": {
				"name": {"type": "string", "description": "The skill's name"},
				"path": {"type": "string", "description": "The script in the skill's folder, such as scripts/report.py"},
				"args": {"type": "array", "items": {"type": "string"}, "description": "Passed as they are, with no shell"},
				"timeoutSeconds": {"type": "integer", "minimum": 1, "maximum": 1800}}}`),
		}, typed(v.runScript)},
	}
	var t table[tool]
	for _, each := range append(tools, v.skillTools()...) {
		t = append(t, row[tool]{each.Name, each})
	}
	return t.sorted()
}

// someNames tells the model what there is to find. Only standard names, which cannot hold a sentence, are shown.
func (v *view) someNames() string {
	var names []string
	chars := 0
	for _, r := range v.visible() {
		if skill.CheckName(r.key) != nil {
			continue
		}
		if chars += len(r.key) + len(", "); chars > maxNamesChars {
			break
		}
		names = append(names, r.key)
	}
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf(" The %s include: %s", text.Count(len(v.visible()), "skill"), strings.Join(names, ", "))
}

// typed decodes a tool's arguments.
func typed[Args any](call func(context.Context, Args, run.Asker) (*sdk.CallToolResult, error)) func(context.Context, json.RawMessage, run.Asker) (*sdk.CallToolResult, error) {
	return func(ctx context.Context, raw json.RawMessage, ask run.Asker) (*sdk.CallToolResult, error) {
		var args Args
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&args); err != nil {
			return nil, fmt.Errorf("the arguments do not match the tool's schema: %w", err)
		}
		return call(ctx, args, ask)
	}
}

func (s *Server) callTool(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	v, err := s.current()
	if err != nil {
		return nil, err
	}
	t, ok := v.tools().get(askedName(ctx))
	if !ok {
		return nil, invalid("unknown tool %q", askedName(ctx))
	}
	args := req.Params.Arguments
	if len(args) == 0 || string(args) == "null" {
		args = json.RawMessage("{}")
	}
	return s.withAsker(ctx, req, func(ctx context.Context, ask run.Asker) *sdk.CallToolResult {
		result, err := t.call(ctx, args, ask)
		if err == nil {
			return result
		}
		result = texts(err.Error())
		if h, ok := errors.AsType[hinter](err); ok && h.Hint() != "" {
			result = texts(err.Error() + "\nhint: " + h.Hint())
		}
		result.IsError = true
		return result
	})
}

// hinter is an error that knows the next step.
type hinter interface {
	error
	Hint() string
}

func texts(parts ...string) *sdk.CallToolResult {
	result := &sdk.CallToolResult{}
	for _, part := range parts {
		result.Content = append(result.Content, &sdk.TextContent{Text: part})
	}
	return result
}

// structured gives value as data and, for clients that show only text, as JSON.
func structured(value any) (*sdk.CallToolResult, error) {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	result := texts(strings.TrimSpace(b.String()))
	result.StructuredContent = value
	return result, nil
}

type findArgs struct {
	Query, Cursor string
	Limit         int
}

type match struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

type matches struct {
	Results    []*match `json:"results"`
	NextCursor string   `json:"nextCursor,omitempty"`
}

func matchOf(e *catalog.Entry) *match { return &match{e.Name, text.Line(e.Description)} }

func (v *view) find(_ context.Context, args findArgs, _ run.Asker) (*sdk.CallToolResult, error) {
	if args.Limit < 0 || args.Limit > maxMatches {
		return nil, fmt.Errorf("limit must be from 1 to %d", maxMatches)
	}
	found := matches{Results: []*match{}}
	if strings.TrimSpace(args.Query) == "" {
		var err error
		if found.Results, found.NextCursor, err = page(v.visible(), args.Cursor, cmp.Or(args.Limit, maxMatches), matchOf); err != nil {
			return nil, err
		}
		return structured(found)
	}
	for _, m := range v.index().Find(args.Query, cmp.Or(args.Limit, defaultMatches)) {
		found.Results = append(found.Results, matchOf(m.Entry))
	}
	return structured(found)
}

type readArgs struct {
	Name, Path string
	Offset     int
}

func (v *view) read(_ context.Context, args readArgs, _ run.Asker) (*sdk.CallToolResult, error) {
	e, err := v.forModel(args.Name)
	if err != nil {
		return nil, err
	}
	if args.Path == "" {
		return v.readInstructions(e, args.Offset)
	}
	name := inFolder(e, args.Path)
	data, err := v.readFile(e, name)
	if err != nil {
		return nil, err
	}
	if decoded, err := text.Decode(data); err == nil && bytes.IndexByte(decoded, 0) < 0 {
		return excerpt(string(decoded), args.Offset)
	}
	kind := mediaType(name, data)
	if strings.HasPrefix(kind, "image/") {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.ImageContent{MIMEType: kind, Data: data}}}, nil
	}
	return nil, fmt.Errorf("%q is not text: it is %d bytes of %s", name, len(data), kind)
}

func (v *view) readInstructions(e *catalog.Entry, offset int) (*sdk.CallToolResult, error) {
	body, err := e.Body()
	if err != nil {
		return nil, err
	}
	result, err := excerpt(body, offset)
	if err != nil || e.Source == catalog.Node {
		return result, err
	}
	f, err := v.open(e)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	names, err := f.list()
	if len(names) > 0 {
		note := fmt.Sprintf("Files, for %s and %s: %q", readTool, scriptTool, names)
		if err != nil {
			note += fmt.Sprintf(" (not all: %v)", err)
		}
		result.Content = append(result.Content, &sdk.TextContent{Text: note})
	}
	return result, nil
}

// inFolder turns a path as instructions write it into one relative to the skill's folder.
func inFolder(e *catalog.Entry, name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	for _, prefix := range []string{"{baseDir}/", strings.ReplaceAll(e.Dir, `\`, "/") + "/"} {
		name = strings.TrimPrefix(name, prefix)
	}
	return path.Clean(name)
}

// excerpt returns up to maxText bytes from offset on, and says how to get the rest.
func excerpt(s string, offset int) (*sdk.CallToolResult, error) {
	if offset < 0 || offset > len(s) {
		return nil, fmt.Errorf("offset must be from 0 to %d", len(s))
	}
	if len(s)-offset <= maxText {
		return texts(s[offset:]), nil
	}
	end := offset + maxText
	for back := 1; back < utf8.UTFMax && !utf8.RuneStart(s[end]); back++ {
		end--
	}
	return texts(s[offset:end], fmt.Sprintf("%d more bytes follow: read again with offset %d", len(s)-end, end)), nil
}
