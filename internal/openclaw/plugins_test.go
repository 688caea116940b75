package openclaw

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knack-skills/knack/internal/json5"
	"github.com/knack-skills/knack/internal/peertest"
)

// tree maps paths under a home to the files' content.
type tree map[string]string

func (files tree) write(t testing.TB) (home string) {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for name, content := range files {
		path := filepath.Join(home, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(strings.ReplaceAll(content, "@HOME@", home)), 0o755))
	}
	return home
}

// plugin adds a plugin with one skill, whose description is the plugin's folder.
func (files tree) plugin(dir, id, skill, moreFields string) tree {
	files[dir+"/openclaw.plugin.json"] = fmt.Sprintf(`{"id": %q, "configSchema": {"type": "object"}, "skills": ["./skills"]%s}`, id, moreFields)
	files[dir+"/package.json"] = fmt.Sprintf(`{"name": %q, "version": "1.0.0", "openclaw": {"extensions": ["./index.js"]}}`, id)
	files[dir+"/index.js"] = "export default { register() {} }\n"
	return files.skill(dir, "skills", skill)
}

func (files tree) skill(plugin, folder, name string) tree {
	files[plugin+"/"+folder+"/"+name+"/SKILL.md"] = fmt.Sprintf("---\nname: %s\ndescription: from %s\n---\n", name, plugin)
	return files
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func input(t testing.TB, home, pkg, config string) PluginInput {
	t.Helper()
	root, err := json5.Parse([]byte(cmp.Or(config, "{}")))
	must(t, err)
	return PluginInput{
		Package:   pkg,
		State:     filepath.Join(home, ".openclaw"),
		Workspace: filepath.Join(home, ".openclaw", "workspace"),
		Lookup: func(path string) (any, bool) {
			value, ok := object(root.Value())[path]
			return value, ok
		},
		ExpandPath: func(path string) string { return filepath.Join(home, strings.TrimPrefix(path, "~")) },
	}
}

// winners maps each skill in dirs to the folder of the plugin that supplies it, relative to home.
func winners(home string, dirs []string) map[string]string {
	won := map[string]string{}
	for _, dir := range dirs {
		plugin, _ := filepath.Rel(home, filepath.Dir(dir))
		for _, skill := range children(dir) {
			won[filepath.Base(skill)] = filepath.ToSlash(plugin)
		}
	}
	return won
}

func everyPlace() tree {
	const state, project = ".openclaw/", ".openclaw/npm/projects/packed"
	return tree{project + "/package.json": `{"dependencies": {"@acme/packed": "1.0.0"}}`}.
		plugin(project+"/node_modules/@acme/packed", "packed", "packed", "").
		plugin(project+"/node_modules/indirect", "indirect", "indirect", "").
		plugin(state+"extensions/global", "global", "global", "").
		plugin(state+"extensions/old.bak", "old", "old", "").
		plugin(state+"extensions/recall", "recall", "recall", `, "kind": "memory"`).
		plugin(state+"workspace/.openclaw/extensions/local", "local", "local", "").
		plugin("one", "one", "one", "").
		plugin("many/two", "two", "two", "").
		plugin("file", "file", "file", "")
}

// Each case is also put to the real OpenClaw. Skills of its own plugins are left out of want.
var pluginCases = []struct {
	name, config string
	files        tree
	want         map[string]string
}{
	{
		name:  "defaults",
		files: everyPlace(),
		want:  map[string]string{"global": ".openclaw/extensions/global", "packed": ".openclaw/npm/projects/packed/node_modules/@acme/packed"},
	},
	{
		name: "paths, entries, deny and the memory slot",
		config: `{plugins: {load: {paths: ["~/one", "~/many", "~/file/index.js"]}, deny: ["packed", "canvas"], slots: {memory: "recall"},
			entries: {local: {enabled: true}, global: {enabled: false}, "memory-wiki": {enabled: true}}}}`,
		files: everyPlace(),
		want: map[string]string{
			"one": "one", "two": "many/two", "file": "file",
			"recall": ".openclaw/extensions/recall", "local": ".openclaw/workspace/.openclaw/extensions/local",
		},
	},
	{
		name:   "allow",
		config: `{plugins: {allow: ["local", "browser", "crabbox"], entries: {global: {enabled: true}}}}`,
		files:  everyPlace(),
		want:   map[string]string{"local": ".openclaw/workspace/.openclaw/extensions/local"},
	},
	{
		name:   "all off",
		config: `{plugins: {enabled: false, load: {paths: ["~/one"]}}}`,
		files:  everyPlace(),
	},
	{
		name:   "plugins made for other agents",
		config: `{plugins: {load: {paths: ["~/all"]}, deny: ["not-this-one"]}}`,
		files: tree{
			".openclaw/extensions/claude/.claude-plugin/plugin.json": `{"name": "claude-pack", "skills": "./more"}`,
			"all/codex/.codex-plugin/plugin.json":                    `{"name": "codex-pack", "skills": ["more"]}`,
			"all/denied/.cursor-plugin/plugin.json":                  `{"name": "Not This One"}`,
		}.
			skill(".openclaw/extensions/claude", "skills", "usual").skill(".openclaw/extensions/claude", "more", "added").
			skill("all/codex", "skills", "replaced").skill("all/codex", "more", "listed").
			skill("all/denied", "skills", "denied").skill("all/bare", "skills", "bare"),
		want: map[string]string{
			"usual": ".openclaw/extensions/claude", "added": ".openclaw/extensions/claude",
			"listed": "all/codex", "bare": "all/bare",
		},
	},
	{
		name:   "clashes",
		config: `{plugins: {load: {paths: ["~/z", "~/twin", "~/m"]}, entries: {w: {enabled: true}}}}`,
		files: tree{".openclaw/npm/projects/n/package.json": `{"dependencies": {"n": "1.0.0"}}`}.
			plugin(".openclaw/npm/projects/n/node_modules/n", "n", "installed", "").
			plugin(".openclaw/extensions/b", "b", "installed", "").
			plugin(".openclaw/workspace/.openclaw/extensions/w", "w", "canvas", "").
			plugin("z", "z", "shared", "").
			plugin("m", "m", "shared", "").
			plugin(".openclaw/extensions/a", "a", "shared", "").
			plugin("twin", "twin", "configured", "").
			plugin(".openclaw/extensions/twin", "twin", "hidden", "").
			plugin(".openclaw/extensions/impostor", "openai", "impostor", ""),
		want: map[string]string{
			"shared": "z", "configured": "twin",
			"installed": ".openclaw/npm/projects/n/node_modules/n", "canvas": ".openclaw/workspace/.openclaw/extensions/w",
		},
	},
}

func TestPluginSkillDirs(t *testing.T) {
	pkg := tree{"dist/extensions/openai/openclaw.plugin.json": `{"id": "openai"}`}.write(t)
	for _, c := range pluginCases {
		t.Run(c.name, func(t *testing.T) {
			home := c.files.write(t)
			dirs, problems := PluginSkillDirs(input(t, home, pkg, c.config))
			if got := winners(home, dirs); fmt.Sprint(got) != fmt.Sprint(c.want) || len(problems) > 0 {
				t.Errorf("got %v and problems %v\nwant %v", got, problems, c.want)
			}
		})
	}
}

func TestPluginSkillDirsAgreeWithOpenClaw(t *testing.T) {
	pkg := filepath.Join(peertest.Dir(t), "node_modules", "openclaw")
	for _, c := range pluginCases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			home := c.files.write(t)
			must(t, os.WriteFile(filepath.Join(home, ".openclaw", "openclaw.json"), []byte(cmp.Or(c.config, "{}")), 0o600))
			dirs, _ := PluginSkillDirs(input(t, home, pkg, c.config))
			got := winners(home, dirs)

			var theirs struct {
				Skills []struct{ Name, Description, Source string }
			}
			must(t, json.Unmarshal(peertest.Output(t, peertest.Command(t, home, "openclaw", "skills", "list", "--json")), &theirs))
			for _, skill := range theirs.Skills {
				if skill.Source != "openclaw-extra" {
					continue
				}
				plugin, ok := got[skill.Name]
				if !ok || !strings.HasPrefix(plugin, "..") && skill.Description != "from "+plugin { // ".." leads to the package
					t.Errorf("OpenClaw has %s (%s), we have it from %q", skill.Name, skill.Description, plugin)
				}
				delete(got, skill.Name)
			}
			if len(got) > 0 {
				t.Errorf("OpenClaw lacks %v", got)
			}
		})
	}
}

func TestBundledPlugins(t *testing.T) {
	for _, dir := range []string{"dist/extensions/", "extensions/"} {
		pkg := tree{}.
			plugin(dir+"on", "on", "on", `, "enabledByDefault": true`).
			plugin(dir+"off", "off", "off", "").
			plugin(dir+"chat", "chat", "chat", `, "channels": ["room"]`).
			plugin(dir+"muted", "muted", "muted", `, "channels": ["hall"], "enabledByDefault": true`).write(t)
		got, _ := PluginSkillDirs(input(t, t.TempDir(), pkg, `{channels: {room: {enabled: true}, hall: {enabled: false}}}`))
		if want := []string{filepath.Join(pkg, dir, "on", "skills"), filepath.Join(pkg, dir, "chat", "skills")}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLatestInstallWins(t *testing.T) {
	const projects = ".openclaw/npm/projects/"
	files := tree{projects + "c/.openclaw-retained-npm-installs/p.json": `{"pluginId": "p"}`}.
		plugin(".openclaw/git/git-0123/repo", "cloned", "cloned", "")
	for _, name := range []string{"a", "b", "c"} {
		files[projects+name+"/package.json"] = `{"dependencies": {"p": "1.0.0"}}`
		files.plugin(projects+name+"/node_modules/p", "p", "p", "")
	}
	home := files.write(t)
	for i, name := range []string{"a", "b", "c"} {
		must(t, os.Chtimes(filepath.Join(home, projects, name), time.Time{}, time.Unix(int64(1e9+i), 0)))
	}
	dirs, _ := PluginSkillDirs(input(t, home, "", ""))
	if got := winners(home, dirs); got["p"] != projects+"b/node_modules/p" || got["cloned"] == "" {
		t.Errorf("got %v, want the cloned plugin, and p from b, the newest project that is not retired", got)
	}
}

func TestProblems(t *testing.T) {
	const dir = ".openclaw/extensions/p"
	listing := func(folder string) string { return `{id: "p", configSchema: {}, skills: ["` + folder + `"]}` }
	for _, c := range []struct {
		name, manifest, config, remove, want string
		loads                                bool
	}{
		{name: "byte order mark", manifest: "\uFEFF" + listing("skills"), loads: true},
		{name: "syntax", manifest: "{\n  id: }", want: "line 2"},
		{name: "not an object", manifest: "[]", want: `no "id"`},
		{name: "too large", manifest: listing("skills") + strings.Repeat(" ", maxManifestBytes), want: "larger than 256 KiB"},
		{name: "skills not a list", manifest: `{id: "p", configSchema: {}, skills: "skills"}`, want: "not a list"},
		{name: "missing folder", manifest: listing("gone"), want: "missing"},
		{name: "parent folder", manifest: listing("../"), want: "outside the plugin"},
		{name: "link out", manifest: listing("link"), want: "outside the plugin"},
		{name: "no schema", manifest: `{id: "p", skills: ["skills"]}`, want: "no configSchema", loads: true},
		{name: "no entry", manifest: listing("skills"), remove: "index.js", want: "no entry point", loads: true},
		{name: "missing path", manifest: listing("skills"), config: `{plugins: {load: {paths: ["~/gone"]}}}`, want: "plugins.load.paths", loads: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := tree{dir + "/openclaw.plugin.json": c.manifest, dir + "/index.js": "", dir + "/skills/s/SKILL.md": "", dir + ".tgz": ""}
			delete(files, dir+"/"+c.remove)
			home := files.write(t)
			if err := os.Symlink(home, filepath.Join(home, dir, "link")); err != nil {
				t.Skip(err)
			}
			dirs, problems := PluginSkillDirs(input(t, home, "", c.config))
			if len(dirs) > 0 != c.loads {
				t.Errorf("dirs = %q, want loading to be %v", dirs, c.loads)
			}
			if len(problems) != min(len(c.want), 1) || !strings.Contains(fmt.Sprint(problems), c.want) {
				t.Errorf("problems = %v, want %q", problems, c.want)
			}
		})
	}
}

func BenchmarkPluginSkillDirs(b *testing.B) {
	in := input(b, b.TempDir(), filepath.Join(peertest.Dir(b), "node_modules", "openclaw"), "")
	for b.Loop() {
		PluginSkillDirs(in)
	}
}
