package hub

import (
	"encoding/json"
	"time"
)

// Millis is a time in Unix milliseconds.
type Millis int64

// Time converts m.
func (m Millis) Time() time.Time { return time.UnixMilli(int64(m)) }

// UnmarshalJSON drops the fraction that a JavaScript server may send.
func (m *Millis) UnmarshalJSON(data []byte) error {
	var ms float64
	err := json.Unmarshal(data, &ms)
	*m = Millis(ms)
	return err
}

// NullString is a string that travels as null when it is empty.
type NullString string

// MarshalJSON implements [json.Marshaler].
func (s NullString) MarshalJSON() ([]byte, error) {
	if s == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(s))
}

// List is a slice that never travels as null, which the stock clients refuse.
type List[T any] []T

// MarshalJSON implements [json.Marshaler].
func (l List[T]) MarshalJSON() ([]byte, error) {
	if l == nil {
		return []byte("[]"), nil
	}
	return json.Marshal([]T(l))
}

// Page is one part of a listing. It may be short: only an empty NextCursor
// marks the end.
type Page[T any] struct {
	Items      List[T]    `json:"items"`
	NextCursor NullString `json:"nextCursor"`
}

// Paging asks for a page. The zero value is the first, at the registry's size.
type Paging struct {
	Limit  int
	Cursor NullString
}

// Publisher is a user or an organisation.
type Publisher struct {
	Handle      string `json:"handle"`
	DisplayName string `json:"displayName,omitempty"`
	Image       string `json:"image,omitempty"`
	Verified    bool   `json:"verified,omitempty"` // knack's: the registry's operator vouches for it
}

// LookAlike is a better-known skill whose name another could be taken for.
// Only knack's registry reports them.
type LookAlike struct {
	OwnerHandle string `json:"ownerHandle"`
	Slug        string `json:"slug"`
	Reason      string `json:"reason,omitempty"`
}

// Audit is knack's own grading of a release. ClawHub's statuses cannot tell
// review from warn, and have no risk. Other registries leave it out.
type Audit struct {
	Status string `json:"status"` // pass, review, warn, malicious or error
	Risk   string `json:"risk"`   // low, medium or high
}
