package gateway

import (
	"encoding/json"
	"net/http"

	"github.com/knack-skills/knack/catalog"
)

// A view answers a GET from the Snapshot of the agent that ?agent= names.
type view func(snap *catalog.Snapshot, r *http.Request) (any, error)

// views holds more routes of that kind, by path. They are served behind the token.
func views() map[string]view { return reportViews() }

func writeJSON(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(v) // the client has left
}
