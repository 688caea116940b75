package modeltest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

type anthropic struct{}

type anthropicRequest struct {
	Model    string
	System   blocks
	Messages []struct {
		Role    string
		Content blocks
	}
	Tools []struct {
		Name, Description string
		Schema            object `json:"input_schema"`
	}
	Stream    bool
	MaxTokens int `json:"max_tokens"`
}

// blocks is content: a list, or a string that stands for one text block.
type blocks []struct {
	Type, Text, ID, Name string
	Input                json.RawMessage
	CallID               string `json:"tool_use_id"`
	Content              string
	IsError              bool   `json:"is_error"`
	CacheControl         object `json:"cache_control"`
}

func (b *blocks) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = fmt.Appendf(nil, `[{"type":"text","text":%s}]`, data)
	}
	type list blocks
	return decodeStrictly(data, (*list)(b))
}

func (anthropic) authorized(h http.Header) bool {
	return h.Get("X-Api-Key") == Key || h.Get("Authorization") == "Bearer "+Key
}

func (anthropic) parse(header http.Header, body []byte) (Request, error) {
	var in anthropicRequest
	err := decodeStrictly(body, &in)
	req := Request{API: Anthropic, Model: in.Model}
	switch {
	case err != nil:
		return req, err
	case header.Get("Anthropic-Version") != "2023-06-01":
		return req, errors.New("anthropic-version: header is required")
	case !in.Stream:
		return req, errors.New("this server only streams")
	case in.MaxTokens < 1:
		return req, errors.New("max_tokens: field required")
	}
	for _, block := range in.System {
		if strings.TrimSpace(block.Text) == "" {
			return req, errors.New("system: text content blocks must contain non-whitespace text")
		}
		req.System += block.Text
	}
	for _, tool := range in.Tools {
		if err := req.addTool(tool.Name, tool.Schema); err != nil {
			return req, err
		}
	}
	ids := map[string]bool{}
	for i, m := range in.Messages {
		if err := req.addBlocks(m.Role, m.Content, ids); err != nil {
			return req, fmt.Errorf("messages.%d: %w", i, err)
		}
	}
	return req, req.check(header)
}

// addBlocks adds a message, as one entry for each tool result and each text of the user's.
func (r *Request) addBlocks(role string, content blocks, ids map[string]bool) error {
	if len(content) == 0 {
		return errors.New("all messages must have non-empty content")
	}
	reply := Message{Role: role}
	for _, b := range content {
		if b.Type == "text" && strings.TrimSpace(b.Text) == "" {
			return errors.New("text content blocks must contain non-whitespace text")
		}
		switch role + " " + b.Type {
		case "user text":
			r.Messages = append(r.Messages, Message{Role: role, Text: b.Text})
		case "user tool_result":
			if b.IsError && b.Content == "" {
				return errors.New("tool_result: content cannot be empty if is_error is true")
			}
			r.Messages = append(r.Messages, Message{Role: "tool", Text: b.Content, CallID: b.CallID})
		case "assistant text":
			reply.Text += b.Text
		case "assistant tool_use":
			if !isIdentifier(b.ID) || ids[b.ID] {
				return fmt.Errorf("tool_use ids must be unique and match ^[a-zA-Z0-9_-]+$: %q", b.ID)
			}
			if !strings.HasPrefix(string(b.Input), "{") {
				return errors.New("tool_use.input: input should be a valid dictionary")
			}
			ids[b.ID] = true
			reply.Calls = append(reply.Calls, Call{b.ID, b.Name, string(b.Input)})
		default:
			return fmt.Errorf("unexpected role %q or block %q", role, b.Type)
		}
	}
	if role == "assistant" {
		r.Messages = append(r.Messages, reply)
	}
	return nil
}

func (anthropic) failure(status int, message string) any {
	kinds := map[int]string{400: "invalid_request_error", 401: "authentication_error", 404: "not_found_error", 429: "rate_limit_error", 529: "overloaded_error"}
	return object{"type": "error", "error": object{"type": cmp.Or(kinds[status], "api_error"), "message": message}}
}

func (a anthropic) overflow(size, limit int) any {
	return a.failure(http.StatusBadRequest, fmt.Sprintf("prompt is too long: %d tokens > %d maximum", size, limit))
}

func sendEvent(out *stream, kind string, fields object) {
	fields["type"] = kind
	out.send(kind, fields)
}

func (anthropic) body(out *stream, step Step) {
	sendEvent(out, "message_start", object{"message": object{
		"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "content": []object{},
		"usage": object{"input_tokens": 10, "output_tokens": 1},
	}})
	sendEvent(out, "ping", object{})
	index := 0
	block := func(start object, kind, field string, pieces []string) {
		sendEvent(out, "content_block_start", object{"index": index, "content_block": start})
		for _, piece := range pieces {
			sendEvent(out, "content_block_delta", object{"index": index, "delta": object{"type": kind, field: piece}})
		}
		sendEvent(out, "content_block_stop", object{"index": index})
		index++
	}
	if step.Text != "" {
		block(object{"type": "text", "text": ""}, "text_delta", "text", words(step.Text))
	}
	for _, call := range step.Calls {
		block(object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": object{}}, "input_json_delta", "partial_json", fragments(call.Arguments))
	}
}

func (anthropic) end(out *stream, step Step) {
	reason := "end_turn"
	if step.Truncated {
		reason = "max_tokens"
	} else if len(step.Calls) > 0 {
		reason = "tool_use"
	}
	sendEvent(out, "message_delta", object{"delta": object{"stop_reason": reason}, "usage": object{"output_tokens": 5}})
	sendEvent(out, "message_stop", object{})
}
