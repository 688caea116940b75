package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
)

// readSuite times `skills list` beside OpenClaw and beside the least that reading the files can
// cost, and then the other commands that read.
func readSuite(ctx context.Context, b *bench) error {
	for _, size := range b.sizes {
		h, err := b.filledHome(size)
		if err != nil {
			return err
		}
		rows, err := b.timeReading(ctx, h)
		if err != nil {
			return err
		}
		printTable(fmt.Sprintf("Reading %d skills, median of %d runs", size, b.runs), rows)
		if err := os.RemoveAll(string(h)); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) timeReading(ctx context.Context, h home) ([][]string, error) {
	var commands [][]string
	rows := [][]string{{"Command", "Skills listed", "Wall, ms", "CPU, ms", "Peak RSS, MiB", "Wall ÷ knack's list"}}
	add := func(label, listed string, argv ...string) {
		commands = append(commands, argv)
		rows = append(rows, []string{label, listed})
	}

	ours, err := b.list(ctx, h, b.knack)
	if err != nil {
		return nil, err
	}
	add("`knack skills list --json`", strconv.Itoa(len(ours.Skills)), listArgv(b.knack)...)
	if b.peers != "" {
		theirs, err := b.list(ctx, h, "openclaw")
		if err != nil {
			return nil, err
		}
		add("`openclaw skills list --json`", strconv.Itoa(len(theirs.Skills)), listArgv("openclaw")...)
	}
	add("`find` + `head`", "", "find", h.skillsDir(), "-name", "SKILL.md", "-exec", "head", "-n", "20", "{}", "+")

	ready := slices.IndexFunc(ours.Skills, func(s listedSkill) bool { return s.Eligible })
	if ready < 0 {
		return nil, errors.New("no skill is eligible: use a larger size")
	}
	name := ours.Skills[ready].Name
	for _, args := range [][]string{
		{"check", "--json"}, {"info", name, "--json"}, {"why", name}, {"prompt"}, {"find", "summarize a pdf file", "--json"},
	} {
		add("`knack skills "+args[0]+"`", "", append([]string{b.knack, "skills"}, args...)...)
	}

	costs, err := b.measure(ctx, h, commands)
	for i, c := range costs {
		rows[i+1] = append(rows[i+1], c.cells(costs[0])...)
	}
	return rows, err
}
