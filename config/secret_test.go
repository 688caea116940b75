package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
)

func withAPIKey(t *testing.T, apiKey string) (*Config, Entry) {
	t.Helper()
	c := load(t, home(t, files{
		"keys.json": `{"a/b": ["hunter2"], "blank": " "}`,
		"key":       "hunter2\n",
		mainFile: `{skills: {entries: {x: {env: {PLAIN: '$NONE'}, apiKey: ` + apiKey + `}}}, secrets: {providers: {
			few: {source: 'env', allowlist: []}, vault: {source: 'exec', command: '/nowhere'},
			json: {source: 'file', path: '~/keys.json'}, one: {source: 'file', path: '~/key', mode: 'singleValue'},
			gone: {source: 'file', path: '~/gone'}, odd: {source: 'file', path: '~/key'}}}}`,
	}, "KEY=hunter2"))
	return c, c.Skills.Entries["x"]
}

func ref(source, provider, id string) string {
	return fmt.Sprintf("{source: %q, provider: %q, id: %q}", source, provider, id)
}

func TestCheckSecret(t *testing.T) {
	for apiKey, want := range map[string]string{
		`'hunter2'`: "", `'${KEY}'`: "", `'$KEY'`: "",
		`''`: "no value", `' '`: "blank", `'a\0'`: "NUL",
		`'a${NONE}'`: "NONE is not set", `'$NONE'`: "NONE is not set",

		ref("env", "default", "KEY"):   "",
		ref("env", "default", "NONE"):  "NONE is not set",
		ref("env", "few", "KEY"):       "allowlist",
		ref("env", "json", "KEY"):      `has the source "file"`,
		ref("file", "json", "/a~1b/0"): "",
		ref("file", "json", "/x/0"):    "no string at /x/0",
		ref("file", "json", "/blank"):  "blank",
		ref("file", "one", "value"):    "",
		ref("file", "one", "/a"):       `must be "value"`,
		ref("file", "gone", "/a"):      "gone",
		ref("file", "odd", "/a"):       "singleValue",
		ref("exec", "vault", "a"):      "",
		ref("exec", "other", "a"):      "secrets.providers.other is not configured",
	} {
		c, entry := withAPIKey(t, apiKey)
		wantError(t, c.CheckSecret(entry.APIKey), want)
		wantError(t, c.CheckSecret(entry.Env["PLAIN"]), "")
		if value, _ := c.secretValue(entry.APIKey); want == "" && entry.APIKey.ref.Source != "exec" && value != "hunter2" {
			t.Errorf("%s gives %q", apiKey, value)
		}
	}
	if c, entry := withAPIKey(t, ref("store", "default", "A")); !errors.Is(c.CheckSecret(entry.APIKey), ErrStoreSecret) {
		t.Error("a store reference is not ErrStoreSecret")
	}
}

func TestSecretsDoNotPrint(t *testing.T) {
	c, entry := withAPIKey(t, "'hunter2'")
	shown, err := json.Marshal(c)
	wantError(t, err, "")
	shown = fmt.Appendf(shown, "%+v %#v", c, c)
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q"} {
		for _, value := range []any{entry, struct{ hidden Secret }{entry.APIKey}} {
			shown = fmt.Appendf(shown, verb, value)
		}
	}
	if strings.Contains(string(shown), "hunter2") {
		t.Errorf("leaked in %s", shown)
	}
}

func TestMasked(t *testing.T) {
	c := load(t, home(t, files{mainFile: `{
		env: {vars: {A: 'hunter2'}, B: 'hunter2', shellEnv: {timeoutMs: 1}},
		gateway: {auth: {mode: 'seen1', token: 'hunter2', password: 2424}},
		skills: {entries: {'1password': {apiKey: '${MY_TOKEN}', env: {A: 'x${PLAIN}'}, config: {
			theme: 'seen2', deep: [{client_secret: 'hunter2'}], credentials: {user: 'hunter2'},
			db: 'postgres://u:hunter2@h/d', hook: 'https://h/?api_key=hunter2', note: 'is ${MY_TOKEN}'}}}},
		models: {providers: {a: {baseUrl: 'http://seen3/', headers: {X: 'hunter2'}, maxTokens: 4096, apiKey: {source: 'env', id: 'seen4'}}}},
		mcp: {servers: {a: {args: ['--token', 'hunter2', 'seen5', '--api-key=hunter2']}}},
	}`}, "MY_TOKEN=hunter2", "PLAIN=hunter2"))
	var shown string
	var visit func(keyPath)
	visit = func(path keyPath) {
		value, err := c.Masked(path.String())
		wantError(t, err, "")
		shown += fmt.Sprintln(value)
		for _, child := range c.root.children(path) {
			visit(child)
		}
	}
	visit(nil)
	for text := range strings.FieldsSeq("seen1 seen2 seen3 seen4 seen5 4096 ${MY_TOKEN} hunter2 2424") {
		if secret := text == "hunter2" || text == "2424"; strings.Contains(shown, text) == secret {
			t.Errorf("%s is wrongly shown or hidden in\n%s", text, shown)
		}
	}
}
