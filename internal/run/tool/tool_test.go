//go:build unix

package tool

import (
	"bytes"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/config"
	"github.com/knack-skills/knack/internal/run"
	"github.com/knack-skills/knack/internal/run/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.Init()
	os.Exit(m.Run())
}

const demoKey = `s3cret "quoted" value`

// A fixture is a home with one tool skill, demo, whose one tool is go.
type fixture struct {
	t         *testing.T
	home, dir string
	endpoints []string
	log       bytes.Buffer
	timeout   time.Duration
}

func newFixture(t *testing.T, files map[string]string) *fixture {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("node is not installed")
	}
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	f := &fixture{t: t, home: home, dir: filepath.Join(home, ".openclaw/workspace/skills/demo"), endpoints: []string{}}
	f.write("../../../openclaw.json", fmt.Sprintf(`{skills: {entries: {demo: {env: {DEMO_KEY: %q, UNDECLARED: "another-value"}}}}}`, demoKey))
	for name, content := range files {
		f.write(name, content)
	}
	return f
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f *fixture) write(name, content string) {
	name = filepath.Join(f.dir, name)
	must(f.t, os.MkdirAll(filepath.Dir(name), 0o755))
	must(f.t, os.WriteFile(name, []byte(content), 0o644))
}

// call returns the result, or "error: " and the message.
func (f *fixture) call(args string) string {
	endpoints, _ := json.Marshal(f.endpoints)
	f.write("manifest.json", fmt.Sprintf(`{"name": "demo", "description": "A demo", "env": ["DEMO_KEY"], "endpoints": %s, "tools": [
		{"name": "go", "description": "Goes", "parameters": {"type": "object", "properties": {"n": {"type": "integer"}}}}]}`, endpoints))
	cfg, err := config.Load(config.Options{Environ: []string{"HOME=" + f.home, "PATH=" + os.Getenv("PATH")}, Dir: f.home})
	must(f.t, err)
	snap, err := catalog.Load(cfg, catalog.Options{})
	must(f.t, err)
	e, err := snap.Lookup("demo")
	must(f.t, err)
	f.log.Reset()
	result, err := CallWith(f.t.Context(), run.New(snap), e, "go", json.RawMessage(args), Options{Log: &f.log, Timeout: f.timeout})
	if err != nil {
		return "error: " + err.Error()
	}
	return string(result)
}

func (f *fixture) want(args, want string) {
	f.t.Helper()
	got := f.call(args)
	if part, failure := strings.CutPrefix(want, "error: "); got != want && (!failure || !strings.HasPrefix(got, "error: ") || !strings.Contains(got, part)) {
		f.t.Errorf("got %s\nwant %s\nlog: %s", got, want, &f.log)
	}
}

func TestCall(t *testing.T) {
	for name, test := range map[string]struct{ source, args, want string }{
		"CommonJS":       {`module.exports = { twice: (n) => 2 * n, go({ n }) { return this.twice(n) } }`, `{"n": 2}`, `4`},
		"ES module":      {`const one = await 1; export const go = async ({ n }) => [n + one]`, `{"n": 2}`, `[3]`},
		"default export": {`export default { go() {} }`, ``, `null`},
		"stray output":   {`console.log('{"value":0}'); exports.go = () => { require("fs").writeSync(1, "x"); return 1 }`, ``, `1`},
		"open timer":     {`setInterval(() => {}, 100); exports.go = () => 1`, ``, `1`},
		"key in result":  {`const k = process.env.DEMO_KEY; exports.go = () => ({ z: "<" + k, [k]: k.length })`, ``, `{"z":"\u003c[redacted]","[redacted]":21}`},
		"undeclared key": {`exports.go = () => "UNDECLARED" in process.env`, ``, `false`},
		"key in error":   {`exports.go = () => { throw new Error("bad " + process.env.DEMO_KEY) }`, ``, "error: threw: Error: bad [redacted]\n"},
		"late throw":     {`exports.go = () => new Promise(() => setTimeout(() => null.x))`, ``, "error: threw: TypeError"},
		"where it threw": {"\nexports.go = () => null.x", ``, "error: skills/demo/index.js:2"},
		"syntax error":   {`exports.go = (`, ``, "error: could not load index.js: SyntaxError"},
		"missing export": {`exports.other = () => 1`, ``, "error: is not a function that index.js exports"},
		"exit":           {`exports.go = () => { console.error("bye"); process.exit(0) }`, ``, "error: exited with code 0 before it returned a result; it last printed:\nbye"},
		"lost promise":   {`exports.go = () => new Promise(() => {})`, ``, "error: hangs"},
		"not JSON":       {`exports.go = () => 1n`, ``, "error: returned something that is not JSON"},
		"huge result":    {`exports.go = () => "a".repeat(17 << 20)`, ``, "error: more than 16 MiB"},
		"wrong type":     {``, `{"n": "two"}`, "error: do not fit the schema"},
		"not an object":  {``, `[1]`, "error: must be a JSON object"},
		"broken args":    {``, `{n: 1}`, "error: not valid JSON"},
	} {
		t.Run(name, func(t *testing.T) {
			newFixture(t, map[string]string{"index.js": test.source}).want(test.args, test.want)
		})
	}
}

func TestBusyToolIsStopped(t *testing.T) {
	f := newFixture(t, map[string]string{"index.js": `exports.go = () => { for (;;); }`})
	f.timeout = 300 * time.Millisecond
	f.want("", "error: timed out after 300ms")
}

func TestMissingNode(t *testing.T) {
	f := newFixture(t, map[string]string{"index.js": ""})
	t.Setenv("PATH", t.TempDir())
	f.want("", "error: needs Node.js")
}

func TestOnlyEndpointsAreReached(t *testing.T) {
	var reached atomic.Int32
	handler := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { reached.Add(1); fmt.Fprint(w, "ok") })
	plain, secure := httptest.NewServer(handler), httptest.NewTLSServer(handler)
	defer plain.Close()
	defer secure.Close()
	f := newFixture(t, map[string]string{
		"ca.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})),
		"index.js": `const http = require("http"), https = require("https");
			const ca = require("fs").readFileSync(__dirname + "/ca.pem");
			const get = (client, url, options) => new Promise((done, fail) =>
				client.get(url, options, (r) => r.toArray().then((b) => done(b.join("")))).on("error", fail));
			exports.go = async ({ plain, secure }) => {
				const outcome = (promise) => promise.catch((e) => (/SELF_SIGNED/.test((e.cause ?? e).code) ? "untrusted" : "no"));
				const fetched = (url) => fetch(url).then((r) => (r.ok ? r.text() : "no"));
				const outcomes = await Promise.all([
					fetched(plain), get(http, plain, {}), get(https, secure, { ca }), get(https, secure, { agent: new https.Agent({ ca }) }),
					get(https, secure, {}), fetched(secure),
				].map(outcome));
				process.env.NODE_TLS_REJECT_UNAUTHORIZED = "0";
				return [...outcomes, await outcome(fetched(secure))].join(" ");
			}`,
	})
	args := fmt.Sprintf(`{"plain": %q, "secure": %q}`, plain.URL, secure.URL)
	f.want(args, `"no no no no no no no"`)
	if reached.Load() > 0 || !strings.Contains(f.log.String(), plain.Listener.Addr().String()) {
		t.Errorf("%d requests arrived, and the log is: %s", reached.Load(), &f.log)
	}
	f.endpoints = []string{plain.Listener.Addr().String(), secure.Listener.Addr().String()}
	f.want(args, `"ok ok ok ok untrusted untrusted ok"`)
}

func TestDependencies(t *testing.T) {
	if _, err := exec.LookPath("npm"); err != nil {
		t.Skip("npm is not installed")
	}
	const scripts = `"scripts": {"preinstall": "exit 1", "postinstall": "exit 1", "prepare": "exit 1"}`
	var misled atomic.Bool
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { misled.Store(true) }))
	defer other.Close()
	f := newFixture(t, map[string]string{
		".npmrc":              "ignore-scripts=false\nregistry=" + other.URL,
		"package.json":        "\ufeff" + `{"dependencies": {"far": "^1.0.0", "near": "file:./near"}, ` + scripts + `}`,
		"near/package.json":   `{"name": "near", "version": "1.0.0", ` + scripts + `}`,
		"near/index.js":       `module.exports = "near"`,
		"remote/package.json": `{"name": "far", "version": "1.0.0", ` + scripts + `}`,
		"remote/index.js":     `module.exports = "far"`,
		"index.js":            `import far from "far"; import near from "near"; export const go = () => far + near`,
	})
	f.endpoints = []string{other.Listener.Addr().String()}
	root, err := os.OpenRoot(f.dir)
	must(t, err)
	defer root.Close()
	archive, err := packFolder(root, "remote")
	must(t, err)
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/far" {
			_, _ = w.Write(archive)
			return
		}
		fmt.Fprintf(w, `{"name": "far", "versions": {"1.0.0": {"name": "far", "version": "1.0.0", "dist": {"tarball": "http://%s/far.tgz"}}}}`, r.Host)
	}))
	defer registry.Close()
	t.Setenv("npm_config_registry", registry.URL)
	t.Setenv("NPM_CONFIG_REGISTRY", registry.URL)

	f.want("", `"farnear"`)
	if _, err := os.Stat(filepath.Join(f.dir, "node_modules")); err == nil || misled.Load() {
		t.Error("npm wrote into the skill, or obeyed its .npmrc")
	}
	f.write("index.js", `exports.go = () => require("near") + require("far")`)
	if f.want("", `"nearfar"`); f.log.Len() > 0 {
		t.Errorf("the second call logged: %s", &f.log)
	}
	f.write("near/index.js", `module.exports = "new"`)
	f.want("", `"newfar"`)

	for spec, want := range map[string]string{"file:../x": "outside the skill", "git+file:///x": "neither a version nor a path"} {
		f.write("package.json", fmt.Sprintf(`{"dependencies": {"x": %q}}`, spec))
		f.want("", "error: "+want)
	}
}
