package audit

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash"
	"slices"

	"github.com/knack-skills/knack/audit/internal/flow"
)

const maxRecordBytes = 16 << 10

// A fileSum is one file's part of the digest.
type fileSum struct {
	path, line string
	record     bool // an installer's note of where the skill came from
}

// A summer makes a fileSum of what is written to it.
type summer struct {
	entry  fileEntry
	hash   hash.Hash
	record bool
	data   []byte // of a record
}

func newSummer(e fileEntry) *summer {
	records := []string{"_meta.json", ".clawhub/origin.json", ".clawdhub/origin.json", ".openclaw/source-origin.json"}
	return &summer{entry: e, hash: sha256.New(), record: e.kind.IsRegular() && slices.Contains(records, e.path)}
}

func (s *summer) Write(p []byte) (int, error) {
	if s.record = s.record && len(s.data)+len(p) <= maxRecordBytes; s.record {
		s.data = append(s.data, p...)
	}
	return s.hash.Write(p)
}

func (s *summer) finish() fileSum {
	line := fmt.Sprintf("%x %o %q\n", s.hash.Sum(nil), uint32(s.entry.kind), s.entry.path)
	return fileSum{s.entry.path, line, s.record && json.Valid(s.data)}
}

// digest leaves out the installers' records, so that an acceptance survives installing. A record
// with a finding stays in, so that no earlier acceptance covers that finding.
func digest(sums []fileSum, found []flow.Finding) string {
	if sums == nil {
		return ""
	}
	all := sha256.New()
	for _, s := range sums {
		if !s.record || slices.ContainsFunc(found, func(f flow.Finding) bool { return f.File == s.path }) {
			all.Write([]byte(s.line))
		}
	}
	return fmt.Sprintf("sha256:%x", all.Sum(nil))
}
