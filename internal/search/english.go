package search

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// stem returns the Snowball stem of an English word, and any other word as it is.
func stem(word string) string {
	if utf8.RuneCountInString(word) != len(word) {
		return word
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}

// stopWords holds the function words of English, by part of speech, and what
// is left of contractions once they are cut at the apostrophe.
var stopWords = sync.OnceValue(func() map[string]bool {
	const (
		determiners = `a an the this that these those all any another both each either every few
			many more most much neither no other own same several some such `
		pronouns = `i me my mine myself we us our ours ourselves you your yours yourself yourselves
			he him his himself she her hers herself it its itself they them their theirs themselves
			anybody anyone anything everybody everyone everything nobody nothing somebody someone something `
		questions   = `what which who whom whose when where why how whatever whenever wherever whether `
		auxiliaries = `am is are was were be been being have has had having do does did doing
			can cannot could may might must ought shall should will would `
		prepositions = `about above across after against along among around as at before behind below
			between beyond by down during for from in into like of off on onto out over per
			through to toward towards under until up upon via with within without `
		conjunctions = `and although because but if nor or since so than then though unless while yet `
		adverbs      = `again also even ever further here however just not once only please quite rather really there too very `
		contractions = `d ll m re s t ve aren couldn didn doesn don hadn hasn haven isn shouldn wasn weren wouldn`
	)
	set := make(map[string]bool, 256)
	for word := range strings.FieldsSeq(determiners + pronouns + questions + auxiliaries +
		prepositions + conjunctions + adverbs + contractions) {
		set[word] = true
	}
	return set
})
