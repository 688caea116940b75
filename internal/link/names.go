package link

import (
	"cmp"
	"strconv"
	"strings"
)

const maxNameLength = 80

// fileName turns a skill's name into one visible path element that is valid on every system.
func fileName(name string) string {
	name = strings.Join(strings.FieldsFunc(name, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("._-", r)
	}), "-")
	if name = strings.Trim(name, ".-"); isDevice(name) {
		name = "skill-" + name
	}
	return cmp.Or(strings.TrimRight(name[:min(len(name), maxNameLength)], ".-"), "skill")
}

// isDevice reports whether Windows keeps the name for a device.
func isDevice(name string) bool {
	stem, _, _ := strings.Cut(strings.ToLower(name), ".")
	switch strings.TrimRight(stem, "0123456789") {
	case "con", "prn", "aux", "nul":
		return len(stem) == 3
	case "com", "lpt":
		return len(stem) == 4
	}
	return false
}

// fileNames gives each skill a file name that differs from the others in more
// than letter case. A name that needs no change is served first, so that an odd
// one cannot take its place.
func fileNames(names []string) []string {
	files, taken, next := make([]string, len(names)), map[string]bool{}, map[string]int{}
	for _, plain := range []bool{true, false} {
		for i, name := range names {
			base := fileName(name)
			file, key := base, strings.ToLower(base)
			if files[i] != "" || plain && (base != name || taken[key]) {
				continue
			}
			for taken[strings.ToLower(file)] {
				next[key]++
				suffix := "-" + strconv.Itoa(next[key]+1)
				file = base[:min(len(base), maxNameLength-len(suffix))] + suffix
			}
			files[i], taken[strings.ToLower(file)] = file, true
		}
	}
	return files
}
