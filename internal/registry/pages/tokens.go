package pages

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/knack-skills/knack/internal/registry"
	"github.com/knack-skills/knack/internal/registry/visit"
	"github.com/knack-skills/knack/internal/ui"
)

const tokensPath = "/-/tokens"

func (s *site) tokens(w http.ResponseWriter, r *http.Request) error { return s.showTokens(w, r, "") }

// showTokens lists the visitor's tokens, under the secret of one that was just made.
func (s *site) showTokens(w http.ResponseWriter, r *http.Request, secret string) error {
	caller := visit.Of(r).Caller
	tokens, err := s.reg.Tokens(r.Context(), caller, "")
	if err != nil {
		return err
	}
	return s.render(w, r, ui.Page{Title: "Tokens", View: "tokens", Data: struct {
		Caller registry.Caller
		Tokens []registry.Token
		Secret string
		Now    time.Time
	}{caller, tokens, secret, time.Now()}})
}

func (s *site) createToken(w http.ResponseWriter, r *http.Request) error {
	scope, err := registry.ParseScope(r.PostFormValue("scope"))
	if err != nil {
		return err
	}
	days, err := strconv.ParseUint(r.PostFormValue("days"), 10, 16)
	if err != nil {
		return &registry.Error{Kind: registry.ErrInvalid, Message: "a token's lifetime is a number of days, or 0 for ever"}
	}
	secret, _, err := s.reg.CreateToken(r.Context(), visit.Of(r).Caller, registry.TokenOptions{
		Label: strings.TrimSpace(r.PostFormValue("label")), Scope: scope, Lifetime: time.Duration(days) * 24 * time.Hour,
	})
	if err != nil {
		return err
	}
	return s.showTokens(w, r, secret)
}

func (s *site) revokeToken(w http.ResponseWriter, r *http.Request) error {
	if err := s.reg.RevokeToken(r.Context(), visit.Of(r).Caller, r.PostFormValue("id")); err != nil {
		return err
	}
	redirect(w, r, tokensPath)
	return nil
}

// device asks for a login's code, and then shows what approving it would allow.
func (s *site) device(w http.ResponseWriter, r *http.Request) (err error) {
	data := struct {
		Caller registry.Caller
		Code   string
		Device *registry.Device
	}{Caller: visit.Of(r).Caller, Code: strings.TrimSpace(r.FormValue("code"))}
	page := ui.Page{Title: "Approve a device", View: "device", Data: &data}
	if data.Code != "" {
		if data.Device, err = s.reg.Device(r.Context(), data.Caller, data.Code); errors.Is(err, registry.ErrNotFound) {
			page.Status = http.StatusNotFound
		} else if err != nil {
			return err
		}
	}
	return s.render(w, r, page)
}

func (s *site) decideDevice(w http.ResponseWriter, r *http.Request) error {
	approve := r.PostFormValue("decision") == "approve"
	if err := s.reg.DecideDevice(r.Context(), visit.Of(r).Caller, r.PostFormValue("code"), approve); err != nil {
		return err
	}
	notice := ui.Notice{Icon: "blocked", Title: "Device denied", Text: "It was given no token. You can close this page."}
	if approve {
		notice = ui.Notice{
			Icon: "verified", Title: "Device approved", Text: "Go back to your terminal. You can revoke its token at any time.",
			Link: tokensPath, LinkText: "Your tokens",
		}
	}
	return s.render(w, r, ui.Page{Title: notice.Title, View: "notice", Data: notice})
}
