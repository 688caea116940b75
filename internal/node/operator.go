package node

import (
	"encoding/json"
	"errors"
	"net/http"
)

// Listing is the answer to GET [OperatorPath].
type Listing struct {
	Nodes []Info `json:"nodes"`
}

// OperatorHandler serves the operator's routes, and checks no token itself.
// Mount it behind one, at [OperatorPath] and at OperatorPath + "/".
//
//	GET    /v1/nodes                 a Listing
//	POST   /v1/nodes/{code}/approve  an Info
//	DELETE /v1/nodes/{node}          an Info
func (h *Hub) OperatorHandler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+OperatorPath, func(w http.ResponseWriter, _ *http.Request) {
		answer(w, Listing{h.List()}, nil)
	})
	mux.HandleFunc("POST "+OperatorPath+"/{code}/approve", func(w http.ResponseWriter, r *http.Request) {
		info, err := h.Approve(r.PathValue("code"))
		answer(w, info, err)
	})
	mux.HandleFunc("DELETE "+OperatorPath+"/{node}", func(w http.ResponseWriter, r *http.Request) {
		info, err := h.Remove(r.PathValue("node"))
		answer(w, info, err)
	})
	return mux
}

func answer(w http.ResponseWriter, doc any, err error) {
	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		status, hint := http.StatusInternalServerError, ""
		switch {
		case errors.Is(err, ErrUnknown):
			status, hint = http.StatusNotFound, "`knack node list` shows the names and codes"
		case errors.Is(err, ErrNameTaken):
			status, hint = http.StatusConflict, "remove that one, or start this one with another --name"
		}
		w.WriteHeader(status)
		doc = map[string]any{"error": map[string]any{"status": status, "message": err.Error(), "hint": hint}}
	}
	_ = json.NewEncoder(w).Encode(doc) // fails only if the client has left
}
