package content

import "strings"

// Short names are left out: honest packages are often one letter away from them.
const (
	popularPip = "requests urllib3 pandas setuptools colorama cryptography beautifulsoup4 python-dateutil python-dotenv matplotlib selenium playwright anthropic openai pillow pyyaml django fastapi pydantic tensorflow scikit-learn sqlalchemy aiohttp certifi"
	popularNpm = "express lodash cross-env dotenv commander typescript puppeteer playwright node-fetch nodemailer mongoose webpack react-dom electron discord.js openai moment"
)

// imitated returns the popular package that a requirement misspells, or "".
func imitated(manager, requirement string) string {
	name := strings.ToLower(requirement[:strings.IndexAny(requirement+"=", "=<>~![;@")])
	popular := popularNpm
	if manager == "pip" {
		popular, name = popularPip, strings.ReplaceAll(name, "_", "-")
	}
	for known := range strings.SplitSeq(popular, " ") {
		if oneSlipApart(name, known) {
			return known
		}
	}
	return ""
}

// oneSlipApart reports whether one added, dropped, changed or swapped character turns a into b.
func oneSlipApart(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) == 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}
