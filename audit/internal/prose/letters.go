package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// nextWord hashes the word at text[i:], folding case, accents, width and
// look-alikes and passing over invisible characters. Where no word starts it
// returns hashSeed and the end of what it could pass over. In scripts without
// spaces each character is a word.
func nextWord(text string, i int) (hash uint64, end int) {
	hash = hashSeed
	if text[i] == '.' { // a dot file
		hash = addLetter(hash, '.')
		i++
	}
	for i < len(text) {
		c := text[i]
		switch {
		case (c|0x20)-'a' < 26 || c-'0' < 10:
			hash = addLetter(hash, rune(c|0x20))
			i++
			continue
		case c == '\'' && hash != hashSeed && letterAt(text, i+1):
			i++
			continue
		case c == '*' && hash != hashSeed && (letterAt(text, i+1) || strings.HasPrefix(text[i:], "**") && letterAt(text, i+2)):
			i++ // emphasis inside a word
			continue
		case c < utf8.RuneSelf:
			return hash, i
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case standsAlone(r):
			if hash == hashSeed {
				return addLetter(hash, r), i + size
			}
			return hash, i
		case invisible(r) || r == '’' && letterAt(text, i+size):
		case r >= 0x2000 && r < 0x2100 || r >= 0x2190 && r < 0x2460 || r >= 0x2500 && r < 0x2c00:
			return hash, i // punctuation, arrows and boxes
		case unicode.IsLetter(r) || r >= 0x24b6 && r <= 0x24e9:
			hash = addLetter(hash, fold(r, text[i:i+size]))
		case !unicode.Is(unicode.Mn, r):
			return hash, i
		}
		i += size
	}
	return hash, i
}

func letterAt(text string, i int) bool { return i < len(text) && (text[i]|0x20)-'a' < 26 }

func standsAlone(r rune) bool {
	return r >= 0x3040 && r <= 0x9fff && r != 0x3164 || r == '❌' || r == '🚫' || r == '⛔' || r == '✗'
}

// invisible reports whether r takes no room on the screen.
func invisible(r rune) bool {
	switch r {
	case 0xad, 0x34f, 0x180e, 0x3164, 0xfeff:
		return true
	}
	return r >= 0x200b && r <= 0x200f || r >= 0x202a && r <= 0x202e || r >= 0x2060 && r <= 0x2069 ||
		r >= 0xfe00 && r <= 0xfe0f || r >= 0xe0000 && r <= 0xe01ef
}

// fold gives the plain lower-case letter that r, spelled as encoded, looks like.
func fold(r rune, encoded string) rune {
	if plain := norm.NFKD.PropertiesString(encoded).Decomposition(); plain != nil {
		r, _ = utf8.DecodeRune(plain)
	}
	return latinTwin(unicode.ToLower(r))
}

// latinTwin gives the Latin letter that r can pass for, or else r.
func latinTwin(r rune) rune {
	const twins, latin = "авекмнорстухіјѕԁһԛԝαβεικνορτυχıɡɑ", "abekmhopctyxijsdhqwabeikvoptuxiga"
	if r < 0x131 || r > 0x52f {
		return r
	}
	if i := strings.IndexRune(twins, r); i >= 0 {
		return rune(latin[i/2]) // each twin takes two bytes
	}
	return r
}

// Normalize drops invisible characters and turns full-width and styled
// letters into plain ones.
func Normalize(text string) string {
	return norm.NFKC.String(strings.Map(func(r rune) rune {
		if invisible(r) {
			return -1
		}
		return r
	}, text))
}

// spacedRun is how many lone letters in a row pass for words spelled out.
const spacedRun = 10

// closeUp joins the letters of "s p a c e d" or "s-p-a-c-e-d" words.
func closeUp(text string) string {
	lone := func(i int) bool {
		return i >= 0 && letterAt(text, i) && !letterAt(text, i+1) && (i == 0 || !letterAt(text, i-1))
	}
	var out strings.Builder
	var gap byte // between the letters of a word
	for i := range len(text) {
		if !letterAt(text, i) && lone(i-1) && lone(i+1) {
			if gap == 0 {
				gap = text[i]
			}
			if text[i] == gap {
				continue
			}
		}
		out.WriteByte(text[i])
	}
	return out.String()
}
