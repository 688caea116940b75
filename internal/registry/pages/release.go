package pages

import (
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"strconv"

	"github.com/knack-skills/knack/hub"
	"github.com/knack-skills/knack/internal/registry"
	"github.com/knack-skills/knack/internal/registry/visit"
	"github.com/knack-skills/knack/internal/text"
	"github.com/knack-skills/knack/internal/ui"
)

// A release is what every tab of a skill's page knows.
type release struct {
	registry.Found
	Release *registry.Release
	Files   map[string]hub.File
	Held    error // why it cannot be installed
	Starred bool
	Tabs    []link
	Here    string // this page's address
	Visit   visit.Visit

	TabName string
	Tab     any // what the tab adds
}

// A tabHandler returns the name of a tab's view, and that view's own data.
type tabHandler func(*http.Request, *release) (view string, data any, err error)

// tab serves a view under the skill's heading. A refusal is shown there too.
func (s *site) tab(name string, h tabHandler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		rel, err := s.release(r, r.FormValue("version"))
		if err != nil {
			return err
		}
		if rel.Visit.Caller.SignedIn() {
			if rel.Starred, err = s.reg.Starred(r.Context(), rel.Visit.Caller, &rel.Skill); err != nil {
				return err
			}
		}
		rel.TabName = name
		rel.Tabs = []link{
			{"Overview", rel.URL(""), name == "overview"},
			{"Files", rel.URL("/files"), name == "files"},
			{"Versions", rel.URL("/versions"), name == "versions"},
			{"Audit", rel.URL("/security-audit"), name == "audit"},
			{"Card", rel.URL("/card"), name == "card"},
		}
		page := ui.Page{Title: rel.Ref().String(), Data: rel}
		page.View, rel.Tab, err = h(r, rel)
		if _, refused := errors.AsType[*registry.Error](err); refused {
			page.View = "refused"
			page.Status, rel.Tab = explain(err)
		} else if err != nil {
			return err
		}
		return s.render(w, r, page)
	}
}

// release loads a version of the skill that r names; "" is the latest.
func (s *site) release(r *http.Request, version string) (*release, error) {
	ctx := r.Context()
	skill, found, err := s.reg.Release(ctx, refIn(r), hub.Selector{Version: version})
	if err != nil {
		return nil, err
	}
	files, err := s.reg.Files(ctx, found)
	if err != nil {
		return nil, err
	}
	rel := &release{
		Release: found, Files: map[string]hub.File{}, Held: registry.Held(skill, found),
		Here: r.URL.RequestURI(), Visit: visit.Of(r),
	}
	for _, f := range files {
		rel.Files[f.Path] = f
	}
	rel.Found, err = s.marked(ctx, skill)
	return rel, err
}

func (s *site) open(r *http.Request, rel *release) (fs.FS, error) {
	return s.reg.FS(r.Context(), rel.Visit.Caller, &rel.Skill, rel.Release)
}

// IsLatest reports whether this is the release that the skill's bare name leads to.
func (rel *release) IsLatest() bool { return rel.Release.ID == rel.Latest.ID }

// URL returns the address of one of the release's pages, with more pairs for its query.
func (rel *release) URL(page string, query ...string) string {
	if !rel.IsLatest() {
		query = append(query, "version", rel.Release.Version)
	}
	return withQuery(registry.PagePath(rel.Ref())+page, query...)
}

// FileURL returns the page of one of the release's files, or "" if it has no such file.
func (rel *release) FileURL(path string) string { return rel.fileURL(path) }

// SourceURL is like FileURL, for the page that numbers the file's lines.
func (rel *release) SourceURL(path string) string { return rel.fileURL(path, "view", "source") }

func (rel *release) fileURL(path string, query ...string) string {
	if _, ok := rel.Files[path]; !ok {
		return ""
	}
	return rel.URL("/files/"+(&url.URL{Path: path}).EscapedPath(), query...)
}

func (rel *release) lineURL(path string, line int) string {
	page := rel.SourceURL(path)
	if page == "" || line == 0 {
		return page
	}
	return page + "#L" + strconv.Itoa(line)
}

// Install returns the command that installs this release with a client: knack, openclaw or clawhub.
func (rel *release) Install(client string) string {
	what, where := rel.Ref().String(), text.Arg(rel.Visit.BaseURL)
	if !rel.IsLatest() {
		what += " --version " + text.Arg(rel.Release.Version)
	}
	switch client {
	case "openclaw":
		return "OPENCLAW_CLAWHUB_URL=" + where + " openclaw skills install " + what
	case "clawhub":
		return "clawhub install " + what + " --registry " + where
	}
	return "knack skills install " + what + " --registry " + where
}

// state is the one word for a release's standing.
func state(rel registry.Release) string {
	if rel.Ruling == registry.Blocked {
		return "blocked"
	}
	if grade := rel.Audit(); grade != nil {
		return grade.Status
	}
	return "pending"
}

func (s *site) star(w http.ResponseWriter, r *http.Request) error {
	if _, err := s.reg.SetStar(r.Context(), visit.Of(r).Caller, refIn(r), r.PostFormValue("star") == "yes"); err != nil {
		return err
	}
	redirect(w, r, localPath(r.PostFormValue("next")))
	return nil
}
