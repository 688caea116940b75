package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/knack-skills/knack/internal/json5"
)

// keyPath leads to a value. A list's index is a key in decimal.
type keyPath []string

// Path joins keys into a path, quoting those that need it.
func Path(keys ...string) string { return keyPath(keys).String() }

func (p keyPath) String() string {
	var b strings.Builder
	for i, key := range p {
		switch _, isIndex := index(key); {
		case isIndex:
			b.WriteString("[" + key + "]")
		case key == "" || strings.ContainsAny(key, `.[]\ `) || !strconv.CanBackquote(key) || key != strings.TrimSpace(key):
			b.WriteString("[" + json5.Quote(key, '"') + "]")
		case i > 0:
			b.WriteString("." + key)
		default:
			b.WriteString(key)
		}
	}
	return b.String()
}

// with returns a longer path and leaves p alone.
func (p keyPath) with(key string) keyPath { return append(slices.Clip(p), key) }

func index(key string) (int, bool) {
	if key == "" || key[0] < '0' || key[0] > '9' {
		return 0, false
	}
	i, err := strconv.Atoi(key)
	return i, err == nil
}

// parsePath reads a.b, a[0], a[b.c], a["b.c"] and a.b\.c. The empty path is the whole config.
func parsePath(path string) (keyPath, error) {
	var keys keyPath
	for rest := strings.TrimSpace(path); rest != ""; {
		var key string
		var ok bool
		switch {
		case rest[0] == '[':
			key, rest, ok = cutBracketKey(rest[1:])
		case len(keys) == 0:
			key, rest, ok = cutBareKey(rest)
		case rest[0] == '.':
			key, rest, ok = cutBareKey(rest[1:])
		}
		if !ok || len(keys) == json5.MaxDepth {
			return nil, fmt.Errorf(`%.80q is not a config path; write it like skills.load.extraDirs[0] or skills.entries["my.skill"]`, path)
		}
		keys = append(keys, key)
	}
	return keys, nil
}

func cutBareKey(s string) (key, rest string, ok bool) {
	var b strings.Builder
	for ; s != "" && s[0] != '.' && s[0] != '['; s = s[1:] {
		if s[0] == '\\' && len(s) > 1 {
			s = s[1:]
		}
		b.WriteByte(s[0])
	}
	key = strings.TrimSpace(b.String())
	return key, s, key != ""
}

func cutBracketKey(s string) (key, rest string, ok bool) {
	if s == "" || s[0] != '"' && s[0] != '\'' {
		key, rest, ok = strings.Cut(s, "]")
		key = strings.TrimSpace(key)
		return key, rest, ok && key != ""
	}
	end := 1
	for ; end < len(s) && s[end] != s[0]; end++ {
		if s[end] == '\\' {
			end++
		}
	}
	end = min(end+1, len(s))
	quoted, err := json5.Parse([]byte(s[:end]))
	if err != nil {
		return "", "", false
	}
	rest, ok = strings.CutPrefix(s[end:], "]")
	return quoted.Text, rest, ok
}

// overlaps reports whether one path leads through the other.
func (p keyPath) overlaps(other keyPath) bool {
	shared := min(len(p), len(other))
	return slices.Equal(p[:shared], other[:shared])
}
