package cli

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/knack-skills/knack/catalog"
)

func (a *app) skillsPrompt() *cobra.Command {
	return &cobra.Command{
		Use:   "prompt",
		Short: "Print the catalog that the model sees, and what each skill costs",
		Long: `Print the catalog that the model sees, and what each skill costs.

The catalog goes to stdout and the costs to stderr, so the output can be put
into a system prompt as it is.`,
		Example: `  knack skills prompt
  knack skills prompt > catalog.txt`,
		Args: wantArgs(0, 0),
		RunE: func(*cobra.Command, []string) error { return a.runPrompt() },
	}
}

func (a *app) runPrompt() error {
	snap, err := a.snapshot()
	if err != nil {
		return err
	}
	prompt := snap.Prompt()
	if a.json {
		return a.printJSON(prompt)
	}
	if prompt.Text != "" {
		a.stdout.printf("%s\n", prompt.Text)
	}
	if err := a.stdout.Flush(); err != nil {
		return err
	}

	rows, cut := newTable("SKILL", "CHARS", "TOKENS", "LISTED"), 0
	for _, s := range prompt.Skills {
		if s.Fit == catalog.FitCut {
			cut++
			continue
		}
		rows.add(cell{s.Name, plain}, cell{strconv.Itoa(s.Chars), plain}, cell{strconv.Itoa(s.Tokens), plain}, cell{string(s.Fit), dim})
	}
	if cut < len(prompt.Skills) {
		rows.print(a.stderr, "")
	}
	a.stderr.printf("About %d tokens in all: %d of %d characters.\n", prompt.Tokens, prompt.Chars, prompt.Budget)
	if cut > 0 {
		a.stderr.printf("%d more did not fit; `knack skills check` names them.\n", cut)
	}
	return nil
}
