package modeltest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

type object = map[string]any

type stream struct {
	w     http.ResponseWriter
	split int
}

// send writes one event. Data that is not a string goes as JSON.
func (s *stream) send(name string, data any) {
	text, ok := data.(string)
	if !ok {
		encoded, _ := json.Marshal(data) // only maps of plain values come here
		text = string(encoded)
	}
	event := "data: " + text + "\n\n"
	if name != "" {
		event = "event: " + name + "\n" + event
	}
	for chunk := range slices.Chunk([]byte(event), cmp.Or(s.split, len(event))) {
		_, _ = s.w.Write(chunk) // the client may have left
		_ = http.NewResponseController(s.w).Flush()
	}
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func words(text string) []string {
	return slices.DeleteFunc(strings.SplitAfter(text, " "), func(s string) bool { return s == "" })
}

// fragments cuts arguments into pieces that are not JSON by themselves.
func fragments(arguments string) (pieces []string) {
	for piece := range slices.Chunk([]rune(arguments), 7) {
		pieces = append(pieces, string(piece))
	}
	return pieces
}

// decodeStrictly refuses unknown fields, as both APIs do.
func decodeStrictly(data []byte, into any) error {
	d := json.NewDecoder(bytes.NewReader(data))
	d.DisallowUnknownFields()
	return d.Decode(into)
}

func isIdentifier(s string) bool {
	return s != "" && strings.Trim(s, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") == ""
}

func (r *Request) addTool(name string, schema object) error {
	switch {
	case !isIdentifier(name) || len(name) > 64:
		return fmt.Errorf("tool name %q does not match ^[a-zA-Z0-9_-]{1,64}$", name)
	case slices.Contains(r.Tools, name):
		return fmt.Errorf("tool names must be unique: %s", name)
	case schema["type"] != "object":
		return fmt.Errorf("the schema of %s must have the type object", name)
	case schema["oneOf"] != nil || schema["anyOf"] != nil || schema["allOf"] != nil:
		return fmt.Errorf("the schema of %s has oneOf, anyOf or allOf at the top level", name)
	}
	r.Tools = append(r.Tools, name)
	return nil
}

// check applies the rules that the APIs share.
func (r *Request) check(header http.Header) error {
	switch {
	case !strings.HasPrefix(header.Get("Content-Type"), "application/json"):
		return errors.New("the content type must be application/json")
	case r.Model == "":
		return errors.New("model is required")
	case len(r.Messages) == 0:
		return errors.New("at least one message is required")
	}
	var open []string
	for _, m := range r.Messages {
		if m.Role == "tool" {
			i := slices.Index(open, m.CallID)
			if i < 0 {
				return fmt.Errorf("the result for %q answers no tool call of the message before", m.CallID)
			}
			open = slices.Delete(open, i, i+1)
			continue
		}
		if len(open) > 0 {
			break
		}
		for _, call := range m.Calls {
			if !isIdentifier(call.Name) || call.ID == "" {
				return fmt.Errorf("the tool call %q has an invalid name %q or no id", call.ID, call.Name)
			}
			open = append(open, call.ID)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("tool calls must be followed at once by their results: %q", open)
	}
	return nil
}
