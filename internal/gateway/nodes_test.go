package gateway

import (
	"context"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/knack-skills/knack/config"
	"github.com/knack-skills/knack/internal/agent"
	"github.com/knack-skills/knack/internal/live"
	"github.com/knack-skills/knack/internal/model/modeltest"
	"github.com/knack-skills/knack/internal/node"
)

func (l *lab) await(what string, happened func() bool) {
	l.tb.Helper()
	for deadline := time.Now().Add(20 * time.Second); !happened(); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			l.tb.Fatalf("waited in vain for %s", what)
		}
	}
}

func TestTurnRunsANodesSkill(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs sh")
	}
	l := newLab(t, "")
	l.write("far/.openclaw/skills/lamp/SKILL.md", "---\nname: lamp\ndescription: Switch the lamp\n---\nRun it.\n")
	l.write("far/.openclaw/workspace/state.txt", "lit over there")
	l.write("far/"+configPath, `{tools: {exec: {mode: "full"}}}`)
	home := filepath.Join(l.home, "far")
	skills, err := live.Open(config.Options{Dir: home, Environ: []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}}, nil)
	l.must(err)
	defer skills.Close()
	var running sync.WaitGroup
	defer running.Wait()
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	running.Go(func() {
		if err := node.Run(ctx, node.Options{URL: l.URL, Name: "far", Skills: skills, Log: slog.New(slog.DiscardHandler)}); err != nil {
			t.Error(err)
		}
	})

	var waiting node.Listing
	l.await("the node", func() bool {
		return l.Call(ctx, http.MethodGet, node.OperatorPath, nil, &waiting) == nil && len(waiting.Nodes) == 1
	})
	l.expect("POST /v1/nodes/"+waiting.Nodes[0].Code+"/approve", "", 200, "far")
	hasLamp := func() bool { _, err := l.Info(t.Context(), "", "lamp"); return err == nil }
	l.await("its skill", hasLamp)

	l.model.Script(modeltest.Use("exec", `{"skill":"lamp","command":"cat state.txt"}`), modeltest.Say("done"))
	var output string
	_, err = l.Turn(ctx, agent.TurnRequest{Message: "/lamp"}, func(e agent.Event) { output += e.Text })
	if err != nil || !strings.Contains(output, "lit over there") {
		t.Errorf("got %q, %v", output, err)
	}
	leave()
	l.await("its skill to go", func() bool { return !hasLamp() })
}
