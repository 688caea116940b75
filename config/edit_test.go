package config

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

func set(path, value string) Change { return Change{Path: path, Value: Typed(value)} }
func unset(path string) Change      { return Change{Path: path, Unset: true} }

func edit(t *testing.T, opts Options, changes ...Change) {
	t.Helper()
	if _, err := Edit(t.Context(), opts, changes...); err != nil {
		t.Fatalf("%+v: %v", changes, err)
	}
}

func read(t *testing.T, opts Options, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(opts.Dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEdit(t *testing.T) {
	for _, c := range []struct {
		before string
		change Change
		after  string
	}{
		{"", set("gateway.port", "80"), "{\n  \"gateway\": {\n    \"port\": 80\n  }\n}\n"},
		{`{env: {vars: {A: '${B}'}}}`, set("env.vars.B", "08.10"), `{env: {vars: {A: '${B}', B: '08.10'}}}`},
		{`{env: {vars: {A: ''}}}`, set("env.vars.A", "1.10"), `{env: {vars: {A: '1.10'}}}`},
		{`{env: {vars: {A: ''}}}`, set("env.vars.A", `{it's \`), `{env: {vars: {A: '{it\'s \\'}}}`},
		{`{env: {vars: {A: ''}}}`, set("env.vars.A", `"x"`), `{env: {vars: {A: 'x'}}}`},
		{`{env: {vars: {A: ''}}}`, set("env.vars.A", `${B}`), `{env: {vars: {A: '${B}'}}}`},
		{`{skills: null}`, set("skills.allowBundled[0]", "a"), `{skills: { allowBundled: ["a"] }}`},
		{`{skills: {allowBundled: ['a']}}`, set("skills.allowBundled[1]", "b"), `{skills: {allowBundled: ['a', 'b']}}`},
		{`{skills: {allowBundled: ['a', 1, 'c']}}`, unset("skills.allowBundled[0]"), `{skills: {allowBundled: [1, 'c']}}`},
		{`{x: 1, gateway: {port: 'bad'}}`, set("gateway.port", "1"), `{x: 1, gateway: {port: 1}}`},
		{`{x: 1, y: 2, x: 3}`, unset("x"), `{y: 2}`},
		{`{env: {vars: {A: 'a' /* a */}}}`, Change{Path: "env", Value: JSON5("{vars: {A: 'b'}}"), Merge: true}, `{env: {vars: {A: 'b' /* a */}}}`},
	} {
		opts := home(t, files{mainFile: c.before}, "B=hunter2")
		edit(t, opts, c.change)
		if got := read(t, opts, mainFile); got != c.after {
			t.Errorf("%+v\ngot %s", c, got)
		}
	}
}

func TestEditRefuses(t *testing.T) {
	const before = `{future: {a: 1}, tools: {allow: ['a'], exec: {ask: 'off'}}, agents: {defaults: {model: 'a/b', skills: []}, entries: {a: {}}}}`
	for want, change := range map[string]Change{
		"did you mean skills.load?":        set("skills.Load.watch", "true"),
		"future is not a setting":          set("future.a", "2"),
		"entries.x.token is not a setting": set("skills.entries", "{x: {token: 'a'}}"),
		"must be true or false":            set("skills.load.watch", "yes"),
		"extraDirs must be a list":         set("skills.load.extraDirs", "~/a"),
		"from 1 to 65535":                  set("gateway.port", "70000"),
		"must be a string":                 set("agents.defaults.workspace", "null"),
		"put text in quotes":               set("gateway.auth.token", "{source: env}"),
		"would lack provider":              set("gateway.auth.token", "{source: 'env', id: 'A'}"),
		"would lack path":                  set("secrets.providers.a.source", "file"),
		"lower-case letters":               set("agents.entries.A", "{}"),
		"holds the mask":                   set("gateway.auth.token", Mask),
		"must be finite":                   set("skills.entries.x.config.a", "NaN"),
		"not UTF-8":                        set("env.vars.A", "\xff"),
		`"$include" cannot`:                set("skills.entries.x.config", "{$include: 'a'}"),
		"set that as a whole":              set("agents.defaults.model.primary", "c/d"),
		"next item of that list is [0]":    set("agents.defaults.skills[9999999]", "a"),
		"several agents need a default":    set("agents.entries.b.skills", "[]"),
		"cannot both be set":               set("agents.list", "[]"),
		"must name an agent":               set("agents.defaults.systemAgent.agentId", "b"),
		"mode beside":                      set("tools.exec.mode", "ask"),
		"both allow and alsoAllow":         set("tools.alsoAllow", "['b']"),
		"another network stack":            set("agents.entries.a.sandbox.docker.network", "host"),
		"both baseUrl and models":          set("models.providers.lab.apiKey", "x"),
		"needs a command":                  set("mcp.servers.a.transport", "stdio"),
		"the path is empty":                set("", "{}"),
		"skills is not set":                unset("skills"),
	} {
		opts := home(t, files{mainFile: before})
		_, err := Edit(t.Context(), opts, set("cron.enabled", "false"), change)
		wantError(t, err, want)
		if got := read(t, opts, mainFile); got != before {
			t.Errorf("%+v wrote %s", change, got)
		}
	}
}

func TestEditGoesToTheIncludedFile(t *testing.T) {
	before := files{
		mainFile:      `{skills: {$include: ['a', 'b']}}`,
		".openclaw/a": `{load: {watch: true, extraDirs: ['a']}, entries: {x: {}}}`,
		".openclaw/b": `{load: {watch: true, extraDirs: ['b']}}`,
	}
	for _, c := range []struct {
		change Change
		after  files
	}{
		{set("skills.entries.x.enabled", "true"), files{".openclaw/a": `{load: {watch: true, extraDirs: ['a']}, entries: {x: { enabled: true }}}`}},
		{set("skills.load.watch", "false"), files{".openclaw/b": `{load: {watch: false, extraDirs: ['b']}}`}},
		{set("skills.load.extraDirs[2]", "c"), files{".openclaw/b": `{load: {watch: true, extraDirs: ['b', 'c']}}`}},
		{unset("skills.load.extraDirs[0]"), files{".openclaw/a": `{load: {watch: true, extraDirs: []}, entries: {x: {}}}`}},
		{unset("skills.load"), files{".openclaw/a": `{entries: {x: {}}}`, ".openclaw/b": `{}`}},
		{unset("skills"), files{mainFile: `{}`}},
	} {
		opts := home(t, before)
		edit(t, opts, c.change)
		for name, want := range before {
			if c.after[name] != "" {
				want = c.after[name]
			}
			if got := read(t, opts, name); got != want {
				t.Errorf("%+v: %s is %s", c.change, name, got)
			}
		}
	}
	_, err := Preview(home(t, before), set("skills.load.extraDirs", "[]"))
	wantError(t, err, "merged from several files")
}

func TestEditKeepsEncoding(t *testing.T) {
	for _, enc := range []encoding.Encoding{unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM)} {
		before, _ := enc.NewEncoder().String("{\r\n\tcron: {} // é😀\r\n}")
		want, _ := enc.NewEncoder().String("{\r\n\tcron: {}, // é😀\r\n\tenv: {}\r\n}")
		opts := home(t, files{mainFile: before})
		edit(t, opts, set("env", "{}"))
		if got := read(t, opts, mainFile); got != want {
			t.Errorf("%v: got %q", enc, got)
		}
		if got := read(t, opts, ".openclaw/knack/config-history/openclaw.json.1"); got != before {
			t.Errorf("%v: the history holds %q", enc, got)
		}
	}
}

func TestEditKeepsMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no file modes")
	}
	opts := home(t, nil)
	path := filepath.Join(opts.Dir, mainFile)
	for i, want := range []os.FileMode{0o600, 0o640} {
		edit(t, opts, Change{Path: "gateway.port", Value: i + 1})
		info, err := os.Stat(path)
		if err := errors.Join(err, os.Chmod(path, 0o640)); err != nil || info.Mode().Perm() != want {
			t.Fatalf("got %v, %v, want %v", info, err, want)
		}
	}
}

func TestConcurrentEditsAllSurvive(t *testing.T) {
	const editors = 20
	opts := home(t, nil)
	var wg sync.WaitGroup
	for i := range editors {
		wg.Go(func() {
			_, err := Edit(t.Context(), opts, set(fmt.Sprintf("skills.entries.s%d.enabled", i), "true"))
			wantError(t, err, "")
		})
	}
	wg.Wait()
	if got := len(load(t, opts).Skills.Entries); got != editors {
		t.Errorf("%d of %d edits survived", got, editors)
	}
	if kept, _ := os.ReadDir(filepath.Join(opts.Dir, ".openclaw/knack/config-history")); len(kept) != versionsKept {
		t.Errorf("the history holds %d versions", len(kept))
	}
}

// The bytes around a single edit are held by json5's property test; this one holds the meaning across files.
func TestRandomEditsMatchAMap(t *testing.T) {
	const head, tail = "// head\r\n{ logging: {level: \"info\" /* mine */},\r\n", "\r\n} // tail"
	opts := home(t, files{
		mainFile:      head + "env: {vars: {$include: ['a', 'b'], A: 'own'}}," + tail,
		".openclaw/a": "{A: 'a', B: 'a', 'c.d': 'a'}",
		".openclaw/b": "{\n\tB: 'b', // b\n}",
	})
	want := map[string]any{"A": "own", "B": "b", "c.d": "a"}
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 100 {
		key := []string{"A", "B", "c.d", "0", `q"'[]`, "é"}[random.IntN(6)]
		change := Change{Path: Path("env", "vars", key), Value: fmt.Sprintf("'%d\"\n// */\\", i), Unset: want[key] != nil && random.IntN(2) == 0}
		if want[key] = change.Value; change.Unset {
			delete(want, key)
		}
		edit(t, opts, change)
		got, _ := load(t, opts).Lookup("env.vars")
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("after %+v: %s", change, diff)
		}
		if text := read(t, opts, mainFile); !strings.HasPrefix(text, head) || !strings.HasSuffix(text, tail) {
			t.Fatalf("after %+v: %s", change, text)
		}
	}
}
