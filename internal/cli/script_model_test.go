package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/knack-skills/knack/internal/model/modeltest"
)

// modelCommand returns the command that scripts a model, one for each script:
//
//	model start [anthropic]          sets $MODEL to its URL, and the key and base-URL variables that choose it
//	model say TEXT...                queues one reply for each TEXT
//	model quoted STRING              queues a reply that is written as a Go string
//	model call TOOL JSON [TOOL JSON]...   queues one reply that calls the tools
//	model fail STATUS [RETRY-AFTER]
//	model cut|stall [TEXT]           queues a reply that breaks off after TEXT
//	model echo                       when nothing is queued, answers "echo: " and the last message
//	model split BYTES                sends streams in chunks of this size
//	model limit BYTES                a longer request overflows the context
//	model log                        prints each queued step's request since the last log
//
// The log has lines that start with "request", "system:", "tools:", "user:",
// "assistant:", "call:" and "tool:". A malformed request fails the script.
func modelCommand() func(*testscript.TestScript, bool, []string) {
	var servers sync.Map
	return func(ts *testscript.TestScript, neg bool, args []string) {
		if neg || len(args) == 0 {
			ts.Fatalf("usage: model COMMAND...")
		}
		if args[0] == "start" {
			servers.Store(ts, startModel(ts, slices.Contains(args, "anthropic")))
			return
		}
		started, _ := servers.Load(ts)
		s, ok := started.(*modeltest.Server)
		if !ok {
			ts.Fatalf("the model is not started")
		}
		scriptModel(ts, s, args[0], args[1:])
	}
}

func startModel(ts *testscript.TestScript, anthropic bool) *modeltest.Server {
	s, api := modeltest.New(), modeltest.OpenAI
	if anthropic {
		api = modeltest.Anthropic
	}
	ts.Defer(func() {
		s.Close()
		if why := s.Rejected(); len(why) > 0 {
			ts.Fatalf("the model refused requests: %q", why)
		}
	})
	ts.Setenv("MODEL", s.URL)
	for name, value := range s.Env(api) {
		ts.Setenv(name, value)
	}
	return s
}

func scriptModel(ts *testscript.TestScript, s *modeltest.Server, verb string, args []string) {
	number := func() int {
		n, err := strconv.Atoi(args[0])
		ts.Check(err)
		return n
	}
	switch verb {
	case "say":
		for _, text := range args {
			s.Script(modeltest.Say(text))
		}
	case "quoted":
		text, err := strconv.Unquote(args[0])
		ts.Check(err)
		s.Script(modeltest.Say(text))
	case "call":
		var step modeltest.Step
		for pair := range slices.Chunk(args, 2) {
			step.Calls = append(step.Calls, modeltest.Call{Name: pair[0], Arguments: pair[1]})
		}
		s.Script(step)
	case "fail":
		s.Script(modeltest.Step{Status: number(), RetryAfter: strings.Join(args[1:], " ")})
	case "cut", "stall":
		s.Script(modeltest.Step{Text: strings.Join(args, " "), Cut: verb == "cut", Stall: verb == "stall"})
	case "echo":
		s.Respond(func(r modeltest.Request) modeltest.Step { return modeltest.Say("echo: " + r.Last().Text) })
	case "split":
		s.Split(number())
	case "limit":
		s.Limit(number())
	case "log":
		out := ts.Stdout()
		for _, r := range s.Requests() {
			fmt.Fprintf(out, "request %s\nsystem: %s\ntools: %s\n", r.Model, r.System, strings.Join(r.Tools, " "))
			for _, m := range r.Messages {
				fmt.Fprintf(out, "%s: %s\n", m.Role, m.Text)
				for _, call := range m.Calls {
					fmt.Fprintf(out, "call: %s %s\n", call.Name, call.Arguments)
				}
			}
		}
	default:
		ts.Fatalf("unknown model command %q", verb)
	}
}
