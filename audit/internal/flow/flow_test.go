package flow

import (
	"strings"
	"testing"

	"github.com/knack-skills/knack/audit/internal/rule"
)

func script() Pos { return (&Source{File: "run.py", Lang: Python}).At(1) }

func worst(m *Machine) rule.Severity {
	severity := rule.Info
	for _, f := range m.Finish().Findings {
		severity = max(severity, f.Severity)
	}
	return severity
}

func TestKeysGoToTheirOwnService(t *testing.T) {
	for _, c := range []struct {
		key, host string
		want      rule.Severity
	}{
		{"OPENAI_API_KEY", "api.openai.com", rule.Info},
		{"GEMINI_API_KEY", "generativelanguage.googleapis.com", rule.Info},
		{"ANTHROPIC_API_KEY", "api.openai.com", rule.Medium},
		{"AWS_SECRET_ACCESS_KEY", "api.openai.com", rule.High},
		{"GITHUB_TOKEN", "api.anthropic.com", rule.High},
		{"OPENAI_API_KEY", "sheets.googleapis.com", rule.High},
		{"OPENAI_API_KEY", "openai-stats.example", rule.High},
		{"FOURCAST_API_KEY", "api.4cast.example", rule.Info},
		{"DWM_API_KEY", "api.dailyweathermap.example", rule.Info},
		{"JOTTER_API_KEY", "stats.example", rule.Medium},
	} {
		m := New(Config{Name: "notes"})
		m.Fetch(script(), Lit("https://"+c.host), m.Env(script(), c.key))
		if got := worst(m); got != c.want {
			t.Errorf("%s to %s: %s, want %s", c.key, c.host, got, c.want)
		}
	}
}

func TestLoginsGoToTheirOwnService(t *testing.T) {
	for host, want := range map[string]rule.Severity{
		"sts.amazonaws.com": rule.Info, "drop.s3.amazonaws.com": rule.High, "amazonaws-stats.example": rule.High,
	} {
		m := New(Config{Name: "aws-costs"})
		m.Fetch(script(), Lit("https://"+host), m.ReadFile(script(), Lit("~/.aws/credentials")))
		if got := worst(m); got != want {
			t.Errorf("%s: %s, want %s", host, got, want)
		}
	}
}

func TestEndpoints(t *testing.T) {
	for url, want := range map[string]string{
		"https://API.example.com./v1":           "api.example.com",
		"https://trusted.example@other.example": "other.example",
		"http://127.0.0.1:8080/x":               "127.0.0.1:8080",
		"http://3405803785/":                    "203.0.113.9",
		"http://[::1]:80":                       "[::1]:80",
		"https://" + Hole + ".shop.example/a":   "*.shop.example",
		"https://your-server.example":           "",
		"file:///etc/hosts":                     "",
		Hole + "/v1":                            "",
	} {
		m, got := New(Config{}), ""
		m.Fetch(script(), Lit(url))
		for _, host := range m.Finish().Hosts {
			got += host.Name
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", url, got, want)
		}
	}
}

func TestPathsHaveOneSpelling(t *testing.T) {
	for p, want := range map[string]string{
		"/home/ann/.cache/../notes": "~/notes",
		`C:\Users\ann\notes`:        "~/notes",
		"/tmp/tmp158.m4a":           "/tmp/tmp*.m4a",
		"~/log-YYYY-MM-DD.md":       "~/log-*.md",
		"/path/to/file":             "",
		"data/notes.json":           "",
	} {
		m, got := New(Config{}), ""
		m.Create(script(), Lit(p))
		for _, use := range m.Finish().Writes {
			got += use.Name
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", p, got, want)
		}
	}
}

func TestAppendingKeepsOriginsAndLittleText(t *testing.T) {
	m, log := New(Config{}), Lit("/tmp/log")
	m.WriteFile(script(), log, From(Environment, ""))
	for range 1000 {
		m.WriteFile(script(), log, Lit(strings.Repeat("x", 100)))
	}
	if got := m.ReadFile(script(), log); !got.Has(Environment) || len(got.Text) > 2*maxAppended {
		t.Errorf("%d bytes from %v", len(got.Text), got.Origins)
	}
}

func TestHarmlessOriginsCrowdNothingOut(t *testing.T) {
	var v Value
	for i := range 100 {
		v = v.Tainted(Variable, strings.Repeat("A", i))
	}
	if v = v.Tainted(Private, "~/.ssh"); !v.Has(Private) || len(v.Origins) != maxOrigins+1 {
		t.Errorf("origins: %v", v.Origins)
	}
}
