package pages

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/knack-skills/knack/internal/registry"
	"github.com/knack-skills/knack/internal/registry/visit"
	"github.com/knack-skills/knack/internal/ui"
)

// signedIn sends anonymous visitors to the sign-in page.
func signedIn(h handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if !visit.Of(r).Caller.SignedIn() {
			return registry.ErrUnauthenticated
		}
		return h(w, r)
	}
}

// signInURL leads back to the page of r afterwards. A form names its page in "next".
func signInURL(r *http.Request) string {
	next := r.URL.RequestURI()
	if r.Method == http.MethodPost {
		next = r.PostFormValue("next")
	}
	return withQuery(visit.SignInPath, "next", localPath(next))
}

// localPath returns next if it is a path on this site, and otherwise the home page. Browsers read a
// backslash as a slash, and http.Redirect cleans "/a/../\b" to "/\b", so none is allowed anywhere.
func localPath(next string) string {
	_, err := url.Parse(next) // refuses the tabs and line ends that browsers drop
	if err != nil || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.Contains(next, `\`) {
		return "/"
	}
	return next
}

type signInForm struct {
	Next    string
	Refused bool
}

func (s *site) signInForm(w http.ResponseWriter, r *http.Request) error {
	return s.render(w, r, ui.Page{Title: "Sign in", View: "signin", Data: signInForm{Next: localPath(r.FormValue("next"))}})
}

func (s *site) signIn(w http.ResponseWriter, r *http.Request) error {
	next := localPath(r.PostFormValue("next"))
	session, err := s.reg.SignIn(r.Context(), strings.TrimSpace(r.PostFormValue("token")))
	if errors.Is(err, registry.ErrUnauthenticated) {
		return s.render(w, r, ui.Page{Status: http.StatusUnauthorized, Title: "Sign in", View: "signin", Data: signInForm{next, true}})
	} else if err != nil {
		return err
	}
	setSession(w, r, session, int(registry.SessionLifetime.Seconds()))
	redirect(w, r, next)
	return nil
}

func (s *site) signOut(w http.ResponseWriter, r *http.Request) error {
	if cookie, err := r.Cookie(visit.SessionCookie); err == nil {
		if err := s.reg.SignOut(r.Context(), cookie.Value); err != nil {
			return err
		}
	}
	setSession(w, r, "", -1)
	redirect(w, r, "/")
	return nil
}

func setSession(w http.ResponseWriter, r *http.Request, session string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: visit.SessionCookie, Value: session, Path: "/", MaxAge: seconds,
		HttpOnly: true,
		SameSite: http.SameSiteLaxMode, // a link from a chat or a terminal arrives signed in
		Secure:   strings.HasPrefix(visit.Of(r).BaseURL, "https:"),
	})
}
