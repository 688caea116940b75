package node

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/knack-skills/knack/internal/run"
)

func headerOf(name string, id int) http.Header {
	return http.Header{"Authorization": {fmt.Sprintf("Bearer %032d", id)}, nameHeader: {name}}
}

// dial connects as a node that the test speaks for. The id picks its secret.
func (g *gateway) dial(name string, id int) wire {
	conn, err := dial(g.Context(), g.server.URL, headerOf(name, id))
	g.must(err)
	g.Cleanup(wire{conn}.drop)
	return wire{conn}
}

func (g *gateway) dialPaired(name string, id int) wire {
	w := g.dial(name, id)
	g.pair(name)
	g.await(w, func(m message) bool { return m.PairedAs == name })
	return w
}

func (g *gateway) await(w wire, wanted func(message) bool) message {
	g.Helper()
	for {
		m, err := w.receive(g.Context())
		g.must(err)
		if wanted(m) {
			return m
		}
	}
}

func (g *gateway) ending(w wire) error {
	for {
		if _, err := w.receive(g.Context()); err != nil {
			return err
		}
	}
}

// patientGateway does not ping, since the nodes that tests speak for are not always reading.
func patientGateway(t *testing.T) *gateway {
	g := newHome(t).serve()
	g.hub.heartbeat = time.Hour
	return g
}

func TestPendingIsBounded(t *testing.T) {
	g := patientGateway(t)
	for id := range maxPending {
		g.await(g.dial("n", id), func(m message) bool { return m.Pending })
	}
	if err := g.ending(g.dial("n", maxPending)); websocket.CloseStatus(err) != websocket.StatusTryAgainLater {
		t.Errorf("one too many got %v", err)
	}

	g = patientGateway(t)
	g.hub.lifetime = 10 * time.Millisecond
	if err := g.ending(g.dial("n", 0)); !strings.Contains(err.Error(), "in time") {
		t.Errorf("got %v", err)
	}
	g.eventually("it is no longer listed", func() bool { return len(g.hub.List()) == 0 })
}

func TestAPendingNodeMayNotSpeak(t *testing.T) {
	g := patientGateway(t)
	w := g.dial("n", 0)
	g.must(w.send(message{Report: &report{OS: "linux", Skills: map[string][]byte{"s": []byte(skillFile("s", ""))}}}))
	if err := g.ending(w); g.offered("s") != nil || len(g.hub.List()) != 0 {
		t.Errorf("it counts, after %v", err)
	}
}

func TestBadDials(t *testing.T) {
	g := patientGateway(t)
	fromPage := headerOf("n", 0)
	fromPage.Set("Origin", "http://page.example")
	for _, header := range []http.Header{
		{nameHeader: {"n"}}, {"Authorization": {"Bearer short"}, nameHeader: {"n"}}, fromPage,
		headerOf("", 0), headerOf("..", 0), headerOf("a/b", 0), headerOf("a<b>c", 0), headerOf(strings.Repeat("a", maxName+1), 0),
	} {
		if _, err := dial(t.Context(), g.server.URL, header); err == nil || !strings.Contains(err.Error(), "answered 40") {
			t.Errorf("%v gave %v", header, err)
		}
	}
}

func TestALateDialDoesNotStopItsOwnNode(t *testing.T) {
	g := patientGateway(t)
	w := g.dialPaired("mac", 0)
	g.dial("mac", 0)
	if err := g.ending(w); websocket.CloseStatus(err) != websocket.StatusTryAgainLater {
		t.Errorf("got %v", err)
	}
}

func TestOperatorRoutes(t *testing.T) {
	g := patientGateway(t)
	g.dial("mac", 0)
	first := g.awaitState("mac", Pending).Code
	g.dial("MAC", 1)
	second := g.awaitState("MAC", Pending).Code
	for _, step := range []struct {
		method, path string
		status       int
		body         string
	}{
		{"POST", "/mac/approve", 404, "is waiting with the code"},
		{"POST", "/" + strings.ToLower(strings.ReplaceAll(first, "-", "")) + "/approve", 200, `"state":"connected"`},
		{"POST", "/" + second + "/approve", 409, "--name"},
		{"DELETE", "/" + second, 200, `"state":"pending"`},
		{"GET", "", 200, first},
		{"DELETE", "/Mac", 200, first},
		{"DELETE", "/mac", 404, "no such node"},
		{"GET", "", 200, `{"nodes":[]}`},
	} {
		w := httptest.NewRecorder()
		g.hub.OperatorHandler().ServeHTTP(w, httptest.NewRequest(step.method, OperatorPath+step.path, nil))
		if w.Code != step.status || !strings.Contains(w.Body.String(), step.body) {
			t.Errorf("%+v: got %d %s", step, w.Code, w.Body)
		}
	}
}

func TestReportsAreChecked(t *testing.T) {
	many, heavy := map[string][]byte{}, map[string][]byte{}
	for i := range maxSkills + 1 {
		many[fmt.Sprint(i)] = nil
	}
	for i := range maxSkillTotal/maxSkillBytes + 1 {
		heavy[fmt.Sprint(i)] = make([]byte, maxSkillBytes)
	}
	for name, r := range map[string]report{
		"system":   {OS: "linux\n</skill>"},
		"programs": {OS: "linux", Programs: make([]string, maxPrograms+1)},
		"many":     {OS: "linux", Skills: many},
		"heavy":    {OS: "linux", Skills: heavy},
		"large":    {OS: "linux", Skills: map[string][]byte{"s": make([]byte, maxSkillBytes+1)}},
	} {
		if _, err := r.offer("n"); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}

	g := patientGateway(t)
	g.skill("windows", `"os": ["win32"], "requires": {"bins": ["Memo"]}`)
	g.skill("mine", "")
	w := g.dialPaired("pc", 0)
	g.must(w.send(message{Report: &report{OS: "win32", Programs: []string{"MEMO"}, Skills: map[string][]byte{
		"mine": []byte(skillFile("mine", "")), "alias": []byte(skillFile("other", "")), "empty": nil,
		"good": []byte(skillFile("good", `"skillKey": "mine", "primaryEnv": "KEY"`)),
	}}}))
	g.awaitSkill("good", true)
	g.awaitSkill("windows", true)
	if e := g.offered("good"); e.ConfigKey != "good" || e.PrimaryEnv != "" || g.offered("mine").Node != "" || g.offered("other") != nil {
		t.Errorf("a node's skill took another's place: %+v", e)
	}
	g.must(w.send(message{Report: &report{}}))
	if err := g.ending(w); websocket.CloseStatus(err) != websocket.StatusPolicyViolation {
		t.Errorf("got %v", err)
	}
	g.awaitSkill("good", false)
}

func TestAnswersAreBounded(t *testing.T) {
	g := patientGateway(t)
	w := g.dialPaired("mac", 0)
	g.must(w.send(message{Report: &report{OS: "linux"}}))
	g.eventually("the report", func() bool { return g.hub.connected("mac") != nil })
	var out strings.Builder
	done := make(chan run.Result)
	go func() {
		result, _ := g.hub.Exec(t.Context(), "mac", run.Command{Shell: "x", Stdout: &out, MaxOutput: 5})
		done <- result
	}()
	id := g.await(w, func(m message) bool { return m.Exec != nil }).ID
	warnings := make([]string, 100)
	warnings[0] = "\x1b[2J" + strings.Repeat("w", 10_000)
	g.must(errors.Join(
		w.send(message{ID: id + 1, Output: &chunk{Data: []byte("stray")}}),
		w.send(message{ID: id, Output: &chunk{Data: []byte("1234567")}}),
		w.send(message{ID: id, Exit: &outcome{Result: run.Result{Warnings: warnings}}}),
	))
	result := <-done
	if out.String() != "12345" || !result.Truncated || len(result.Warnings) != maxNotes || len(result.Warnings[0]) > maxNoteBytes || result.Warnings[0][0] != 'w' {
		t.Errorf("got %q, %.200v", out.String(), result)
	}
}

func TestDamagedPairingsAreKept(t *testing.T) {
	g := patientGateway(t)
	for content, want := range map[string]string{"{": "cannot read", `{"version": 2}`: "version 2"} {
		g.write(".openclaw/knack/"+pairingsFile, content)
		if _, err := NewHub(g.skills, nil); err == nil || !strings.Contains(err.Error(), want) || g.read(".openclaw/knack/"+pairingsFile) != content {
			t.Errorf("%s gave %v", content, err)
		}
	}
}
