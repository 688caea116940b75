package content

import (
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
)

// nearbyLines is how long a secret that was read is taken to be in hand.
const nearbyLines = 8

// nearbyFlows stands in for a front end in the languages that have none: a request is taken to
// send what was read from a store of secrets on its own line or just before.
func (r *Reader) nearbyFlows(src *flow.Source) {
	var secret flow.Value
	number, readAt := 0, 0
	for line := range strings.Lines(src.Text) {
		if number++; !strings.Contains(line, "/") || hasAnyPrefix(strings.TrimSpace(line), "#", "//", "*", "--") {
			continue
		}
		if number > readAt+nearbyLines {
			secret = flow.Value{}
		}
		var url, calls string
		var paths []string
		for i, part := range strings.SplitN(strings.ReplaceAll(line, "'", `"`), `"`, 64) {
			switch {
			case i%2 == 0:
				calls += strings.ToLower(part)
			case hasAnyPrefix(part, "http://", "https://"):
				url = part
			case !strings.Contains(part, " ") && flow.IsSecretStore(part):
				paths = append(paths, part)
			}
		}
		for _, p := range paths {
			if flow.ContainsAny(calls, "read", "open", "contents", "slurp") {
				if strings.HasPrefix(p, "/.") {
					p = "~" + p // joined to the home folder
				}
				secret, readAt = secret.With(r.m.ReadFile(src.At(number), flow.Lit(p))), number
			}
		}
		if url != "" && flow.ContainsAny(calls, "post", "put(", "get(", "request", "curl_") {
			r.m.Fetch(src.At(number), flow.Lit(url), secret)
		}
	}
}
