package gateway

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/knack-skills/knack/internal/agent"
	"github.com/knack-skills/knack/internal/model/modeltest"
	"github.com/knack-skills/knack/internal/run"
	"github.com/knack-skills/knack/internal/run/approval"
)

func TestTurnStreams(t *testing.T) {
	l := newLab(t, "")
	l.model.Script(modeltest.Say("high at\nnoon"), modeltest.Step{Status: 401, Error: "bad key"})
	seen := map[agent.EventType]string{}
	result, err := l.Turn(t.Context(), agent.TurnRequest{Message: "/tides today"}, func(e agent.Event) { seen[e.Type] += e.Text + e.Skill })
	if err != nil || result.Text != "high at\nnoon" || seen[agent.EventText] != result.Text || seen[agent.EventSkill] != "tides" {
		t.Errorf("got %+v, %v after %q", result, err, seen)
	}
	if _, err := l.Turn(t.Context(), agent.TurnRequest{Message: "again"}, nil); err == nil || !strings.Contains(err.Error(), "bad key") {
		t.Errorf("the model's failure gave %v", err)
	}
}

func TestQuestions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs sh")
	}
	l := newLab(t, `tools: {exec: {security: "allowlist", ask: "always"}}`)
	// elsewhere answers as a second client would, and leaves the first one waiting.
	elsewhere := func(route string) run.Asker {
		return func(ctx context.Context, _ run.Question) run.Answer {
			var open struct{ Questions, Pending []struct{ ID string } }
			err := l.Call(ctx, http.MethodGet, route, nil, &open)
			for _, q := range append(open.Questions, open.Pending...) {
				err = errors.Join(err, l.Call(t.Context(), http.MethodPost, route+"/"+q.ID, reply{approval.Once}, nil))
			}
			if err != nil {
				t.Error(err)
				return run.No
			}
			<-ctx.Done()
			return run.No
		}
	}
	for i, c := range []struct {
		ask  run.Asker
		runs bool
	}{
		{func(context.Context, run.Question) run.Answer { return run.Once }, true},
		{func(context.Context, run.Question) run.Answer { return run.No }, false},
		{elsewhere("/v1/questions"), true},
		{elsewhere("/v1/approvals"), true},
		{nil, false},
	} {
		l.model.Script(modeltest.Use("exec", `{"command":"expr 6000 + 42"}`), modeltest.Say("done"))
		ran := false
		_, err := l.Turn(t.Context(), agent.TurnRequest{Message: "add", Ask: c.ask}, func(e agent.Event) {
			ran = ran || e.Type == agent.EventToolResult && strings.Contains(e.Text, "6042")
		})
		if err != nil || ran != c.runs {
			t.Errorf("case %d: ran %v, %v", i, ran, err)
		}
		l.expect("GET /v1/questions", "", 200, `"questions":[]`)
	}
}

func TestLeavingEndsTheTurn(t *testing.T) {
	l := newLab(t, "")
	l.model.Script(modeltest.Step{Text: "well then ", Stall: true}, modeltest.Say("free"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := l.Turn(ctx, agent.TurnRequest{Message: "one"}, func(agent.Event) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if result, err := l.Turn(t.Context(), agent.TurnRequest{Message: "two"}, nil); err != nil || result.Text != "free" {
		t.Errorf("the next turn gave %+v, %v", result, err)
	}
}

func TestStopLetsTurnsEnd(t *testing.T) {
	l := newLab(t, "")
	asked, finish := make(chan struct{}), make(chan struct{})
	l.model.Respond(func(modeltest.Request) modeltest.Step { close(asked); <-finish; return modeltest.Say("in time") })
	var turn sync.WaitGroup
	turn.Go(func() {
		if result, err := l.Turn(t.Context(), agent.TurnRequest{Message: "slow"}, nil); err != nil || result.Text != "in time" {
			t.Errorf("got %+v, %v", result, err)
		}
	})
	<-asked
	l.expect("POST /v1/stop", "", 200, "true")
	l.expect("GET /readyz", "", 503, "stopping")
	l.expect("POST /v1/turns", `{"message":"late"}`, 503, "stopping")
	close(finish)
	turn.Wait()
}

func TestManySessionsDuringEdits(t *testing.T) {
	l := newLab(t, "")
	l.echo()
	var sessions sync.WaitGroup
	for i := range 100 {
		sessions.Go(func() {
			for n := range 3 {
				message := fmt.Sprintf("turn %d of %d", n, i)
				result, err := l.Turn(t.Context(), agent.TurnRequest{Session: strconv.Itoa(i), Message: message}, nil)
				if err != nil || result.Text != "echo: "+message {
					t.Errorf("%s: %+v, %v", message, result, err)
				}
			}
		})
	}
	for i := range 50 {
		l.skill("tides", fmt.Sprint("Version ", i))
		l.expect("GET /v1/skills", "", 200, "skills")
	}
	sessions.Wait()
}

type usage struct{ heap, goroutines, descriptors int }

// measure counts no descriptors where the system does not list them.
func (l *lab) measure() usage {
	l.http.CloseIdleConnections()
	time.Sleep(50 * time.Millisecond) // for the far ends to close; the limits allow for stragglers
	runtime.GC()
	runtime.GC() // the second empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	open, _ := os.ReadDir("/dev/fd")
	return usage{int(stats.HeapAlloc), runtime.NumGoroutine(), len(open)}
}

// soak runs turns in ever new sessions, with edits, and fails if anything piles up.
func soak(tb testing.TB, turns int) (before, after usage) {
	tb.Helper()
	l := newLab(tb, "")
	l.echo()
	for i := range 49 {
		l.skill(fmt.Sprint("skill-", i), "One of many")
	}
	const warmUp = 50
	for i := range warmUp + turns {
		if i == warmUp {
			before = l.measure()
		}
		if i%25 == 0 {
			l.skill("skill-0", fmt.Sprint("Version ", i))
		}
		_, err := l.Turn(tb.Context(), agent.TurnRequest{Session: strconv.Itoa(i / 5), Message: "/tides today"}, nil)
		l.must(err)
	}
	after = l.measure()
	if after.heap > before.heap+256<<10 || after.goroutines > before.goroutines+8 || after.descriptors > before.descriptors+4 {
		tb.Errorf("%d turns took %+v to %+v", turns, before, after)
	}
	return before, after
}

func TestUsageStaysFlat(t *testing.T) { soak(t, 400) }

func BenchmarkTenThousandTurns(b *testing.B) {
	for b.Loop() {
		before, after := soak(b, 10_000)
		b.ReportMetric(float64(after.heap-before.heap)/1024, "KiB-more")
		b.ReportMetric(float64(after.descriptors-before.descriptors), "descriptors-more")
		b.ReportMetric(float64(after.goroutines-before.goroutines), "goroutines-more")
	}
}
