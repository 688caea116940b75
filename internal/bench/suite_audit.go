package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
)

// auditSuite times `skills audit` on a home of 2,000, beside skillshare, and on the archive.
func auditSuite(ctx context.Context, b *bench) error {
	h, err := b.filledHome(2000)
	if err != nil {
		return err
	}
	rows := [][]string{{"Command", "Wall, ms", "CPU, ms", "Peak RSS, MiB", "Wall ÷ knack's"}, {"`knack skills audit`, 2,000 skills"}}
	commands := [][]string{{b.knack, "skills", "audit", "--json", h.skillsDir()}}
	if b.skillshare != "" {
		if b.peers == "" {
			return errors.New("-skillshare needs -peers, which keeps it off the network")
		}
		// It exits 1 when it finds something.
		rows = append(rows, []string{"`skillshare audit`, 2,000 skills"})
		commands = append(commands, []string{"sh", "-c", `"$0" audit "$1" --format json --yes | grep -c '"summary"'`, b.skillshare, h.skillsDir()})
	}
	if b.archive != "" {
		archive, err := filepath.Abs(b.archive)
		if err != nil {
			return err
		}
		argv := []string{b.knack, "skills", "audit", "--json", archive}
		if err := b.printStatuses(ctx, h, argv); err != nil {
			return err
		}
		rows, commands = append(rows, []string{"`knack skills audit`, the archive"}), append(commands, argv)
	}
	costs, err := b.measure(ctx, h, commands)
	if err != nil {
		return err
	}
	for i, c := range costs {
		rows[i+1] = append(rows[i+1], c.cells(costs[0])...)
	}
	printTable(fmt.Sprintf("Auditing, median of %d runs", b.runs), rows)
	return nil
}

func (b *bench) printStatuses(ctx context.Context, h home, argv []string) error {
	out, err := output(b.command(ctx, h, argv...))
	if err != nil {
		return err
	}
	var doc struct{ Skills []struct{ Status string } }
	if err := json.Unmarshal(out, &doc); err != nil {
		return err
	}
	counts := map[string]int{}
	for _, s := range doc.Skills {
		counts[s.Status]++
	}
	rows := [][]string{{"Status", "Skills", "Share"}}
	for _, status := range []string{"pass", "review", "error", "warn", "malicious"} {
		n := counts[status]
		rows = append(rows, []string{status, strconv.Itoa(n), fmt.Sprintf("%.1f%%", 100*float64(n)/float64(len(doc.Skills)))})
	}
	printTable("Statuses in the archive", rows)
	return nil
}
