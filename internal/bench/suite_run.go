package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
)

// runSuite times `true` as a skill's command, confined and not, in a home of 50 skills.
func runSuite(ctx context.Context, b *bench) error {
	h, err := b.filledHome(50)
	if err != nil {
		return err
	}
	for _, name := range []string{"own", "installed"} {
		err = errors.Join(err, writeFile(filepath.Join(h.skillsDir(), name, "SKILL.md"), []byte("---\nname: "+name+"\ndescription: Does nothing.\n---\n")))
	}
	if err := errors.Join(err, writeFile(filepath.Join(h.skillsDir(), "installed", ".clawhub", "origin.json"), []byte("{}"))); err != nil {
		return err
	}
	out, err := output(b.command(ctx, h, b.knack, "skills", "info", "installed", "--json"))
	if err != nil {
		return err
	}
	var info struct {
		Confinement struct{ Tier, Problem string }
	}
	if err := json.Unmarshal(out, &info); err != nil || info.Confinement.Tier == "" {
		return errors.Join(fmt.Errorf("the skill would not be confined: %s", info.Confinement.Problem), err)
	}

	costs, err := b.measure(ctx, h, [][]string{
		{"true"},
		{b.knack, "skills", "exec", "own", "--", "true"},
		{b.knack, "skills", "exec", "installed", "--", "true"},
	})
	if err != nil {
		return err
	}
	rows := [][]string{{"Command", "Wall, ms", "CPU, ms", "Over a bare `true`, ms"}}
	for i, label := range []string{"`true`", "`skills exec`, unconfined", "`skills exec`, " + info.Confinement.Tier} {
		c := costs[i]
		rows = append(rows, append(append([]string{label}, c.cells(c)[:2]...), fmt.Sprintf("%.1f", (c.Wall-costs[0].Wall).Seconds()*1000)))
	}
	printTable(fmt.Sprintf("Running a skill's command, median of %d runs", b.runs), rows)
	return nil
}
