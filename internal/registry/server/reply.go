package server

import (
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"strconv"
)

const largestHeld = 512 << 10

// Header values are shared between replies, which saves making them for each.
var (
	typeJSON     = []string{"application/json"}
	typeText     = []string{"text/plain; charset=utf-8"}
	typeMarkdown = []string{"text/markdown; charset=utf-8"}
	typeBytes    = []string{"application/octet-stream"}
	typeZip      = []string{"application/zip"}

	noSniff = []string{"nosniff"}
	noStore = []string{"no-store"}
	inert   = []string{"default-src 'none'; sandbox"}
)

// reply is a whole answer. It is not changed once a handler has returned it.
type reply struct {
	status      int
	contentType []string
	length      []string
	body        []byte
	stream      io.ReadCloser // in place of a body that is too large to hold
	written     bool          // by the pages
	extra       http.Header
	sent        func() // runs each time the body has gone out, also from the cache
}

func newReply(status int, contentType []string, body []byte) *reply {
	return &reply{status: status, contentType: contentType, length: []string{strconv.Itoa(len(body))}, body: body}
}

func textReply(status int, message string) *reply {
	return newReply(status, typeText, []byte(message+"\n"))
}

func jsonReply(status int, doc any) (*reply, error) {
	body, err := json.Marshal(doc)
	if err != nil {
		return nil, err
	}
	return newReply(status, typeJSON, body), nil
}

// answer turns what a call of the service returned into what a handler returns.
func answer(doc any, err error) (*reply, error) {
	if err != nil {
		return nil, err
	}
	return jsonReply(http.StatusOK, doc)
}

// contentReply holds what is small, so that it can be cached, and streams the rest. It closes content.
func contentReply(contentType []string, content io.ReadCloser, size int64) (*reply, error) {
	if size > largestHeld {
		return &reply{status: http.StatusOK, contentType: contentType, length: []string{strconv.FormatInt(size, 10)}, stream: content}, nil
	}
	defer content.Close()
	body := make([]byte, size)
	_, err := io.ReadFull(content, body)
	return newReply(http.StatusOK, contentType, body), err
}

// raw marks bytes that a publisher wrote, which no browser may show as a page or run.
func (rep *reply) raw() *reply {
	rep.extra = http.Header{"Content-Security-Policy": inert, "Cross-Origin-Resource-Policy": {"same-origin"}}
	return rep
}

// saveAs makes the reply a download.
func (rep *reply) saveAs(name string) *reply {
	rep.extra = http.Header{"Content-Disposition": {mime.FormatMediaType("attachment", map[string]string{"filename": name})}}
	return rep
}

func (rep *reply) write(w http.ResponseWriter, r *http.Request) {
	if rep.written {
		return
	}
	if rep.stream != nil {
		defer rep.stream.Close()
	}
	h := w.Header()
	h["Content-Type"], h["Content-Length"] = rep.contentType, rep.length
	// No cache on the way may outlive a block, or show a private skill to the next client.
	h["X-Content-Type-Options"], h["Cache-Control"] = noSniff, noStore
	for name, values := range rep.extra {
		h[name] = values
	}
	w.WriteHeader(rep.status)
	var err error
	switch {
	case r.Method == http.MethodHead:
		return
	case rep.stream != nil:
		if _, err = io.Copy(w, rep.stream); err != nil {
			panic(http.ErrAbortHandler) // or a reply of unstated length would seem whole
		}
	default:
		_, err = w.Write(rep.body)
	}
	if err == nil && rep.sent != nil {
		rep.sent()
	}
}
