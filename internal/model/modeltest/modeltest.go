// Package modeltest is a scripted model on loopback. It speaks OpenAI's chat
// completions and Anthropic's Messages, and refuses the requests that they refuse.
//
//	s := modeltest.Start(t)
//	s.Script(modeltest.Use("read", `{"path":"a"}`), modeltest.Say("done"))
//	// write s.Config(modeltest.OpenAI) to openclaw.json, run a turn, then look at s.Requests()
//
// It shares no code with the clients, so that it does not share their mistakes.
package modeltest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// The APIs, as the config names them.
const (
	OpenAI    = "openai-completions"
	Anthropic = "anthropic-messages"
)

// Key is the only API key that the server accepts.
const Key = "sk-modeltest-0123456789abcdef"

// Step is the answer to one request.
type Step struct {
	Text      string // streamed a word at a time
	Calls     []Call
	Truncated bool // stop at the limit on output

	Status     int    // answer with this HTTP error instead
	RetryAfter string // the header, with Status
	// Error is the message that goes with Status. Alone, it is sent in the stream, after Text.
	Error string
	Cut   bool // drop the connection after Text and Calls
	Stall bool // fall silent after Text and Calls, until the client leaves
}

// Call is a tool call. Arguments need not be valid JSON.
type Call struct{ ID, Name, Arguments string }

// Say is a step that answers in words.
func Say(text string) Step { return Step{Text: text} }

// Use is a step that calls one tool.
func Use(tool, arguments string) Step {
	return Step{Calls: []Call{{Name: tool, Arguments: arguments}}}
}

// Request is a request that the server accepted, in the same shape for both APIs.
type Request struct {
	API, Model, System string
	Messages           []Message
	Tools              []string // their names
	Header             http.Header
	Body               []byte
}

// Last returns the final message.
func (r Request) Last() Message { return r.Messages[len(r.Messages)-1] }

// Message is an entry of a conversation. Role is user, assistant or tool.
type Message struct {
	Role, Text string
	Calls      []Call
	CallID     string
}

// Server is the model. Its methods are safe for concurrent use.
type Server struct {
	URL string // without /v1

	http     *httptest.Server
	closed   chan struct{}
	mu       sync.Mutex
	steps    []Step
	respond  func(Request) Step
	requests []Request
	rejected []string
	split    int
	limit    int
	calls    int
}

// New starts a server, which the caller must close.
func New() *Server {
	s := &Server{closed: make(chan struct{})}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/chat/completions", s.handler(openAI{}))
	mux.Handle("POST /v1/messages", s.handler(anthropic{}))
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"object":"list","data":[{"id":"m","object":"model"}]}`)
	})
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL
	return s
}

// Start starts a server for one test, which fails if a request is refused as malformed.
func Start(t testing.TB) *Server {
	s := New()
	t.Cleanup(func() {
		s.Close()
		for _, why := range s.Rejected() {
			t.Errorf("the model refused a request: %s", why)
		}
	})
	return s
}

// Close stops the server.
func (s *Server) Close() {
	close(s.closed)
	s.http.Close()
}

// Provider returns an entry for models.providers, as JSON. Its model is "m".
func (s *Server) Provider(api string) string {
	url := s.URL
	if api == OpenAI {
		url += "/v1"
	}
	return fmt.Sprintf(`{"baseUrl": %q, "api": %q, "apiKey": %q, "models": [{"id": "m", "name": "m", "contextWindow": 128000, "maxTokens": 4096}]}`, url, api, Key)
}

// Config returns a whole openclaw.json, in which this server is the model lab/m.
func (s *Server) Config(api string) string {
	return fmt.Sprintf(`{"models": {"providers": {"lab": %s}}, "agents": {"defaults": {"model": "lab/m"}}}`, s.Provider(api))
}

// Env returns the variables that choose this server with no config.
func (s *Server) Env(api string) map[string]string {
	if api == OpenAI {
		return map[string]string{"OPENAI_BASE_URL": s.URL + "/v1", "OPENAI_API_KEY": Key}
	}
	return map[string]string{"ANTHROPIC_BASE_URL": s.URL, "ANTHROPIC_API_KEY": Key}
}

// Script queues steps, one for each request.
func (s *Server) Script(steps ...Step) { s.locked(func() { s.steps = append(s.steps, steps...) }) }

// Respond sets what answers when no step is queued. Such requests are not
// kept, so that a long run stays small. Without it they get a 400.
func (s *Server) Respond(f func(Request) Step) { s.locked(func() { s.respond = f }) }

// Split sends streams in chunks of n bytes, whatever that cuts in two.
func (s *Server) Split(n int) { s.locked(func() { s.split = n }) }

// Limit refuses a request of more than n bytes as too long for the context.
func (s *Server) Limit(n int) { s.locked(func() { s.limit = n }) }

// Requests returns those accepted since the last call.
func (s *Server) Requests() (got []Request) {
	s.locked(func() { got, s.requests = s.requests, nil })
	return got
}

// Rejected says why each malformed request since the last call was refused.
func (s *Server) Rejected() (got []string) {
	s.locked(func() { got, s.rejected = s.rejected, nil })
	return got
}

func (s *Server) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// dialect is one of the APIs.
type dialect interface {
	authorized(http.Header) bool
	parse(http.Header, []byte) (Request, error)
	failure(status int, message string) any
	overflow(size, limit int) any
	// body streams a step's text and calls, and end finishes the stream.
	body(*stream, Step)
	end(*stream, Step)
}

func (s *Server) handler(d dialect) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		var split, limit int
		s.locked(func() { split, limit = s.split, s.limit })
		req, err := d.parse(r.Header, body)
		switch {
		case !d.authorized(r.Header):
			// Some servers repeat the key that they were given.
			given := cmp.Or(r.Header.Get("X-Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
			writeJSON(w, http.StatusUnauthorized, d.failure(http.StatusUnauthorized, "Incorrect API key provided: "+given))
		case err != nil:
			s.locked(func() { s.rejected = append(s.rejected, err.Error()) })
			writeJSON(w, http.StatusBadRequest, d.failure(http.StatusBadRequest, err.Error()))
		case limit > 0 && len(body) > limit:
			writeJSON(w, http.StatusBadRequest, d.overflow(len(body)/4, limit/4))
		default:
			req.Header, req.Body = r.Header, body
			s.play(&stream{w, split}, r, d, s.next(req))
		}
	}
}

func (s *Server) next(req Request) Step {
	step := Step{Status: http.StatusBadRequest, Error: "the script has no more steps"}
	var respond func(Request) Step
	s.locked(func() {
		if len(s.steps) > 0 {
			step, s.steps = s.steps[0], s.steps[1:]
		} else if respond = s.respond; respond != nil {
			return
		}
		s.requests = append(s.requests, req)
	})
	if respond != nil {
		step = respond(req)
	}
	step.Calls = append([]Call(nil), step.Calls...)
	for i := range step.Calls {
		s.locked(func() {
			s.calls++
			step.Calls[i].ID = cmp.Or(step.Calls[i].ID, fmt.Sprintf("call_%d", s.calls))
		})
	}
	return step
}

func (s *Server) play(out *stream, r *http.Request, d dialect, step Step) {
	if step.Status != 0 {
		if step.RetryAfter != "" {
			out.w.Header().Set("Retry-After", step.RetryAfter)
		}
		writeJSON(out.w, step.Status, d.failure(step.Status, cmp.Or(step.Error, http.StatusText(step.Status))))
		return
	}
	out.w.Header().Set("Content-Type", "text/event-stream")
	d.body(out, step)
	switch {
	case step.Cut:
		panic(http.ErrAbortHandler)
	case step.Stall:
		select {
		case <-r.Context().Done():
		case <-s.closed:
		}
	case step.Error != "":
		out.send("error", d.failure(http.StatusInternalServerError, step.Error))
	default:
		d.end(out, step)
	}
}
