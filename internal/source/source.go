// Package source turns every place that a skill can come from into an [fs.FS]
// and an [Origin]: a registry, a git repository, a folder, an archive or a
// well-known index.
//
// Call [Parse] on what the user typed, then [Fetcher.Fetch]. What comes back
// has been checked against every hash that its source publishes. It has not been
// validated or audited. A source is only ever read.
package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"time"

	"github.com/knack-skills/knack/hub"
)

// Errors that callers tell apart with [errors.Is]. A registry's own errors,
// such as an ambiguous slug, are wrapped as they are.
var (
	// ErrBlocked reports a release that the registry holds to be malicious or has blocked.
	ErrBlocked = errors.New("blocked by the registry")
	// ErrPending reports a release whose scan did not finish before the deadline.
	ErrPending = errors.New("still waiting for the registry's scan")
	// ErrMismatch reports content other than what was asked for or promised.
	ErrMismatch = errors.New("not what was promised")
)

// A Fetcher fetches skills. It is safe for concurrent use, and its zero value
// serves every source but a registry.
type Fetcher struct {
	// Client returns the client for a registry; "" means the default one.
	Client func(registry string) *hub.Client
	// HTTP fetches from hosts that are no registry. Nil means a shared client.
	HTTP *http.Client
	// Progress, if set, is told of slow steps in one line each, from any goroutine.
	Progress func(message string)
	// ForceInstall takes a release whose scan is pending, if the registry lets it go.
	ForceInstall bool
	// PendingDeadline bounds the wait for a scan. Zero means two minutes; less, no wait.
	PendingDeadline time.Duration
	// Interactive lets git and ssh ask for credentials on the terminal.
	Interactive bool
	// Codeload replaces https://codeload.github.com, as does CLAWHUB_GITHUB_CODELOAD_BASE_URL.
	Codeload string
}

// A Bundle is the skills that a source holds: at least one, in path order.
type Bundle struct {
	Skills []Skill

	cleanup []func() error
}

// A Skill is one skill of a [Bundle].
type Skill struct {
	// Name is the registry's slug, else the frontmatter's name, else the folder's. It is untrusted.
	Name        string
	Description string
	// FS holds only folders and regular files, with execute bits. It can be
	// read until the bundle is closed.
	FS     fs.FS
	Origin Origin
	// Verdict is nil unless a registry names the skill.
	Verdict *Verdict
	// Notes says what was left out, such as a submodule.
	Notes []string
	// Err says why this skill is refused while others of its source are not.
	// FS then fails with it.
	Err error
}

// A Verdict is what a registry says of a release that it lets be installed.
type Verdict struct {
	// Status is clean, suspicious, error, pending (only with ForceInstall) or unscanned.
	Status  string   `json:"status"`
	Summary string   `json:"summary,omitempty"`
	Reasons []string `json:"reasons,omitempty"`
	// URL is the skill's page.
	URL string `json:"url,omitempty"`
}

// Unscanned is the Status of a release that the registry has not scanned.
const Unscanned = "unscanned"

// Close removes what was downloaded.
func (b *Bundle) Close() error {
	var err error
	for i := len(b.cleanup) - 1; i >= 0; i-- {
		err = errors.Join(err, b.cleanup[i]())
	}
	b.cleanup = nil
	return err
}

// Fetch returns the skills at o. The caller closes the bundle.
func (f *Fetcher) Fetch(ctx context.Context, o Origin) (*Bundle, error) {
	return nil, fmt.Errorf("unknown kind of source %q", o.Kind)
}

// Latest returns the newest revision at o, without downloading it. Where only
// the files can tell, the result's Revision is "": fetch it and compare them.
func (f *Fetcher) Latest(ctx context.Context, o Origin) (Origin, error) {
	return Origin{}, fmt.Errorf("unknown kind of source %q", o.Kind)
}
