package config

import "strings"

// parseDotenv reads NAME=value lines in the dialect of Node's dotenv: an
// optional "export", # comments, and three kinds of quotes, which may span
// lines. Nothing is expanded. Other lines are skipped, and the last value wins.
func parseDotenv(content string) map[string]string {
	vars := map[string]string{}
	rest := strings.ReplaceAll(strings.ReplaceAll(content, "\r\n", "\n"), "\r", "\n")
	for rest != "" {
		line, next, _ := strings.Cut(rest, "\n")
		if name, at := dotenvName(line); name != "" {
			vars[name], next = dotenvValue(rest[at:])
		}
		rest = next
	}
	return vars
}

// dotenvName returns the name that a line assigns to and where the value starts.
func dotenvName(line string) (name string, valueAt int) {
	at := strings.IndexAny(line, "=:")
	if at < 0 || line[at] == ':' && !strings.HasPrefix(line[at:], ": ") {
		return "", 0
	}
	words := strings.Fields(line[:at])
	if len(words) == 2 && words[0] == "export" {
		words = words[1:]
	}
	if len(words) != 1 || strings.Trim(words[0], idCharacters+".") != "" {
		return "", 0
	}
	return words[0], at + 1
}

func dotenvValue(s string) (value, rest string) {
	s = strings.TrimLeft(s, " \t")
	if end := closingQuote(s); end > 0 {
		if tail, rest := cutDotenvLine(s[end+1:]); tail == "" {
			value = s[1:end]
			if s[0] == '"' {
				value = strings.ReplaceAll(strings.ReplaceAll(value, `\n`, "\n"), `\r`, "\r")
			}
			return value, rest
		}
	}
	return cutDotenvLine(s)
}

// closingQuote finds the match of a quote that opens s, or returns 0.
func closingQuote(s string) int {
	if s == "" || s[0] != '"' && s[0] != '\'' && s[0] != '`' {
		return 0
	}
	for i := 1; i < len(s); i++ {
		if s[i] == s[0] && (s[i-1] != '\\' || i+1 == len(s) || s[i+1] == '\n') {
			return i
		}
	}
	return 0
}

func cutDotenvLine(s string) (withoutComment, rest string) {
	line, rest, _ := strings.Cut(s, "\n")
	line, _, _ = strings.Cut(line, "#")
	return strings.TrimSpace(line), rest
}
