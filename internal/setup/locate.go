package setup

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Locate returns the folders to add to PATH: those where the steps put a
// program that is still missing. It asks each package manager where it installs.
func (s *Setup) Locate(ctx context.Context, steps []Step) []string {
	missing := slices.Concat(s.Missing()...)
	if len(missing) == 0 {
		return nil
	}
	var found []string
	for _, step := range steps {
		for _, dir := range s.binDirs(ctx, step) {
			before := len(missing)
			missing = slices.DeleteFunc(missing, func(bin string) bool {
				return filepath.IsAbs(dir) && filepath.Base(bin) == bin && s.host.LookPath(filepath.Join(dir, bin)) != ""
			})
			if len(missing) < before {
				found = append(found, dir)
			}
		}
	}
	return found
}

func (s *Setup) binDirs(ctx context.Context, step Step) []string {
	var dirs []string
	if step.Download != nil {
		_ = fs.WalkDir(os.DirFS(step.Download.Dir), ".", func(name string, d fs.DirEntry, err error) error {
			if err == nil && d.IsDir() {
				dirs = append(dirs, filepath.Join(step.Download.Dir, name))
			}
			return nil // a folder that cannot be read offers no program
		})
		return dirs
	}
	tool := step.Kind
	if tool == "node" {
		tool = nodeCommand(s.cfg.Skills.Install.NodeManager)[0]
	}
	query := map[string]string{
		"brew": "--prefix", "uv": "tool dir --bin", "go": "env GOBIN GOPATH",
		"npm": "prefix -g", "pnpm": "bin -g", "yarn": "global bin", "bun": "pm bin -g",
	}[tool]
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	var answer strings.Builder
	if run(ctx, append([]string{step.Argv[0]}, strings.Fields(query)...), &answer, nil) != nil {
		return nil
	}
	for line := range strings.Lines(answer.String()) {
		for _, dir := range filepath.SplitList(strings.TrimSpace(line)) {
			dirs = append(dirs, dir, filepath.Join(dir, "bin"))
		}
	}
	return dirs
}
