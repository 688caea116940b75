package hubtest

import (
	"net/http"

	"github.com/knack-skills/knack/hub"
)

func (r *Registry) whoami(w http.ResponseWriter, req *http.Request) {
	if handle, ok := r.tokens[bearer(req)]; ok {
		writeJSON(w, http.StatusOK, hub.Identity{User: &hub.User{Handle: handle}})
	} else {
		http.Error(w, "Unauthorized", http.StatusUnauthorized)
	}
}

func deviceCode(w http.ResponseWriter, req *http.Request) {
	writeJSON(w, http.StatusOK, hub.DeviceCode{
		DeviceCode: "device-secret", UserCode: "WDJB-MJHT", VerificationURI: base(req) + "/device", ExpiresIn: 30, Interval: 0.1,
	})
}

func (r *Registry) deviceToken(w http.ResponseWriter, _ *http.Request) {
	answer := hub.DeviceDenied
	if len(r.device) > 0 {
		answer = r.device[0]
	}
	if len(r.device) > 1 {
		r.device = r.device[1:]
	}
	switch {
	case r.tokens[answer] != "":
		writeJSON(w, http.StatusOK, hub.DeviceToken{AccessToken: answer, TokenType: "bearer", Scope: "read write"})
	case answer == hub.DevicePending:
		writeJSON(w, http.StatusPreconditionRequired, hub.DeviceRefusal{Code: answer})
	default:
		writeJSON(w, http.StatusBadRequest, hub.DeviceRefusal{Code: answer})
	}
}
