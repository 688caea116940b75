// Command knack loads, explains, audits, installs and serves agent skills.
package main

import (
	"os"

	"github.com/knack-skills/knack/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
