//go:build unix

package agent_test

import (
	"os"
	"runtime"
	"testing"

	"github.com/knack-skills/knack/internal/agent"
	"github.com/knack-skills/knack/internal/live"
	"github.com/knack-skills/knack/internal/model/modeltest"
)

func TestTurnsLeaveNothingBehind(t *testing.T) {
	h := newHome(t)
	l := must(live.Open(h.configOptions(), nil))
	defer l.Close()
	h.model.Respond(func(r modeltest.Request) modeltest.Step {
		if r.Last().Role == "user" {
			return modeltest.Use("write", `{"path":"a/b.txt","content":"x"}`)
		}
		return ok
	})
	a := agent.New(agent.Options{Snapshot: l.Snapshot})
	after := func(turns int) (files, goroutines int) {
		for range turns {
			must(a.Turn(t.Context(), agent.TurnRequest{Message: "$weather"}, nil))
		}
		return len(must(os.ReadDir("/dev/fd"))), runtime.NumGoroutine()
	}
	files, goroutines := after(5)
	const slack = 10 // connections that are still closing
	if f, g := after(50); f > files+slack || g > goroutines+slack {
		t.Errorf("descriptors went from %d to %d, goroutines from %d to %d", files, f, goroutines, g)
	}
}
