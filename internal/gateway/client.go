package gateway

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/knack-skills/knack/config"
)

// TokenVariable holds the token for a gateway that is named by its URL.
const TokenVariable = "KNACK_GATEWAY_TOKEN"

const (
	dialTimeout = 5 * time.Second
	callTimeout = 30 * time.Second

	maxAnswerBytes = 256 << 20
)

// A Client calls one gateway. Its failures are of type [*Error]. An agentID of
// "" means the gateway's default agent. It is safe for concurrent use.
type Client struct {
	// URL has no path, such as http://127.0.0.1:18790.
	URL string

	token func(context.Context) (string, error)
	http  *http.Client
	local *record // nil for a gateway of another state folder
}

// Find returns a client for the gateway at rawURL, without checking that it is
// up. For "" it returns what [Running] does.
func Find(cfg *config.Config, rawURL string) (*Client, error) {
	if rawURL == "" {
		return Running(cfg.Paths)
	}
	base, err := baseURL(rawURL)
	if err != nil {
		return nil, err
	}
	// This state folder's secrets go to no other address.
	if own, _ := Running(cfg.Paths); own != nil && own.URL == strings.Replace(base, "//localhost:", "//127.0.0.1:", 1) {
		return own, nil
	}
	return newClient(base, func(ctx context.Context) (string, error) {
		if token, _ := cfg.Getenv(TokenVariable); token != "" {
			return token, nil
		}
		var secret config.Secret
		if err := cfg.Decode("gateway.remote.token", &secret); err != nil || secret.IsZero() {
			return "", err
		}
		return cfg.ResolveSecret(ctx, secret)
	}), nil
}

// Running returns a client for the state folder's gateway, or nil if none runs,
// which costs one failed open. It needs no config, so it works while that is broken.
func Running(paths config.Paths) (*Client, error) {
	rec, err := readRecord(paths)
	if rec == nil {
		return nil, err
	}
	c := newClient(rec.URL, func(context.Context) (string, error) { return rec.Key, nil })
	c.local = rec
	return c, nil
}

func newClient(base string, token func(context.Context) (string, error)) *Client {
	return &Client{URL: base, token: token, http: &http.Client{
		// No proxy and no redirect: the token goes only where it was meant to.
		Transport:     &http.Transport{DialContext: (&net.Dialer{Timeout: dialTimeout}).DialContext, TLSHandshakeTimeout: dialTimeout, IdleConnTimeout: time.Minute},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// baseURL accepts an address as people type it: HOST, HOST:PORT, or a URL.
func baseURL(raw string) (string, error) {
	full := strings.TrimSpace(raw)
	bare := !strings.Contains(full, "://")
	if bare {
		full = "http://" + full
	}
	u, err := url.Parse(full)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return "", fmt.Errorf("%q is not a gateway's address: write it as http://HOST:%d", raw, DefaultPort)
	}
	if bare && u.Port() == "" {
		u.Host = net.JoinHostPort(u.Hostname(), strconv.Itoa(DefaultPort))
	}
	return u.Scheme + "://" + strings.ToLower(u.Host) + strings.TrimRight(u.EscapedPath(), "/"), nil
}

// Local reports whether this is the gateway of this state folder.
func (c *Client) Local() bool { return c.local != nil }

func get[T any](ctx context.Context, c *Client, path string, query url.Values) (out T, err error) {
	err = c.Call(ctx, http.MethodGet, path+"?"+query.Encode(), nil, &out)
	return out, err
}

// Call sends in as JSON to any route, and decodes the answer into out. Either may be nil.
func (c *Client) Call(ctx context.Context, method, path string, in, out any) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	resp, err := c.send(ctx, method, path, "application/json", in)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, resp.Body, maxAnswerBytes))
	if err == nil && out != nil {
		err = json.Unmarshal(body, out)
	}
	if err != nil {
		return errorf(0, "%s did not answer as a knack gateway does: %v", c.URL, err)
	}
	return nil
}

func (c *Client) send(ctx context.Context, method, path, accept string, in any) (*http.Response, error) {
	var body bytes.Buffer
	if in != nil {
		if err := json.NewEncoder(&body).Encode(in); err != nil {
			return nil, err
		}
	}
	token, err := c.token(ctx)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, method, c.URL+path, &body)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+strings.TrimSpace(token))
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", accept)
	resp, err := c.http.Do(req)
	if errors.Is(err, context.Canceled) {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, &Error{
			Message: fmt.Sprintf("cannot reach the gateway at %s: %v", c.URL, cmp.Or(errors.Unwrap(err), err)),
			Next:    "run `knack gateway status` on its machine",
		}
	}
	if resp.StatusCode/100 != 2 {
		defer resp.Body.Close()
		return nil, readError(resp, c.URL)
	}
	return resp, nil
}
