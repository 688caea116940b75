package search

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"sync"
)

const (
	// maxLiveTerms bounds the work that one query can ask of a shared index.
	maxLiveTerms = 32
	// maxUseBoost is the share that use can add to a score. It orders matches of
	// like worth, and never lifts a mention in the body over a name.
	maxUseBoost = 0.25
)

// A Live index is one whose documents come and go, and are ranked by their use
// as well. The zero value is empty. Several goroutines may call Find at once,
// but the other methods need the index to themselves.
type Live struct {
	docs   []liveDoc // by position
	boosts []float32 // by position; zero once removed
	byID   map[int64]int32
	byKey  map[string][]int32 // see nameKey

	terms map[string]*liveTerm
	// byStart holds the terms by their first minPrefix bytes, which similar terms share.
	byStart map[string][]*liveTerm

	scratch sync.Pool // of *[]uint32
}

type liveDoc struct {
	id    int64
	names []string
	use   int64
}

type liveTerm struct {
	postings
	text string
}

// A Match is a document of a [Live] index that a query found.
type Match struct {
	ID    int64
	Score float64 // above zero; comparable only within one query
}

func start(term string) string { return term[:min(len(term), minPrefix)] }

// Put adds a document, or replaces the one with this id. A query that is one of
// its names finds it first, and the first name counts for more than the others.
func (ix *Live) Put(id int64, digest Digest, names ...string) {
	if ix.byID == nil {
		ix.byID, ix.byKey = map[int64]int32{}, map[string][]int32{}
		ix.terms, ix.byStart = map[string]*liveTerm{}, map[string][]*liveTerm{}
	}
	ix.Remove(id)
	at := ix.place(liveDoc{id: id, names: names}, 1)
	for text, impact := range digest.all() {
		term := ix.terms[string(text)]
		if term == nil {
			term = &liveTerm{text: string(text)}
			ix.terms[term.text] = term
			ix.byStart[start(term.text)] = append(ix.byStart[start(term.text)], term)
		}
		term.add(int(at), impact)
	}
}

func (ix *Live) place(doc liveDoc, boost float32) int32 {
	at := int32(len(ix.docs))
	ix.docs, ix.boosts, ix.byID[doc.id] = append(ix.docs, doc), append(ix.boosts, boost), at
	for _, name := range doc.names {
		if key := nameKey(words(name)); key != "" && !slices.Contains(ix.byKey[key], at) {
			ix.byKey[key] = append(ix.byKey[key], at)
		}
	}
	return at
}

// SetUse records how much a document is used, as a count such as its downloads.
func (ix *Live) SetUse(id, use int64) {
	if at, ok := ix.byID[id]; ok {
		digits := math.Log10(1 + float64(max(use, 0)))
		ix.docs[at].use, ix.boosts[at] = use, float32(1+maxUseBoost*digits/(digits+2))
	}
}

// Remove takes a document out, if it is there.
func (ix *Live) Remove(id int64) {
	at, ok := ix.byID[id]
	if !ok {
		return
	}
	delete(ix.byID, id)
	ix.boosts[at] = 0
	if removed := len(ix.docs) - len(ix.byID); removed > len(ix.byID)/4 {
		ix.compact()
	}
}

// compact frees the room of removed documents, and of terms that only they had.
func (ix *Live) compact() {
	docs, boosts := ix.docs, ix.boosts
	ix.docs, ix.boosts = nil, nil
	clear(ix.byKey)
	moved := make([]int32, len(docs))
	for at, doc := range docs {
		if moved[at] = -1; boosts[at] > 0 {
			moved[at] = ix.place(doc, boosts[at])
		}
	}
	clear(ix.byStart)
	for text, term := range ix.terms {
		// A list without some of its entries is never longer, so it is rewritten in place.
		old := term.data
		term.postings = postings{data: old[:0]}
		for doc := 0; len(old) > 0; {
			gap, size := binary.Uvarint(old)
			if doc += int(gap); moved[doc] >= 0 {
				term.add(int(moved[doc]), old[size])
			}
			old = old[size+1:]
		}
		if term.docs == 0 {
			delete(ix.terms, text)
		} else {
			ix.byStart[start(text)] = append(ix.byStart[start(text)], term)
		}
	}
}

// Find returns up to limit documents that match any word of text. Those that it
// names come first, the most used leading, so that no wording can put a
// namesake ahead. The others follow by score, which use raises a little.
func (ix *Live) Find(text string, limit int) []Match {
	if limit <= 0 {
		return nil
	}
	room, _ := ix.scratch.Get().(*[]uint32)
	if room == nil {
		room = new([]uint32)
	}
	defer ix.scratch.Put(room)
	n := len(ix.docs)
	*room = slices.Grow((*room)[:0], 2*n)[:2*n]
	clear(*room)
	scores, best := (*room)[:n], (*room)[n:]

	q := parseQuery(text)
	var counted []string
	for _, term := range q.terms[:min(len(q.terms), maxLiveTerms)] {
		if slices.Contains(counted, term.stem) || term.partOf != "" && ix.terms[term.partOf] != nil {
			continue
		}
		if counted = append(counted, term.stem); len(counted) == 1 {
			ix.scoreTerm(term.stem, scores)
			continue
		}
		ix.scoreTerm(term.stem, best)
		for at, score := range best {
			scores[at] += score
		}
		clear(best)
	}

	named := ix.named(&q)
	for _, at := range named {
		scores[at] = 0
	}
	rest := ix.top(scores, limit)
	lift := 1.0
	if len(rest) > 0 {
		lift += rest[0].Score
	}
	matches := make([]Match, 0, len(named)+len(rest))
	for i, at := range named {
		matches = append(matches, Match{ix.docs[at].id, lift + float64(len(named)-i)})
	}
	matches = append(matches, rest...)
	return matches[:min(limit, len(matches))]
}

// scoreTerm sets each document's score for the best of its ways to match stem.
func (ix *Live) scoreTerm(stem string, best []uint32) {
	related := ix.related(stem)
	var inNames []*liveTerm
	if hasLength(stem, minInfix) {
		inNames = ix.related(insideMark + stem)
	}
	docs := 0
	for _, term := range slices.Concat(related, inNames) {
		docs += int(term.docs)
	}
	for _, term := range related {
		term.raise(best, termPoints(stem, term.text, int(term.docs), docs, len(ix.docs)))
	}
	for _, term := range inNames {
		term.raise(best, points(idf(docs, len(ix.docs))*similarity(insideMark+stem, term.text)/maxImpact))
	}
}

// related returns the terms that are similar to stem.
func (ix *Live) related(stem string) (related []*liveTerm) {
	for _, term := range ix.byStart[start(stem)] {
		if similarity(stem, term.text) > 0 {
			related = append(related, term)
		}
	}
	return related
}

// named returns the documents that q names, best first.
func (ix *Live) named(q *query) []int32 {
	named := slices.DeleteFunc(slices.Clone(ix.byKey[q.key]), func(at int32) bool { return ix.boosts[at] == 0 })
	inexact := func(doc *liveDoc) int {
		if strings.EqualFold(doc.names[0], q.text) {
			return 0
		}
		return 1
	}
	slices.SortFunc(named, func(i, j int32) int {
		x, y := &ix.docs[i], &ix.docs[j]
		return cmp.Or(inexact(x)-inexact(y), cmp.Compare(y.use, x.use), cmp.Compare(x.id, y.id))
	})
	return named
}

// top returns the documents with the highest scores, and of equals the lowest ids.
func (ix *Live) top(scores []uint32, limit int) []Match {
	order := func(x, y Match) int { return cmp.Or(cmp.Compare(y.Score, x.Score), cmp.Compare(x.ID, y.ID)) }
	var matches []Match
	floor := float32(1) // what the last of the best so far scored
	boosts := ix.boosts[:len(scores)]
	for at, score := range scores {
		total := float32(score) * boosts[at]
		if total < floor {
			continue
		}
		m := Match{ix.docs[at].id, float64(total) / pointsPerUnit}
		if i, _ := slices.BinarySearchFunc(matches, m, order); i < limit {
			if matches = slices.Insert(matches[:min(len(matches), limit-1)], i, m); len(matches) == limit {
				floor = float32(matches[limit-1].Score * pointsPerUnit)
			}
		}
	}
	return matches
}
