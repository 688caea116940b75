package publish

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/knack-skills/knack/hub"
	"github.com/knack-skills/knack/internal/text"
)

// Scan is the registry's audit of a release, as far as it has come.
type Scan struct {
	hub.Security
	URL string `json:"url,omitempty"` // the page with the report
}

// refusal says why the release cannot be installed, if so.
func (s *Scan) refusal() error {
	const again = "publish it again to ask for a new scan; that makes no new version"
	why := strings.TrimSuffix(": "+text.Line(s.Summary), ": ")
	switch s.Status {
	case hub.StatusPending:
		return &Refusal{"it is published, but still being scanned", again}
	case hub.StatusError:
		return &Refusal{"it is published, but its scan failed" + why, again}
	case hub.StatusMalicious:
		return &Refusal{"the registry blocks it" + why, "mend it and publish a new version; the report is at " + cmp.Or(text.Line(s.URL), "its page in the registry")}
	}
	return nil
}

// follow asks, at least once, until the release is judged or the time is up.
func (p *Publisher) follow(ctx context.Context, o *Outcome, patience time.Duration) (*Scan, error) {
	deadline := time.Now().Add(patience)
	for pause := 25 * time.Millisecond; ; pause = min(pause*3/2, 5*time.Second) {
		scan, err := p.look(ctx, o)
		left := time.Until(deadline)
		if err != nil || scan.Status != hub.StatusPending || left <= 0 {
			return scan, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(min(pause, left)):
		}
	}
}

func (p *Publisher) look(ctx context.Context, o *Outcome) (*Scan, error) {
	if o.job != "" { // meanwhile the release may show its earlier status
		switch state, err := p.Client.Scan(ctx, o.job); {
		case err != nil:
			return nil, err
		case !state.Done():
			return &Scan{Security: hub.Security{Status: hub.StatusPending}}, nil
		case state.Status == hub.ScanFailed:
			return &Scan{Security: hub.Security{Status: hub.StatusError, Summary: state.LastError}}, nil
		}
	}
	verdicts, err := p.Client.Verdicts(ctx, hub.VerdictQuery{Slug: o.ref.Slug, OwnerHandle: o.ref.Owner, Version: o.Version})
	if err != nil {
		return nil, err
	}
	v := verdicts[0]
	scan := &Scan{v.Security, v.SecurityAuditURL}
	scan.Summary = cmp.Or(scan.Summary, v.Overview)
	// ClawHub gives no verdict on a release that it hides until its checks end.
	scan.Status = cmp.Or(scan.Status, hub.StatusPending)
	if v.Blocked() {
		scan.Status = hub.StatusMalicious
	}
	return scan, nil
}
