package search

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// BM25F, with the usual k1 and b.
const (
	k1 = 1.2
	b  = 0.75

	// What a mention is worth, where one in the description is worth 1.
	nameWeight = 2
	// bodyWeight is what all the mentions in a body approach together, so that
	// repeating a word there never equals describing oneself with it.
	bodyWeight = 0.5

	// partialWeight scales a match on part of a word.
	partialWeight = 0.5

	maxImpact = math.MaxUint8
	// pointsPerUnit leaves room in 32 bits for maxQueryTerms of the highest idf.
	pointsPerUnit = 1 << 19
)

func averageLengths(tallies []tally) (average [fieldCount]float64) {
	for f := range average {
		total, docs := 0, 0
		for i := range tallies {
			if n := tallies[i].length[f]; n > 0 {
				total += n
				docs++
			}
		}
		average[f] = float64(max(total, 1)) / float64(max(docs, 1))
	}
	return average
}

// lengthNorms returns what a count in each field is divided by.
func lengthNorms(length [fieldCount]int, average [fieldCount]float64) (norms [fieldCount]float64) {
	for f := range norms {
		norms[f] = 1 - b + b*float64(length[f])/average[f]
	}
	return norms
}

// impact says how much a document is about a term, from 1 to maxImpact.
func impact(n termCount, norms [fieldCount]float64) uint8 {
	frequency := nameWeight*float64(n.name)/norms[nameField] +
		float64(n.description)/norms[descriptionField] +
		bodyWeight*saturate(float64(n.body)/norms[bodyField])
	return uint8(math.Ceil(maxImpact * saturate(frequency)))
}

func saturate(frequency float64) float64 { return frequency / (frequency + k1) }

// idf is the weight of a term that so many of the documents have.
func idf(docs, total int) float64 {
	docs = min(docs, total)
	return math.Log(1 + (float64(total-docs)+0.5)/(float64(docs)+0.5))
}

func (ix *Index) find(q query, limit int) []Hit {
	scores := make([]uint32, len(ix.names.names))
	best := make([]uint32, len(scores))
	counted := make(map[string]bool, len(q.terms))
	for _, term := range q.terms {
		if counted[term.stem] || term.partOf != "" && ix.docsWith(term.partOf) > 0 {
			continue
		}
		counted[term.stem] = true
		ix.scoreTerm(term.stem, best)
		for doc, score := range best {
			scores[doc] += score
		}
		clear(best)
	}
	return ix.rank(&q, scores, limit)
}

// scoreTerm sets each document's score for the best of its ways to match stem.
func (ix *Index) scoreTerm(stem string, best []uint32) {
	inNames := ix.names.containing(stem)

	docs, total := 0, len(ix.names.names)
	for i := range ix.related(stem) {
		docs += int(ix.postings[i].docs)
	}
	docs = max(docs, len(inNames))

	for i := range ix.related(stem) {
		ix.postings[i].raise(best, termPoints(stem, ix.terms[i], int(ix.postings[i].docs), docs, total))
	}
	inName := points(idf(docs, total) * saturate(partialWeight*nameWeight))
	for _, doc := range inNames {
		best[doc] = max(best[doc], inName)
	}
}

// termPoints is what each unit of a term's impact is worth to a query's stem. Partial matches
// share the idf of all related terms, or a rare variant would outrank the word itself.
func termPoints(stem, term string, withTerm, withRelated, total int) uint32 {
	if term == stem {
		return points(idf(withTerm, total) / maxImpact)
	}
	return points(idf(withRelated, total) * partialWeight * similarity(stem, term) / maxImpact)
}

// points converts a score to the whole numbers that are added up.
func points(score float64) uint32 { return uint32(math.Ceil(score * pointsPerUnit)) }

// rank returns the best documents, after lifting those that q names above the rest.
func (ix *Index) rank(q *query, scores []uint32, limit int) []Hit {
	if limit <= 0 || limit > len(scores) {
		limit = len(scores)
	}
	var lift uint32
	for _, score := range scores {
		lift = max(lift, score+pointsPerUnit)
	}
	order := func(x, y Hit) int {
		if x.Score != y.Score {
			return cmp.Compare(y.Score, x.Score)
		}
		return cmp.Or(strings.Compare(ix.names.names[x.Doc], ix.names.names[y.Doc]), x.Doc-y.Doc)
	}

	var hits []Hit
	var floor float64 // what the last of the best so far scored
	for doc, score := range scores {
		total := (float64(score) + float64(lift)*float64(ix.names.exactness(doc, q))) / pointsPerUnit
		if total == 0 || total < floor {
			continue
		}
		if hits = append(hits, Hit{Doc: doc, Score: total}); len(hits) == 2*limit {
			slices.SortFunc(hits, order)
			hits, floor = hits[:limit], hits[limit-1].Score
		}
	}
	slices.SortFunc(hits, order)
	return hits[:min(limit, len(hits))]
}
