package gateway

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/knack-skills/knack/config"
	"github.com/knack-skills/knack/internal/model/modeltest"
	"github.com/knack-skills/knack/internal/run/sandbox"
)

const (
	testToken  = "token-of-the-test"
	configPath = ".openclaw/openclaw.json"
)

func TestMain(m *testing.M) {
	sandbox.Init()
	os.Exit(m.Run())
}

// A lab is a gateway in a home of its own, with a scripted model.
type lab struct {
	*Client
	tb    testing.TB
	home  string
	opts  config.Options
	paths config.Paths
	model *modeltest.Server
	// stop ends the gateway as a signal would, and waits for it.
	stop func()
}

func newLab(tb testing.TB, settings string) *lab {
	tb.Helper()
	l := &lab{tb: tb, home: tb.TempDir(), model: modeltest.Start(tb)}
	l.opts = config.Options{Dir: l.home, Environ: []string{
		"HOME=" + l.home, "USERPROFILE=" + l.home, "PATH=" + os.Getenv("PATH"), "OPENCLAW_BUNDLED_SKILLS_DIR=" + filepath.Join(l.home, "none"),
	}}
	for name, value := range l.model.Env(modeltest.OpenAI) {
		l.opts.Environ = append(l.opts.Environ, name+"="+value)
	}
	l.write(configPath, fmt.Sprintf("{gateway: {auth: {token: %q}}, %s}", testToken, settings))
	l.skill("tides", "Predict the tides of a harbour")
	var err error
	l.paths, err = config.Locate(l.opts)
	l.must(err)

	ctx, cancel := context.WithCancel(context.Background())
	ready, ended := make(chan string, 1), make(chan error, 1)
	go func() { ended <- Serve(ctx, Options{Config: l.opts, Ready: func(url string) { ready <- url }}) }()
	select {
	case <-ready:
	case err := <-ended:
		tb.Fatal(err)
	}
	l.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			tb.Error(err)
		}
	})
	tb.Cleanup(l.stop)
	l.Client, err = Running(l.paths)
	l.must(err)
	return l
}

func (l *lab) must(err error) {
	l.tb.Helper()
	if err != nil {
		l.tb.Fatal(err)
	}
}

func (l *lab) write(name, content string) {
	l.tb.Helper()
	path := filepath.Join(l.home, name)
	l.must(os.MkdirAll(filepath.Dir(path), 0o700))
	l.must(os.WriteFile(path, []byte(content), 0o600))
}

func (l *lab) skill(name, description string) {
	l.tb.Helper()
	l.write(".openclaw/workspace/skills/"+name+"/SKILL.md", "---\nname: "+name+"\ndescription: "+description+"\n---\nDo it well.\n")
}

// request sends "METHOD PATH" with the token. Headers are pairs of name and value.
func (l *lab) request(route, body string, headers ...string) (int, string) {
	l.tb.Helper()
	method, path, _ := strings.Cut(route, " ")
	req, err := http.NewRequestWithContext(l.tb.Context(), method, l.URL+path, strings.NewReader(body))
	l.must(err)
	req.Header.Set("Authorization", "Bearer "+testToken)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = req.Header.Get("Host")
	resp, err := l.http.Do(req)
	l.must(err)
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	l.must(err)
	return resp.StatusCode, string(answer)
}

func (l *lab) expect(route, body string, status int, want string, headers ...string) {
	l.tb.Helper()
	if got, answer := l.request(route, body, headers...); got != status || !strings.Contains(answer, want) {
		l.tb.Errorf("%s %.60s %q: got %d %s, want %d with %s", route, body, headers, got, answer, status, want)
	}
}

func (l *lab) echo() {
	l.model.Respond(func(r modeltest.Request) modeltest.Step { return modeltest.Say("echo: " + r.Last().Text) })
}
