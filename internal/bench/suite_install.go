package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/knack-skills/knack/internal/hubtest"
)

// installsArg makes this program time the installs. They run in a second
// process, so that the registry and its clients share the peers' network.
const installsArg = "-installs"

const syncedSkills = 100

// installBench is what that process is told.
type installBench struct {
	Knack, Scratch string
	Runs           int
	Peers          bool

	env []string
}

// installSuite times one folder install, and a sync from a loopback registry.
func installSuite(ctx context.Context, b *bench) error {
	self, selfErr := os.Executable()
	h, homeErr := b.emptyHome()
	settings, err := json.Marshal(installBench{Knack: b.knack, Scratch: b.scratch, Runs: b.runs, Peers: b.peers != ""})
	if err := errors.Join(selfErr, homeErr, err); err != nil {
		return err
	}
	out, err := output(b.command(ctx, h, self, installsArg, string(settings)))
	fmt.Printf("%s", out)
	return err
}

// A contender is one command. Every run starts in an empty home, and must leave the skills in dir.
type contender struct {
	label string
	argv  []string
	dir   string
	runs  int
	lock  []byte // knack.lock, for a sync
}

var workspaceSkills = home("").skillsDir()

func timeInstalls(ctx context.Context, settings string) error {
	var b installBench
	if err := json.Unmarshal([]byte(settings), &b); err != nil {
		return err
	}
	registry := hubtest.New()
	server := httptest.NewServer(registry)
	defer server.Close()
	registry.URL = server.URL
	b.env = append(os.Environ(), registry.Env()...)

	if err := b.timeFolder(ctx); err != nil {
		return err
	}
	return b.timeSync(ctx, registry)
}

func smallSkill(name string) map[string]string {
	return map[string]string{
		"SKILL.md":          hubtest.SkillFile(name, "Run `scripts/count.sh FILE`, then answer as reference/form.md shows."),
		"scripts/count.sh":  "#!/bin/sh\nset -eu\nwc -w \"$1\" | awk '{ print $1 }'\n",
		"reference/form.md": "# The answer\n\nGive the number of words in one sentence.\n",
	}
}

func (b *installBench) timeFolder(ctx context.Context) error {
	folder := filepath.Join(b.Scratch, "small")
	for path, text := range smallSkill("small") {
		if err := writeFile(filepath.Join(folder, path), []byte(text)); err != nil {
			return err
		}
	}
	all := []contender{{label: "knack skills install", argv: []string{b.Knack, "skills", "install", folder}, dir: workspaceSkills, runs: b.Runs}}
	if b.Peers {
		all = append(all,
			contender{label: "skills add", argv: []string{"skills", "add", folder, "--agent", "claude-code", "--copy", "--yes"}, dir: ".claude/skills", runs: b.Runs},
			contender{label: "openclaw skills install", argv: []string{"openclaw", "skills", "install", folder}, dir: workspaceSkills, runs: 1})
	}
	return b.compare(ctx, "Installing a folder of three files", 1, all)
}

func (b *installBench) timeSync(ctx context.Context, registry *hubtest.Registry) error {
	var refs []string
	for i := range syncedSkills {
		slug := "skill-" + strconv.Itoa(i)
		refs = append(refs, "@bench/"+slug)
		registry.Add(hubtest.Release{Ref: refs[i], Files: smallSkill(slug)})
	}
	eachRef := func(command string, zero string) []string {
		return slices.Concat([]string{"sh", "-ec", `for ref; do ` + command + ` "$ref"; done`, zero}, refs)
	}
	h, _, err := b.run(ctx, contender{argv: eachRef(`"$0" skills install`, b.Knack)})
	if err != nil {
		return err
	}
	lock, err := os.ReadFile(lockPath(h))
	if err != nil {
		return err
	}
	all := []contender{{label: "knack skills sync", argv: []string{b.Knack, "skills", "sync"}, dir: workspaceSkills, runs: b.Runs, lock: lock}}
	if b.Peers {
		all = append(all, contender{label: "clawhub install", argv: eachRef(`"$0" --workdir . install`, "clawhub"), dir: "skills/@bench", runs: 1})
	}
	return b.compare(ctx, fmt.Sprintf("Installing %d skills from a loopback registry", syncedSkills), syncedSkills, all)
}

func lockPath(h home) string { return filepath.Join(filepath.Dir(h.skillsDir()), "knack.lock") }

func (b *installBench) compare(ctx context.Context, title string, skills int, all []contender) error {
	rows := [][]string{{"Command", "Runs", "Wall, ms", "CPU, ms", "Peak RSS, MiB", "Wall ÷ knack's"}}
	var base cost
	for i, c := range all {
		var samples []cost
		for range c.runs {
			h, sample, err := b.run(ctx, c)
			if err != nil {
				return err
			}
			if found, _ := filepath.Glob(filepath.Join(string(h), c.dir, "*", "SKILL.md")); len(found) != skills {
				return fmt.Errorf("`%s` installed %d skills, not %d", c.label, len(found), skills)
			}
			samples = append(samples, sample)
		}
		if i == 0 {
			base = medianCost(samples)
		}
		rows = append(rows, append([]string{"`" + c.label + "`", strconv.Itoa(c.runs)}, medianCost(samples).cells(base)...))
	}
	printTable(title+", median", rows)
	return nil
}

func (b *installBench) run(ctx context.Context, c contender) (h home, spent cost, err error) {
	self, err := os.Executable()
	if err == nil {
		h, err = (&bench{scratch: b.Scratch}).emptyHome()
	}
	if err == nil && c.lock != nil {
		err = writeFile(lockPath(h), c.lock)
	}
	if err != nil {
		return h, spent, err
	}
	cmd := exec.CommandContext(ctx, self, append([]string{stopwatchArg}, c.argv...)...)
	cmd.Dir, cmd.Env = string(h), append(slices.Clip(b.env), "HOME="+string(h))
	out, err := output(cmd)
	if err == nil {
		err = json.Unmarshal(out, &spent)
	}
	return h, spent, err
}
