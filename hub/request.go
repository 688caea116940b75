package hub

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// request is one call, in a form that can be sent again.
type request struct {
	method string
	path   []string // segments below the registry's address, or
	url    string   // a URL that a reply gave
	query  url.Values
	ref    Ref // the skill that errors name

	json        any
	data        []byte
	contentType string

	repeat    bool // doing it twice is the same as doing it once
	anonymous bool
}

func route(method string, body any, path ...string) request {
	return request{method: method, path: append([]string{"api", "v1"}, path...), query: url.Values{}, json: body}
}

func get(path ...string) request            { return route(http.MethodGet, nil, path...).repeatable() }
func post(body any, path ...string) request { return route(http.MethodPost, body, path...) }
func getURL(url string) request             { return request{method: http.MethodGet, url: url, repeat: true} }

func getSkill(ref Ref, path ...string) request {
	return get(append([]string{"skills", ref.Slug}, path...)...).about(ref)
}

func (r request) repeatable() request {
	r.repeat = true
	return r
}

// with adds a query parameter, unless it is empty.
func (r request) with(key, value string) request {
	if value != "" {
		r.query.Set(key, value)
	}
	return r
}

func (r request) withLimit(limit int) request {
	if limit <= 0 {
		return r
	}
	return r.with("limit", strconv.Itoa(limit))
}

func (r request) paged(p Paging) request {
	return r.withLimit(p.Limit).with("cursor", string(p.Cursor))
}

func (r request) about(ref Ref) request {
	r.ref = ref
	return r.with("ownerHandle", ref.Owner)
}

func (r request) at(sel Selector) request {
	if sel.Version != "" {
		return r.with("version", sel.Version)
	}
	return r.with("tag", sel.Tag)
}

// target returns the request's URL at a registry, which may be "" for a full URL.
func (r request) target(registry string) (*url.URL, error) {
	segments := make([]string, len(r.path))
	for i, s := range r.path {
		if s == "" || s == "." || s == ".." {
			return nil, fmt.Errorf("%q cannot name a skill, version or tag", s)
		}
		segments[i] = url.PathEscape(s)
	}
	base, err := url.Parse(registry + "/")
	if err != nil {
		return nil, err
	}
	u, err := base.Parse(cmp.Or(r.url, strings.Join(segments, "/")))
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || r.url == "" && r.path == nil {
		return nil, errNotHTTP
	}
	if r.url == "" {
		u.RawQuery = r.query.Encode()
	}
	return u, nil
}
