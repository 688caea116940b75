package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// Discovery is a site's /.well-known/clawhub.json.
type Discovery struct {
	APIBase       string `json:"apiBase"`
	AuthBase      string `json:"authBase,omitempty"`
	MinCLIVersion string `json:"minCliVersion,omitempty"`
}

// Discover asks the site at the client's address where its registry is.
func (c *Client) Discover(ctx context.Context) (*Discovery, error) {
	return call[Discovery](ctx, c, request{method: http.MethodGet, path: []string{".well-known", "clawhub.json"}, repeat: true, anonymous: true})
}

// User is an account.
type User struct {
	Handle      string `json:"handle"`
	DisplayName string `json:"displayName,omitempty"`
	Image       string `json:"image,omitempty"`
	Role        string `json:"role,omitempty"` // admin, moderator or user
}

// Identity is the reply of the whoami route.
type Identity struct {
	User *User `json:"user"`
}

// WhoAmI returns the token's user.
func (c *Client) WhoAmI(ctx context.Context) (*User, error) {
	reply, err := call[Identity](ctx, c, get("whoami"))
	if err != nil {
		return nil, err
	}
	if reply.User == nil {
		return nil, fmt.Errorf("%s named no user: check that it is a registry's address", c.Registry)
	}
	return reply.User, nil
}

// DeviceGrant is the [DeviceTokenRequest.GrantType] of RFC 8628.
const DeviceGrant = "urn:ietf:params:oauth:grant-type:device_code"

// The values of [DeviceRefusal.Code].
const (
	DevicePending  = "authorization_pending"
	DeviceSlowDown = "slow_down"
	DeviceExpired  = "expired_token"
	DeviceDenied   = "access_denied"
)

// How a device login ends without a token.
var (
	ErrLoginDenied  = errors.New("the login was denied")
	ErrLoginExpired = errors.New("the login code expired before it was approved")
)

// DeviceCodeRequest starts a device login.
type DeviceCodeRequest struct {
	Scope   string `json:"scope"`
	SiteURL string `json:"site_url"`
	Label   string `json:"label,omitempty"`
}

// DeviceCode is a login that waits for the user to enter UserCode at VerificationURI.
type DeviceCode struct {
	DeviceCode      string  `json:"device_code"`
	UserCode        string  `json:"user_code"`
	VerificationURI string  `json:"verification_uri"`
	ExpiresIn       float64 `json:"expires_in"` // seconds
	Interval        float64 `json:"interval"`   // seconds between polls
}

// DeviceTokenRequest is one poll.
type DeviceTokenRequest struct {
	DeviceCode string `json:"device_code"`
	GrantType  string `json:"grant_type"`
}

// DeviceToken is the reply to a poll once the user has approved.
type DeviceToken struct {
	AccessToken string `json:"access_token"`
	TokenType   string `json:"token_type"`
	Scope       string `json:"scope"`
}

// DeviceRefusal is the reply to any other poll.
type DeviceRefusal struct {
	Code        string `json:"error"`
	Description string `json:"error_description,omitempty"`
}

func deviceRequest(step string, body any) request {
	return request{method: http.MethodPost, path: []string{"api", "cli", "device", step}, json: body, anonymous: true}
}

// StartLogin begins a device login. Show the user its code and address, then
// call [Client.AwaitLogin]. The label names the token in the user's account.
func (c *Client) StartLogin(ctx context.Context, label string) (*DeviceCode, error) {
	// A code that was issued and never seen just expires.
	code, err := call[DeviceCode](ctx, c, deviceRequest("code", DeviceCodeRequest{"read write", c.Registry, label}).repeatable())
	if err == nil && (code.DeviceCode == "" || code.UserCode == "" || code.VerificationURI == "") {
		return nil, fmt.Errorf("%s gave no login code", c.Registry)
	}
	return code, err
}

// AwaitLogin polls until the user approves, and returns the new token. It
// waits as long as the code lasts, and an hour at most.
func (c *Client) AwaitLogin(ctx context.Context, code *DeviceCode) (string, error) {
	seconds := func(given, usual float64) time.Duration {
		return time.Duration(min(max(cmp.Or(given, usual), 0.1), 3600) * float64(time.Second))
	}
	interval := seconds(code.Interval, 5)
	ctx, cancel := context.WithTimeoutCause(ctx, seconds(code.ExpiresIn, 900), ErrLoginExpired)
	defer cancel()
	poll := deviceRequest("token", DeviceTokenRequest{code.DeviceCode, DeviceGrant}).repeatable()
	for sleep(ctx, interval) == nil {
		token, err := call[DeviceToken](ctx, c, poll)
		var answer string
		if refusal, ok := errors.AsType[*Error](err); ok {
			answer = refusal.Code
		}
		switch {
		case err == nil && token.AccessToken != "":
			return token.AccessToken, nil
		case err == nil:
			return "", fmt.Errorf("%s gave no token", c.Registry)
		case answer == DeviceSlowDown:
			interval += 5 * time.Second
		case answer == DeviceDenied:
			return "", ErrLoginDenied
		case answer == DeviceExpired:
			return "", ErrLoginExpired
		case answer != DevicePending && ctx.Err() == nil:
			return "", err
		}
	}
	return "", context.Cause(ctx)
}
