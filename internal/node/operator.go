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
		status, kind := http.StatusInternalServerError, "internal"
		switch {
		case errors.Is(err, ErrUnknown):
			status, kind = http.StatusNotFound, "unknown_node"
		case errors.Is(err, ErrNameTaken):
			status, kind = http.StatusConflict, "name_taken"
		}
		w.WriteHeader(status)
		doc = map[string]any{"ok": false, "error": map[string]string{"type": kind, "message": err.Error()}}
	}
	_ = json.NewEncoder(w).Encode(doc) // fails only if the client has left
}
