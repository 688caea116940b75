package search

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	maxQueryTerms = 256
	minPrefix     = 3 // characters that a term needs to match longer ones
	minInfix      = 4 // characters that a term needs to match inside another word
)

type query struct {
	text  string // as typed, less the space around it
	key   string // see nameKey
	terms []queryTerm
}

type queryTerm struct {
	stem string
	// partOf is the stem of the camelCase word that this term was cut from.
	// Such a term counts only if no document has that word, so that "GitHub"
	// means "github" and not also "git".
	partOf string
}

func parseQuery(text string) query {
	var content, stops []queryTerm
	var whole string
	t := tokenizer{emit: func(token []byte, kind tokenKind) {
		if kind == character || len(content) == maxQueryTerms {
			return
		}
		term := queryTerm{stem: stem(string(token))}
		if kind == wordPart {
			term.partOf = whole
		} else {
			whole = term.stem
		}
		list := &content
		if stopWords()[string(token)] {
			list = &stops
		}
		if len(*list) < maxQueryTerms && !slices.Contains(*list, term) {
			*list = append(*list, term)
		}
	}}
	t.scan([]byte(text))
	if len(content) == 0 {
		content = stops
	}
	return query{text: strings.TrimSpace(text), key: nameKey(words(text)), terms: content}
}

// nameKey is equal for names that differ only in case, diacritics and punctuation.
func nameKey(words []string) string { return strings.Join(words, "") }

// similarity says how well an indexed term stands for a query's stem: 1 if
// they are equal, the share that they have in common if one starts the other,
// and otherwise 0.
func similarity(stem, term string) float64 {
	switch {
	case stem == term:
		return 1
	case strings.HasPrefix(term, stem) && hasLength(stem, minPrefix):
		return float64(len(stem)) / float64(len(term))
	case strings.HasPrefix(stem, term) && hasLength(term, minInfix) && 3*len(term) >= 2*len(stem):
		// An ending that the stemmer does not know, or one typed halfway.
		return float64(len(term)) / float64(len(stem))
	}
	return 0
}

func hasLength(s string, characters int) bool { return utf8.RuneCountInString(s) >= characters }

// A filter picks the terms that one query can match. A nil filter picks all.
type filter struct {
	terms []queryTerm
	// starts marks the first two bytes of the tokens worth stemming.
	starts [256][256]bool
}

func newFilter(q query) *filter {
	f := &filter{terms: q.terms}
	for _, term := range q.terms {
		row := &f.starts[term.stem[0]]
		if len(term.stem) > len("die") {
			row[term.stem[1]] = true
			continue
		}
		// Only a very short stem can differ from its word in the second letter: "dying" gives "die".
		for i := range row {
			row[i] = true
		}
	}
	return f
}

// mayKeep is a quick test that is true for every token whose stem is kept.
func (f *filter) mayKeep(token []byte) bool {
	return f == nil || f.starts[token[0]][token[min(1, len(token)-1)]]
}

func (f *filter) keeps(term string) bool {
	return f == nil || slices.ContainsFunc(f.terms, func(t queryTerm) bool { return similarity(t.stem, term) > 0 })
}
