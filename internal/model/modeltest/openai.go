package modeltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
)

type openAI struct{}

type openAIRequest struct {
	Model    string
	Messages []struct {
		Role      string
		Content   json.RawMessage
		CallID    string `json:"tool_call_id"`
		ToolCalls []struct {
			ID, Type string
			Function struct{ Name, Arguments string }
		} `json:"tool_calls"`
	}
	Tools []struct {
		Type     string
		Function struct {
			Name, Description string
			Parameters        object
			Strict            bool
		}
	}
	Stream, Store       bool
	StreamOptions       object `json:"stream_options"`
	ReasoningEffort     string `json:"reasoning_effort"`
	ToolChoice          any    `json:"tool_choice"`
	MaxTokens           *int   `json:"max_tokens"`
	MaxCompletionTokens *int   `json:"max_completion_tokens"`
}

func (openAI) authorized(h http.Header) bool { return h.Get("Authorization") == "Bearer "+Key }

func (openAI) parse(header http.Header, body []byte) (Request, error) {
	var in openAIRequest
	err := decodeStrictly(body, &in)
	req := Request{API: OpenAI, Model: in.Model}
	switch {
	case err != nil:
		return req, err
	case !in.Stream:
		return req, errors.New("this server only streams")
	case in.Tools != nil && len(in.Tools) == 0, len(in.Tools) > 128:
		return req, errors.New("tools must hold from 1 to 128 entries")
	case in.MaxTokens != nil && *in.MaxTokens < 1, in.MaxCompletionTokens != nil && *in.MaxCompletionTokens < 1:
		return req, errors.New("the limit on tokens must be at least 1")
	}
	for _, tool := range in.Tools {
		if tool.Type != "function" {
			return req, errors.New("a tool's type must be function")
		}
		if err := req.addTool(tool.Function.Name, tool.Function.Parameters); err != nil {
			return req, err
		}
	}
	for i, m := range in.Messages {
		text, present := openAIContent(m.Content)
		message := Message{Role: m.Role, Text: text, CallID: m.CallID}
		for _, call := range m.ToolCalls {
			if call.Type != "function" || len(call.ID) > 40 || m.Role != "assistant" {
				return req, fmt.Errorf("messages[%d]: a tool call needs an assistant, the type function and an id of at most 40 characters", i)
			}
			message.Calls = append(message.Calls, Call{call.ID, call.Function.Name, call.Function.Arguments})
		}
		switch {
		case m.ToolCalls != nil && len(m.ToolCalls) == 0:
			return req, fmt.Errorf("messages[%d].tool_calls: empty array", i)
		case !present && len(m.ToolCalls) == 0:
			return req, fmt.Errorf("messages[%d].content: expected a string", i)
		case m.Role == "system" || m.Role == "developer":
			req.System += text
		case m.Role == "user" || m.Role == "assistant" || m.Role == "tool":
			req.Messages = append(req.Messages, message)
		default:
			return req, fmt.Errorf("messages[%d].role: invalid value %q", i, m.Role)
		}
	}
	return req, req.check(header)
}

// openAIContent reads a string or a list of text parts.
func openAIContent(raw json.RawMessage) (text string, present bool) {
	var parts []struct{ Text string }
	if json.Unmarshal(raw, &parts) != nil {
		err := json.Unmarshal(raw, &text)
		return text, err == nil
	}
	for _, part := range parts {
		text += part.Text
	}
	return text, len(parts) > 0
}

func (openAI) failure(status int, message string) any {
	kind := "invalid_request_error"
	if status >= http.StatusInternalServerError {
		kind = "server_error"
	}
	return object{"error": object{"message": message, "type": kind, "param": nil, "code": nil}}
}

func (openAI) overflow(size, limit int) any {
	return object{"error": object{
		"message": fmt.Sprintf("This model's maximum context length is %d tokens. However, your messages resulted in %d tokens.", limit, size),
		"type":    "invalid_request_error", "param": "messages", "code": "context_length_exceeded",
	}}
}

func sendChunk(out *stream, usage any, choices ...object) {
	out.send("", object{
		"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "m",
		"choices": append([]object{}, choices...), "usage": usage,
	})
}

func (openAI) body(out *stream, step Step) {
	delta := func(d object) { sendChunk(out, nil, object{"index": 0, "delta": d, "finish_reason": nil}) }
	delta(object{"role": "assistant", "content": ""})
	for _, word := range words(step.Text) {
		delta(object{"content": word})
	}
	// All calls open before any has arguments, so only the index says whose a fragment is.
	for i, call := range step.Calls {
		delta(object{"tool_calls": []object{{"index": i, "id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": ""}}}})
	}
	for i, call := range step.Calls {
		for _, piece := range fragments(call.Arguments) {
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}})
		}
	}
}

func (openAI) end(out *stream, step Step) {
	reason := "stop"
	if step.Truncated {
		reason = "length"
	} else if len(step.Calls) > 0 {
		reason = "tool_calls"
	}
	sendChunk(out, nil, object{"index": 0, "delta": object{}, "finish_reason": reason})
	sendChunk(out, object{"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15})
	out.send("", "[DONE]")
}
