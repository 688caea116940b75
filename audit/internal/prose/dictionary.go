package prose

import (
	"strings"
	"sync"
)

// A dictionary maps the hash of a word or phrase to its concepts.
type dictionary [1 << 14]entry

type entry struct {
	hash    uint64
	concept concept
	prefix  bool // a longer phrase starts this way
}

// slot returns the entry for hash, or the empty one where it would go.
func (d *dictionary) slot(hash uint64) *entry {
	for i := (hash * 0x9E3779B97F4A7C15) >> 50; ; i++ {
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
			d.add(0, strings.Fields(wording), v.concept)
		}
	}
	return d
})

// add enters every phrase that continues the one hashed so far with parts.
func (d *dictionary) add(phrase uint64, parts []string, c concept) {
	if len(parts) == 0 {
		d.slot(phrase).concept |= c
		return
	}
	for choice := range strings.SplitSeq(parts[0], "|") {
		if singular, ok := strings.CutSuffix(choice, "+"); ok {
			d.add(d.extend(phrase, singular), parts[1:], c)
			choice = singular + "s"
		}
		d.add(d.extend(phrase, choice), parts[1:], c)
	}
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
