//go:build unix

package approval

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
)

// A line that resolves to one part must give real shells the same arguments.
func TestShellsAgree(t *testing.T) {
	f := newFixture(t, "{}")
	f.write("bin/show", "#!/bin/sh\nprintf '<%s>' \"$@\"\n")
	pieces := []string{"a", "a", " ", " ", "'", `"`, `\`, `\\`, "$", "#", "~", "=", ":", "*", "{", "}", ",", "[", "]", "!", "\n", "\t", "é", " \\\n", `"a b"`, `'$a'`, `"\$\a"`}
	random, compared := rand.New(rand.NewPCG(1, 2)), 0
	for compared < 200 {
		line := "show first "
		for range 1 + random.IntN(7) {
			line += pieces[random.IntN(len(pieces))]
		}
		c, err := inspect("main", f.request(line))
		must(t, err)
		if c.unresolved != "" || len(c.parts) != 1 {
			continue
		}
		compared++
		want := "<" + strings.Join(c.parts[0].Argv[1:], "><") + ">"
		for _, shell := range []string{"sh", "bash"} {
			cmd := exec.Command(shell, "-c", line)
			cmd.Dir, cmd.Env = c.Dir, []string{"PATH=" + c.Path}
			if got, _ := cmd.CombinedOutput(); cmd.Err == nil && string(got) != want {
				t.Errorf("%s reads %q as %q, not %q", shell, line, got, want)
			}
		}
	}
}

func FuzzInspect(f *testing.F) {
	for _, seed := range []string{"cd sub && git log | cat >f", "A=1 echo \"$a\" `b`", "cat <<E\n$a\nE"} {
		f.Add(seed)
	}
	home := newFixture(f, "{}")
	f.Fuzz(func(t *testing.T, line string) {
		c, err := inspect("main", home.request(line))
		if err != nil {
			return
		}
		if c.allowedBy(nil) || strings.ContainsAny(c.pending().Command, "\x1b\r\n") {
			t.Errorf("%q was allowed without a rule, or shown raw", line)
		}
	})
}
