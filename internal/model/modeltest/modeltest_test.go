package modeltest

import (
	"net/http"
	"strings"
	"testing"
)

func TestRefusesMalformedRequests(t *testing.T) {
	const (
		chat, messages = "/v1/chat/completions", "/v1/messages"
		user           = `{"role":"user","content":"hi"}`
		call           = `{"role":"assistant","tool_calls":[{"id":"a","type":"function","function":{"name":"f","arguments":"{}"}}]}`
		use            = `{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"f","input":{}}]}`
		result         = `{"type":"tool_result","tool_use_id":"a","content":"x"}`
		answer         = `{"role":"user","content":[` + result + `]}`
	)
	s := New()
	defer s.Close()
	for _, tt := range []struct{ path, messages, extra, want string }{
		{chat, user + `,` + call + `,{"role":"tool","tool_call_id":"a","content":""}`, ``, ""},
		{chat, user + `,` + call + `,` + user, ``, "followed at once"},
		{chat, user + `,{"role":"tool","tool_call_id":"a","content":""}`, ``, "answers no tool call"},
		{chat, `{"role":"user","content":null}`, ``, "expected a string"},
		{chat, user, `,"tools":[]`, "from 1 to 128"},
		{chat, user, `,"system":"x"`, "unknown field"},
		{chat, user, `,"tools":[{"type":"function","function":{"name":"a.b"}}]`, "does not match"},
		{messages, user + `,` + use + `,` + answer, ``, ""},
		{messages, user + `,` + use + `,{"role":"user","content":[{"type":"text","text":"x"},` + result + `]}`, ``, "followed at once"},
		{messages, user + `,` + use + `,` + answer + `,` + use + `,` + answer, ``, "unique"},
		{messages, `{"role":"system","content":"x"}`, ``, "unexpected role"},
		{messages, `{"role":"user","content":" "}`, ``, "non-whitespace"},
		{messages, user, `,"max_tokens":0`, "max_tokens"},
		{messages, user, `,"tools":[{"name":"f"}]`, "type object"},
	} {
		body := `{"model":"m","stream":true,"max_tokens":1,"messages":[` + tt.messages + `]` + tt.extra + `}`
		req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+tt.path, strings.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		req.Header = http.Header{"Authorization": {"Bearer " + Key}, "Content-Type": {"application/json"}, "Anthropic-Version": {"2023-06-01"}}
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		_ = resp.Body.Close()
		if got := strings.Join(s.Rejected(), ""); !strings.Contains(got, tt.want) || (got == "") != (tt.want == "") {
			t.Errorf("%s: refused with %q, want %q", body, got, tt.want)
		}
	}
}
