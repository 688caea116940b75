package cli

import (
	"cmp"
	"context"
	"io"

	"github.com/knack-skills/knack/audit"
	"github.com/knack-skills/knack/internal/installpolicy"
)

// runAuditPolicy answers a failure with a block and exit code 0, since only then is its reason shown.
func (a *app) runAuditPolicy(ctx context.Context, in io.Reader, opts auditOptions) error {
	response, err := a.answerPolicy(ctx, in, opts)
	if err != nil {
		response = installpolicy.Refuse("knack could not audit it: " + err.Error())
	}
	return a.printJSON(response)
}

func (a *app) answerPolicy(ctx context.Context, in io.Reader, opts auditOptions) (none installpolicy.Response, err error) {
	request, err := installpolicy.ReadRequest(in)
	if err != nil {
		return none, err
	}
	if request.TargetType != installpolicy.TargetSkill {
		return installpolicy.Response{ProtocolVersion: installpolicy.Version, Decision: installpolicy.Warn,
			Reason: `knack audits only skills: set security.installPolicy.targets to ["skill"]`}, nil
	}
	accepted, err := a.acceptedFindings()
	if err != nil {
		return none, err
	}
	report := audit.ScanDir(ctx, request.SourcePath, audit.Options{Name: request.TargetName, Strict: opts.strict, Accept: accepted})
	return installpolicy.Answer(report, cmp.Or(opts.failOn, audit.Malicious)), nil
}
