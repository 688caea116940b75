package hub

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
)

// DefaultRegistry is the public ClawHub.
const DefaultRegistry = "https://clawhub.ai"

// Ref names a skill. Slugs are unique only under one owner, so a Ref without
// an Owner may be answered with an [*AmbiguousError].
type Ref struct {
	Owner, Slug string
}

// ParseRef reads "@owner/slug" or a bare "slug", in any letter case.
func ParseRef(s string) (Ref, error) {
	ref := Ref{Slug: strings.ToLower(strings.TrimSpace(s))}
	if rest, ok := strings.CutPrefix(ref.Slug, "@"); ok {
		ref.Owner, ref.Slug, _ = strings.Cut(rest, "/")
		if !ValidHandle(ref.Owner) {
			return Ref{}, fmt.Errorf("%q has no valid owner: write @owner/slug", s)
		}
	}
	if !isName(ref.Slug, "-", 128) {
		return Ref{}, fmt.Errorf("%q is not a skill's name: write @owner/slug, with letters, digits and hyphens in the slug", s)
	}
	return ref, nil
}

// String returns the form that [ParseRef] reads.
func (r Ref) String() string {
	if r.Owner == "" {
		return r.Slug
	}
	return "@" + r.Owner + "/" + r.Slug
}

// ValidHandle reports whether s can name a publisher.
func ValidHandle(s string) bool { return isName(s, "._-", 40) }

// ValidSlug reports whether a new skill can be published as s. Older skills
// have slugs that fail this and that [ParseRef] still reads.
func ValidSlug(s string) bool {
	return len(s) >= 3 && isName(s, "-", 96) && !strings.Contains(s, "--")
}

// isName accepts lower-case letters and digits, with marks between them.
func isName(s, marks string, longest int) bool {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyz0123456789"
	return s != "" && len(s) <= longest && strings.Trim(s, marks) == s && strings.Trim(s, alphanumeric+marks) == ""
}

// Selector picks a release by version or, failing that, by tag. The zero
// value picks the latest.
type Selector struct {
	Version, Tag string
}

// ParseRegistry returns the one spelling of a registry's address, so that two
// can be compared. Without a scheme it is HTTPS, or HTTP on loopback.
func ParseRegistry(address string) (string, error) {
	address = strings.TrimSpace(address)
	bare := !strings.Contains(address, "://")
	if bare {
		address = "https://" + address
	}
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		// The address is not quoted, since it may hold a password.
		return "", errors.New("a registry's address must look like https://skills.example.com")
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return "", fmt.Errorf("the address of the registry at %s must not hold a user, password, query or fragment", u.Host)
	case bare && isLoopback(u):
		u.Scheme = "http"
	}
	return origin(u) + strings.TrimRight(u.EscapedPath(), "/"), nil
}

// origin returns a URL's scheme, host and port, without a default port.
func origin(u *url.URL) string {
	defaultPort := ":443"
	if u.Scheme == "http" {
		defaultPort = ":80"
	}
	host := strings.TrimSuffix(strings.TrimRight(strings.ToLower(u.Host), ":"), defaultPort)
	return (&url.URL{Scheme: u.Scheme, Host: host}).String()
}

func isLoopback(u *url.URL) bool {
	addr, _ := netip.ParseAddr(u.Hostname())
	return addr.IsLoopback() || u.Hostname() == "localhost"
}

// Unencrypted reports whether traffic to address would cross a network in the
// clear: it is plain HTTP, and not on loopback.
func Unencrypted(address string) bool {
	u, err := url.Parse(address)
	return err != nil || u.Scheme != "https" && !isLoopback(u)
}
