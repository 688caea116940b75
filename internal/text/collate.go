package text

import (
	"bytes"
	"cmp"
	"slices"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// Sort orders items by name in English collation, as JavaScript's
// localeCompare does: punctuation, digits, then letters, with case breaking
// only ties.
func Sort[T any](items []T, name func(T) string) {
	type keyed struct {
		key  []byte
		item T
	}
	collator, buf := collate.New(language.English), new(collate.Buffer)
	sorted := make([]keyed, len(items))
	for i, item := range items {
		sorted[i] = keyed{collator.KeyFromString(buf, name(item)), item}
	}
	slices.SortFunc(sorted, func(a, b keyed) int {
		if order := bytes.Compare(a.key, b.key); order != 0 {
			return order
		}
		return cmp.Compare(name(a.item), name(b.item))
	})
	for i, k := range sorted {
		items[i] = k.item
	}
}
