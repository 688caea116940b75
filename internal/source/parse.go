package source

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/knack-skills/knack/hub"
)

const indexPath = "/.well-known/agent-skills/index.json"

// Parse reads a source as a user types it:
//
//	@owner/slug, slug, @owner/slug@1.2.0   a registry's skill
//	skills-sh:owner/repo/slug              a skills.sh entry, through a registry
//	git:owner/repo@ref, git:URL#ref        a repository; so is any URL that is plainly one
//	./folder, ./skill.zip                  a folder or an archive
//	https://host/skill.zip                 an archive
//	https://host                           the host's well-known index
//
// A bare word is always a slug, even if a folder has that name.
func Parse(arg string) (Origin, error) {
	arg = strings.TrimSpace(arg)
	scheme, rest, _ := strings.Cut(arg, ":")
	switch scheme = strings.ToLower(scheme); {
	case arg == "":
		return Origin{}, errors.New("no source given")
	case strings.ContainsFunc(arg, unicode.IsControl):
		return Origin{}, errors.New("the source has a control character in it")
	case scheme == "skills-sh":
		return parseSkillsSh(rest)
	case scheme == "clawhub":
		return parseRegistry(rest)
	case scheme == "git" && !strings.HasPrefix(rest, "//"):
		return parseGit(rest)
	case isPath(arg):
		return parsePath(arg)
	case scheme == "http" || scheme == "https":
		return parseWeb(arg)
	case strings.Contains(arg, ":"):
		return parseGit(arg)
	case strings.HasPrefix(arg, "@"):
		return parseRegistry(arg)
	case isArchiveName(arg):
		return parsePath(arg)
	case strings.ContainsAny(arg, `/\`):
		o, err := parsePath(arg)
		if err != nil && strings.Count(arg, "/") == 1 {
			err = fmt.Errorf("%w; for a registry's skill write @%s, for a GitHub repository git:%[2]s", err, arg)
		}
		return o, err
	}
	return parseRegistry(arg)
}

func parseRegistry(arg string) (Origin, error) {
	var version string
	if at := strings.LastIndex(arg, "@"); at > 0 {
		arg, version = arg[:at], arg[at+1:]
	}
	ref, err := hub.ParseRef(arg)
	if err != nil {
		return Origin{}, err
	}
	if version == "latest" {
		version = ""
	}
	return Origin{Kind: Registry, Owner: ref.Owner, Slug: ref.Slug, Version: version}, nil
}

func parseSkillsSh(name string) (Origin, error) {
	parts := strings.Split(name, "/")
	if len(parts) != 3 || !allPlain(parts) {
		return Origin{}, errors.New("a skills.sh reference is written skills-sh:owner/repo/slug")
	}
	return Origin{Kind: SkillsSh, Slug: parts[2], Reference: "skills-sh:" + name}, nil
}

// allPlain reports whether each part could name a GitHub account or repository.
func allPlain(parts []string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	return !slices.ContainsFunc(parts, func(p string) bool {
		return p == "" || p == "." || p == ".." || strings.Trim(p, letters) != ""
	})
}

func isPath(s string) bool {
	first, _, _ := strings.Cut(filepath.ToSlash(s), "/")
	return filepath.IsAbs(s) || strings.HasPrefix(s, "/") || first == "." || first == ".." || first == "~"
}

func isArchiveName(name string) bool {
	return trimArchiveSuffix(name) != name
}

func trimArchiveSuffix(name string) string {
	for _, suffix := range []string{".zip", ".skill", ".tar.gz", ".tgz"} {
		if n := len(name) - len(suffix); n > 0 && strings.EqualFold(name[n:], suffix) {
			return name[:n]
		}
	}
	return name
}

func absolute(name string) (string, error) {
	if first, rest, _ := strings.Cut(filepath.ToSlash(name), "/"); first == "~" {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	return filepath.Abs(name)
}

func parsePath(name string) (Origin, error) {
	abs, err := absolute(name)
	if err != nil {
		return Origin{}, err
	}
	switch info, err := os.Stat(abs); {
	case errors.Is(err, os.ErrNotExist):
		return Origin{}, fmt.Errorf("%s: %w", name, os.ErrNotExist)
	case err != nil:
		return Origin{}, err
	case info.IsDir():
		return Origin{Kind: Folder, URL: abs}, nil
	case strings.EqualFold(info.Name(), "SKILL.md"):
		// Its folder may be Downloads or a home, which nobody means to install.
		return Origin{}, fmt.Errorf("%s is one file of a skill; give its folder", name)
	}
	return Origin{Kind: Zip, URL: abs}, nil
}

func parseWeb(arg string) (Origin, error) {
	u, err := parseURL(arg)
	if err != nil {
		return Origin{}, err
	}
	repo, _ := cutRef(u.Path)
	switch {
	case isArchiveName(u.Path):
		return withURL(Zip, u), nil
	case path.Base(u.Path) == "index.json":
	case isForge(u.Host) || strings.HasSuffix(strings.TrimRight(repo, "/"), ".git"):
		return parseGit(arg)
	default:
		site, _, _ := strings.Cut(u.Path, "/.well-known/")
		u.Path, u.RawPath = strings.TrimRight(site, "/")+indexPath, ""
	}
	return withURL(WellKnown, u), nil
}

func isForge(host string) bool {
	return slices.Contains([]string{"github.com", "www.github.com", "gitlab.com", "bitbucket.org", "codeberg.org"}, strings.ToLower(host))
}

// parseURL never repeats a URL that it cannot read, since that may hold a password.
func parseURL(raw string) (*url.URL, error) {
	u, err := url.Parse(raw)
	if err != nil || (u.Host == "" && u.Scheme != "file") {
		return nil, errors.New("the URL cannot be read; percent-encode any special character in it")
	}
	return u, nil
}

func withURL(kind Kind, u *url.URL) Origin {
	u.Fragment, u.RawFragment = "", ""
	o := Origin{Kind: kind, URL: public(u)}
	if o.URL != u.String() {
		o.typed = u
	}
	return o
}

// public returns u without credentials. Over HTTP a user name alone is often a token.
func public(u *url.URL) string {
	clean := *u
	clean.User = nil
	if u.User != nil && u.Scheme == "ssh" {
		clean.User = url.User(u.User.Username())
	}
	clean.RawQuery = strings.Join(slices.DeleteFunc(strings.Split(u.RawQuery, "&"), isSecretParameter), "&")
	return clean.String()
}

func isSecretParameter(pair string) bool {
	name, _, _ := strings.Cut(strings.ToLower(pair), "=")
	return slices.ContainsFunc([]string{"token", "key", "sig", "secret", "pass", "auth", "credential", "jwt"}, func(word string) bool {
		return strings.Contains(name, word)
	})
}
