package prose

import (
	"strings"
	"sync"
)

// A dictionary maps the hash of a word or phrase to its concepts.
type dictionary [1 << 15]entry

type entry struct {
	hash    uint64
	concept concept
	theme   theme
	prefix  bool // a longer phrase starts this way
}

// slot returns the entry for hash, or the empty one where it would go.
func (d *dictionary) slot(hash uint64) *entry {
	for i := (hash * 0x9E3779B97F4A7C15) >> 49; ; i++ {
		if e := &d[i%uint64(len(d))]; e.hash == hash || e.hash == 0 {
			return e
		}
	}
}

const hashSeed = 14695981039346656037

func addLetter(hash uint64, r rune) uint64 { return (hash ^ uint64(r)) * 1099511628211 }

func addWord(phrase, word uint64) uint64 { return (phrase<<7|phrase>>57)*31 + word }

var lexicon = sync.OnceValue(func() *dictionary {
	d := new(dictionary)
	for _, v := range vocabulary {
		for wording := range strings.SplitSeq(v.wordings, ",") {
			d.add(0, strings.Fields(wording), entry{concept: v.concept, theme: themeOf(v.concept)})
		}
	}
	for _, t := range themes {
		for wording := range strings.SplitSeq(t.wordings, ",") {
			d.add(0, strings.Fields(wording), entry{theme: t.theme})
		}
	}
	return d
})

// add enters every phrase that continues the one hashed so far with parts.
func (d *dictionary) add(phrase uint64, parts []string, meaning entry) {
	if len(parts) == 0 {
		e := d.slot(phrase)
		e.concept |= meaning.concept
		e.theme |= meaning.theme
		return
	}
	for choice := range strings.SplitSeq(parts[0], "|") {
		for _, word := range inflections(choice) {
			d.add(d.extend(phrase, word), parts[1:], meaning)
		}
	}
}

// inflections spells out a final "+" or "~". Forms that are not English do no harm.
func inflections(word string) []string {
	base := word[:len(word)-1]
	switch word[len(base)] {
	case '+':
		return []string{base, base + "s"}
	case '~':
		stem, doubled := strings.TrimSuffix(base, "e"), base+base[len(base)-1:]
		return []string{base, base + "s", stem + "es", stem + "ed", stem + "ing", doubled + "ed", doubled + "ing"}
	}
	return []string{word}
}

func (d *dictionary) extend(phrase uint64, text string) uint64 {
	for i := 0; i < len(text); {
		word, end := nextWord(text, i)
		i = max(end, i+1)
		if word == hashSeed {
			continue
		}
		if phrase != 0 {
			d.slot(phrase).prefix = true
		}
		phrase = addWord(phrase, word)
		d.slot(phrase).hash = phrase
	}
	return phrase
}
