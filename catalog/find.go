package catalog

import (
	"strings"

	"github.com/knack-skills/knack/internal/search"
	"github.com/knack-skills/knack/skill"
)

// A Match is a skill that a search found.
type Match struct {
	*Entry
	// Score is higher for a better match. It is comparable only within one search.
	Score float64
}

// Find searches the name, description and body of each skill that the model
// may use, including those that the prompt budget cut. It returns at most
// limit matches, or all if limit is zero or less, best first; a skill that the
// query names exactly comes before any other.
//
// Find reads every skill file; one that can no longer be read is found by its
// name and description alone. For many searches, use [Snapshot.Index].
func (s *Snapshot) Find(query string, limit int) []Match {
	skills := s.searchable()
	return skills.matches(search.Find(skills.documents(), skills.body, query, limit))
}

// An Index searches a snapshot from memory. It is safe for concurrent use.
type Index struct {
	skills searchable
	index  *search.Index
}

// Index reads every skill file and builds a new index. Keep it for as long as the snapshot.
func (s *Snapshot) Index() *Index {
	skills := s.searchable()
	return &Index{skills, search.NewIndex(skills.documents(), skills.body)}
}

// Find returns what [Snapshot.Find] would have when the index was built.
func (ix *Index) Find(query string, limit int) []Match {
	return ix.skills.matches(ix.index.Find(query, limit))
}

// searchable holds the skills that a search covers, by document number.
type searchable []*Entry

func (s *Snapshot) searchable() searchable {
	var skills searchable
	for _, e := range s.Skills {
		if e.ModelVisible {
			skills = append(skills, e)
		}
	}
	return skills
}

func (skills searchable) documents() []search.Document {
	docs := make([]search.Document, len(skills))
	for i, e := range skills {
		docs[i] = search.Document{Name: e.Name, Description: e.Description}
		if e.Manifest == nil {
			continue
		}
		// Tools describe a tool skill to the model, so they weigh as its description does.
		parts := []string{e.Description}
		for _, tool := range e.Manifest.Tools {
			parts = append(parts, tool.Name, tool.Description)
		}
		docs[i].Description = strings.Join(parts, "\n")
	}
	return docs
}

func (skills searchable) body(i int, buf *[]byte) []byte {
	if skills[i].File == skill.ManifestName {
		return nil
	}
	data, err := skills[i].ReadFile(*buf)
	if err != nil {
		return nil
	}
	*buf = data
	return skill.Body(data)
}

func (skills searchable) matches(hits []search.Hit) []Match {
	matches := make([]Match, len(hits))
	for i, hit := range hits {
		matches[i] = Match{skills[hit.Doc], hit.Score}
	}
	return matches
}
