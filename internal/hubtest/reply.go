package hubtest

import (
	"encoding/json"
	"maps"
	"net/http"
	"strconv"
)

// reply holds a response back, so that a fault can spoil it and a slow client
// does not hold the registry's lock.
type reply struct {
	header http.Header
	status int
	body   []byte
}

func (r *reply) Header() http.Header    { return r.header }
func (r *reply) WriteHeader(status int) { r.status = status }

func (r *reply) Write(p []byte) (int, error) {
	r.body = append(r.body, p...)
	return len(p), nil
}

func (r *reply) send(w http.ResponseWriter, req *http.Request, fault Fault) {
	maps.Copy(w.Header(), r.header)
	w.Header().Set("Content-Length", strconv.Itoa(len(r.body)))
	w.WriteHeader(r.status)
	if !fault.Cut && !fault.Stall {
		_, _ = w.Write(r.body) // the client may have left
		return
	}
	_, _ = w.Write(r.body[:len(r.body)/2])
	_ = http.NewResponseController(w).Flush()
	if fault.Stall {
		<-req.Context().Done()
	}
	panic(http.ErrAbortHandler)
}

func writeJSON(w http.ResponseWriter, status int, doc any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(must(json.Marshal(doc)))
}

// must is for what fails only through a mistake in a test.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
