package audit

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/knack-skills/knack/audit/internal/content"
	"github.com/knack-skills/knack/audit/internal/flow"
	"github.com/knack-skills/knack/audit/internal/js"
	"github.com/knack-skills/knack/audit/internal/powershell"
	"github.com/knack-skills/knack/audit/internal/prose"
	"github.com/knack-skills/knack/audit/internal/python"
	"github.com/knack-skills/knack/audit/internal/rule"
	"github.com/knack-skills/knack/audit/internal/shell"
	"github.com/knack-skills/knack/skill"
)

// Options adjust one scan.
type Options struct {
	// Name stands in for a skill that gives none or cannot be loaded. It is usually the folder's.
	Name string
	// Strict holds the skill to the rules for tool skills: no curl or wget, no reading of the
	// system's account files, and no host beyond those declared.
	Strict bool
	// Accept may hold the acceptances for any skills: only those for this content apply.
	Accept []Acceptance
}

// Scan audits the skill at the root of fsys. It reads every file outside .git and follows no link.
//
// The report is never nil. If anything could not be read, or ctx ends first, its status is
// [Error] unless something worse was found. Scan may be called from many goroutines.
func Scan(ctx context.Context, fsys fs.FS, opts Options) *Report {
	files := listFiles(ctx, fsys)
	s, err := skill.Load(files, opts.Name)
	if err != nil {
		s = &skill.Skill{Name: opts.Name} // an agent that is more lenient may still read it
	}
	declared := declarationsOf(s)
	m := flow.New(flow.Config{
		Name: s.Name, Description: s.Description,
		Hosts: declared.hosts, Endpoints: declared.endpoints, Env: declared.env,
		Files:   files.paths(),
		Strict:  opts.Strict || s.Manifest != nil,
		Offline: !opts.Strict && s.Manifest != nil && s.Manifest.Endpoints == nil,
		Analyzers: map[flow.Lang]func(*flow.Machine, *flow.Source){
			flow.Markdown:   guarded(prose.Analyze),
			flow.Shell:      guarded(shell.Analyze),
			flow.JavaScript: guarded(js.Analyze),
			flow.Python:     guarded(python.Analyze),
			flow.PowerShell: guarded(powershell.Analyze),
			flow.Batch:      guarded(powershell.Analyze),
		},
		Command: shell.Command,
	})

	reader := content.NewReader(ctx, m, files.paths())
	sums := files.read(ctx, reader)
	reader.Installers(s.File, s.Install)
	reader.Finish()
	result := m.Finish()

	r := &Report{Name: display(s.Name), Digest: digest(sums, result.Findings), Findings: findings(result.Findings)}
	r.Capabilities = declared.capabilities(result)
	r.Risk = riskOf(r)
	r.Accept(opts.Accept...)
	return r
}

// ScanDir audits the skill in a folder, and sets the report's Path.
func ScanDir(ctx context.Context, dir string, opts Options) *Report {
	opts.Name = cmp.Or(opts.Name, filepath.Base(dir))
	var fsys fs.FS
	if root, err := os.OpenRoot(dir); err != nil {
		fsys = unreadableFS{err}
	} else {
		defer root.Close()
		fsys = rootFS{root}
	}
	r := Scan(ctx, fsys, opts)
	r.Path = dir
	return r
}

// rootFS opens files without blocking. A file that became a pipe after it was listed cannot hang
// the audit, and the runtime spares four system calls a file.
type rootFS struct{ root *os.Root }

func (r rootFS) ReadLink(name string) (string, error)   { return r.root.Readlink(name) }
func (r rootFS) Lstat(name string) (fs.FileInfo, error) { return r.root.Lstat(name) }

func (r rootFS) Open(name string) (fs.File, error) {
	f, err := r.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	return f, nil
}

type unreadableFS struct{ err error }

func (u unreadableFS) Open(string) (fs.File, error) { return nil, u.err }

// guarded keeps a fault on one hostile file from ending a server, or from hiding the other files.
func guarded(analyze func(*flow.Machine, *flow.Source)) func(*flow.Machine, *flow.Source) {
	return func(m *flow.Machine, src *flow.Source) {
		defer func() {
			if fault := recover(); fault != nil {
				m.Incomplete(src.At(1), fmt.Sprintf("the %s reader failed: %v", src.Lang, fault))
			}
		}()
		analyze(m, src)
	}
}

// mentionFix replaces a grave rule's advice where the context made its finding harmless.
const mentionFix = "Nothing, if this is only an example or a warning."

// findings is the one place where skill text enters a finding.
func findings(found []flow.Finding) []Finding {
	out := make([]Finding, len(found))
	for i, f := range found {
		out[i] = Finding{
			Rule: f.Rule, Severity: severityOf(f.Severity), File: displayPath(f.File), Line: f.Line,
			Message: display(f.Message), Evidence: display(f.Evidence),
		}
		if about := rule.Find(f.Rule); about != nil {
			out[i].Fix = about.Fix
			if f.Severity <= rule.Low && about.Severity >= rule.High {
				out[i].Fix = mentionFix
			}
		}
	}
	slices.SortStableFunc(out, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(b.status(), a.status()), cmp.Compare(b.Severity, a.Severity),
			cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Rule, b.Rule))
	})
	return slices.Compact(out)
}
