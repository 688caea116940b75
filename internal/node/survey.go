package node

import (
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/config"
	"github.com/knack-skills/knack/internal/run"
	"github.com/knack-skills/knack/skill"
)

// ownSkills returns the skills that a node may publish. The gateway has the shipped ones itself.
func ownSkills(snap *catalog.Snapshot) (own []*catalog.Entry, err error) {
	enabled := true
	if err := snap.Config.Decode("nodeHost.skills.enabled", &enabled); err != nil || !enabled {
		return nil, err
	}
	for _, e := range snap.Skills {
		if e.Offered() && !e.Source.Shipped() && e.File != skill.ManifestName {
			own = append(own, e)
		}
	}
	return own, nil
}

// surveySkills returns a report of the skills, with the programs that they name by a path.
func surveySkills(snap *catalog.Snapshot, log *slog.Logger) report {
	host, runner := catalog.LocalHost(snap.Config), run.New(snap)
	r := report{OS: host.OS, Skills: map[string][]byte{}}
	own, err := ownSkills(snap)
	if err != nil {
		log.Warn("no skill is published", "error", err)
	}
	total := 0
	for _, e := range own {
		file, err := e.ReadFile(nil)
		if err != nil {
			log.Warn("a skill is not published", "skill", e.Name, "error", err)
			continue
		}
		if len(r.Skills) == maxSkills || len(file) > maxSkillBytes || total+len(file) > maxSkillTotal {
			log.Warn("a skill is not published, as it is past a node's limits", "skill", e.Name)
			continue
		}
		total += len(file)
		r.Skills[e.Name] = file
		if runner.Status(e).Confined {
			r.Confined = append(r.Confined, e.Name)
		}
		for _, name := range slices.Concat(e.Requires.Bins, e.Requires.AnyBins) {
			if filepath.IsAbs(name) && host.LookPath(name) != "" {
				r.Programs = append(r.Programs, name)
			}
		}
	}
	return r
}

// programsOnPath lists, in order, the names that this machine's own gates would find.
func programsOnPath(cfg *config.Config) []string {
	path, _ := cfg.Getenv("PATH")
	var names []string
	for _, dir := range filepath.SplitList(path) {
		files, _ := os.ReadDir(dir) // a PATH often names folders that are not there
		for _, file := range files {
			names = append(names, file.Name())
			if runtime.GOOS == "windows" {
				names = append(names, strings.TrimSuffix(file.Name(), filepath.Ext(file.Name())))
			}
		}
	}
	slices.Sort(names)
	host := catalog.LocalHost(cfg)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return host.LookPath(name) == "" })
}
