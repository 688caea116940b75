package search

import (
	"iter"
	"unicode/utf8"
)

const (
	// maxDigestTerms bounds what one document adds to an index. Those of its name and description come first.
	maxDigestTerms = 8192
	// nameStartLetters is how little of a name's word finds it.
	nameStartLetters = minPrefix - 1
	// fragmentImpact is what part of a name's word is worth: less than a word of the description.
	fragmentImpact = maxImpact / 3
	// insideMark starts the terms that are the ending of a word, which short queries must not match.
	insideMark = "~"
)

// A Digest is a document as a [Live] index needs it: its terms, and how much it is about each.
// It depends on no other document, so it can be stored. Each entry is a byte of length, the term,
// and a byte of impact. Stored digests keep the tokens and weights of the code that made them.
type Digest []byte

// NewDigest reads one document.
func NewDigest(doc Document, body []byte) Digest {
	// The usual lengths of skills, in words, stand in for the averages of a collection.
	usual := [fieldCount]float64{nameField: 3, descriptionField: 25, bodyField: 600}
	c := newCounter(nil)
	t := c.tally(doc, body)
	norms := lengthNorms(t.length, usual)

	var d Digest
	add := func(term string, impact uint8) {
		if len(term) <= maxWordBytes {
			d = append(append(append(d, byte(len(term))), term...), impact)
		}
	}
	fragments := nameFragments(t.nameWords)
	isFragment := make(map[string]bool, len(fragments))
	for _, f := range fragments {
		isFragment[f] = true
	}
	for _, n := range t.terms[:min(len(t.terms), maxDigestTerms)] {
		term, worth := c.terms[n.term], impact(n, norms)
		if isFragment[term] {
			worth, isFragment[term] = max(worth, fragmentImpact), false
		}
		add(term, worth)
	}
	for _, f := range fragments {
		if isFragment[f] {
			isFragment[f] = false
			add(f, fragmentImpact)
		}
	}
	return d
}

// nameFragments returns the first letters of each word, the word unstemmed, and its endings:
// with the prefixes of those, "quality" finds "airquality".
func nameFragments(words []string) (fragments []string) {
	for _, word := range words {
		fragments = append(fragments, word)
		letters := 0
		for i := range word {
			if letters == nameStartLetters {
				fragments = append(fragments, word[:i])
			}
			if letters++; i > 0 && utf8.RuneCountInString(word[i:]) >= minInfix {
				fragments = append(fragments, insideMark+stem(word[i:]))
			}
		}
	}
	return fragments
}

// all yields each term and its impact. It stops at an entry that is cut short.
func (d Digest) all() iter.Seq2[[]byte, uint8] {
	return func(yield func([]byte, uint8) bool) {
		for len(d) > 0 {
			end := 1 + int(d[0])
			if end >= len(d) || !yield(d[1:end], d[end]) {
				return
			}
			d = d[end+1:]
		}
	}
}
