package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// corpusTally counts files of the corpus.
type corpusTally struct {
	loaded, refused           int // by knack; a refused file has an error among the diagnostics
	theirsBefore, theirsAfter int // loaded by OpenClaw, before and after validate --fix
	agreeBefore, agreeAfter   int
	disputed                  []string // after validate --fix
}

// corpusSuite counts the real skills that load, and those on which OpenClaw agrees with knack.
func corpusSuite(ctx context.Context, b *bench) error {
	var t corpusTally
	for _, batch := range withoutNamesakes(b.corpus) {
		if err := t.add(ctx, b, batch); err != nil {
			return err
		}
	}
	rows := [][]string{{"Files", "Count", "Share"}}
	row := func(label string, n int) {
		rows = append(rows, []string{label, strconv.Itoa(n), fmt.Sprintf("%.2f%%", 100*float64(n)/float64(len(b.corpus)))})
	}
	row("knack loads", t.loaded)
	row("knack does not load", len(b.corpus)-t.loaded)
	row("knack reports an error in", t.refused)
	if b.peers != "" {
		row("OpenClaw loads", t.theirsBefore)
		row("OpenClaw loads after `validate --fix`", t.theirsAfter)
		row("Same name and eligibility in both", t.agreeBefore)
		row("Same after `validate --fix`", t.agreeAfter)
	}
	printTable(fmt.Sprintf("Loading %d real skill files", len(b.corpus)), rows)
	if len(t.disputed) > 0 {
		fmt.Printf("\nMissing from OpenClaw's list, or of other eligibility, after the fix: %q\n", t.disputed)
	}
	return nil
}

// add counts a batch of files, unchanged, in a home of their own.
func (t *corpusTally) add(ctx context.Context, b *bench, batch []corpusFile) error {
	h, err := b.emptyHome()
	if err != nil {
		return err
	}
	dirs := make([]string, len(batch))
	for i, file := range batch {
		dirs[i] = filepath.Join(h.skillsDir(), file.folder)
		if err := writeFile(filepath.Join(dirs[i], file.base), file.text); err != nil {
			return err
		}
	}
	ours, err := b.list(ctx, h, b.knack)
	if err != nil {
		return err
	}
	t.loaded += len(ours.Skills)
	refused := map[string]bool{}
	for _, d := range ours.Diagnostics {
		if d.Severity == "error" {
			refused[d.Path] = true
		}
	}
	t.refused += len(refused)
	if b.peers == "" {
		return nil
	}

	theirs, err := b.list(ctx, h, "openclaw")
	if err != nil {
		return err
	}
	t.theirsBefore += len(theirs.Skills)
	t.agreeBefore += len(ours.Skills) - len(disputed(ours, theirs))

	for _, dir := range dirs {
		// Exit status 1 says that faults remain, which the comparison will show if they matter.
		_, err := output(b.command(ctx, h, b.knack, "skills", "validate", "--fix", dir))
		if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
			return err
		}
	}
	if ours, err = b.list(ctx, h, b.knack); err != nil {
		return err
	}
	if theirs, err = b.list(ctx, h, "openclaw"); err != nil {
		return err
	}
	names := disputed(ours, theirs)
	t.theirsAfter += len(theirs.Skills)
	t.agreeAfter += len(ours.Skills) - len(names)
	t.disputed = append(t.disputed, names...)
	return nil
}

// disputed names the skills of ours that theirs lacks or judges otherwise.
func disputed(ours, theirs listing) (names []string) {
	for _, skill := range ours.Skills {
		if !slices.Contains(theirs.Skills, skill) {
			names = append(names, skill.Name)
		}
	}
	return names
}

// withoutNamesakes splits files into batches in which no two share a folder or a name, so that
// none hides another. A name that this misreads can only lower the figures.
func withoutNamesakes(files []corpusFile) (batches [][]corpusFile) {
	next := map[string]int{} // the first batch that is free of a name
	for _, file := range files {
		folder := strings.ToLower(file.folder)
		name := folder
		if m := nameLine().FindSubmatch(file.text); m != nil {
			name = strings.ToLower(strings.Trim(string(m[1]), " \t\"'"))
		}
		i := max(next[folder], next[name])
		next[folder], next[name] = i+1, i+1
		if i == len(batches) {
			batches = append(batches, nil)
		}
		batches[i] = append(batches[i], file)
	}
	return batches
}
