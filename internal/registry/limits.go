package registry

import (
	"strings"
	"unicode/utf8"

	"github.com/knack-skills/knack/hub"
)

// The limits of a release and of a page. The sizes are ClawHub's.
const (
	MaxFiles       = 2000
	MaxFileSize    = hub.MaxFileSize
	MaxReleaseSize = hub.MaxReleaseSize
	MaxPageSize    = 200
)

// Limits of texts, in characters, and of lists.
const (
	maxName      = 200 // a display name or a label
	maxWord      = 64  // a version, a tag or a topic
	maxPath      = 1024
	maxSummary   = 1024
	maxReason    = 2000
	maxChangelog = 20_000
	maxTopics    = 50
	maxTags      = 100 // on one skill
)

func checkLength(what, s string, most int) error {
	if n := utf8.RuneCountInString(s); n > most {
		return refuse(ErrInvalid, "the %s has %d characters; shorten it to %d", what, n, most)
	}
	return nil
}

// shorten cuts a text that its author did not write for this place.
func shorten(s string, most int) string {
	if runes := []rune(s); len(runes) > most {
		return strings.TrimSpace(string(runes[:most-1])) + "…"
	}
	return s
}
