package search

import (
	"index/suffixarray"
	"slices"
	"strings"
)

// A nameTable finds documents by their whole name, or by letters inside it:
// names are often words run together, such as "airquality".
type nameTable struct {
	names  []string
	keys   []string           // see nameKey
	text   *suffixarray.Index // the words of every name, each followed by a space
	starts []int              // where each name begins in text
}

func newNameTable(docs []Document, tallies []tally) nameTable {
	n := len(docs)
	t := nameTable{names: make([]string, n), keys: make([]string, n), starts: make([]int, n)}
	var text []byte
	for i, doc := range docs {
		t.names[i], t.keys[i], t.starts[i] = doc.Name, nameKey(tallies[i].nameWords), len(text)
		for _, word := range tallies[i].nameWords {
			text = append(append(text, word...), ' ')
		}
	}
	t.text = suffixarray.New(text)
	return t
}

// containing returns a document for each time that stem is in a word of its name.
func (t *nameTable) containing(stem string) []int {
	stem = strings.TrimSuffix(stem, "i") // the stem of "quality" is "qualiti"
	if !hasLength(stem, minInfix) {
		return nil
	}
	found := t.text.Lookup([]byte(stem), -1)
	for i, offset := range found {
		after, _ := slices.BinarySearch(t.starts, offset+1)
		found[i] = after - 1
	}
	return found
}

// exactness is 2 if q is the document's name in any case, 1 if it is so but for
// punctuation and diacritics, and otherwise 0.
func (t *nameTable) exactness(doc int, q *query) int {
	switch {
	case t.keys[doc] != q.key || q.text == "":
		return 0
	case strings.EqualFold(t.names[doc], q.text):
		return 2
	case q.key != "":
		return 1
	}
	return 0
}
