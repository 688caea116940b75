package grant

import (
	"strings"

	"github.com/knack-skills/knack/internal/text"
)

// Command returns the shell command that adds g to a skill's grant.
func (g Grant) Command(skill string) string {
	words := []string{"knack skills grant", text.Arg(skill)}
	add := func(flag string, values []string) {
		for _, value := range values {
			words = append(words, flag, text.Arg(value))
		}
	}
	add("--host", g.Hosts)
	add("--env", g.Env)
	add("--read", g.Read)
	add("--write", g.Write)
	if g.Unconfined {
		words = append(words, "--unconfined")
	}
	return strings.Join(words, " ")
}

// Command returns the shell command that accepts the offer.
func (o Offer) Command(skill string) string {
	if o.Program == "" {
		return o.Grant.Command(skill)
	}
	return Grant{}.Command(skill) + " --program " + o.Program
}

// String lists the grant in words, on one line that is safe to print.
func (g Grant) String() string {
	var parts []string
	add := func(verb string, values []string) {
		if len(values) > 0 {
			parts = append(parts, verb+" "+strings.Join(values, ", "))
		}
	}
	add("reach", g.Hosts)
	add("use", g.Env)
	add("read", g.Read)
	add("write", g.Write)
	if g.Unconfined {
		parts = append(parts, "run unconfined")
	}
	return text.Line(strings.Join(parts, "; "))
}
