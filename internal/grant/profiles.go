package grant

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A profile is what a common program needs and no audit of a skill can see. Each field is a list with commas.
//
// A login is only read where the program allows that, since settings that a skill could
// write would later be obeyed outside the sandbox.
type profile struct{ programs, hosts, env, read, write string }

var profiles = [...]profile{
	{
		programs: "aws",
		hosts:    "*.amazonaws.com, *.api.aws",
		env:      "AWS_PROFILE, AWS_REGION, AWS_DEFAULT_REGION, AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN",
		read:     "~/.aws",
		write:    "~/.aws/cli/cache, ~/.aws/sso/cache",
	},
	{
		programs: "az",
		hosts:    "management.azure.com, login.microsoftonline.com, graph.microsoft.com",
		write:    "~/.azure",
	},
	{programs: "cargo", read: "~/.rustup"},
	{
		programs: "gcloud, gsutil, bq",
		hosts:    "*.googleapis.com, accounts.google.com",
		env:      "CLOUDSDK_CORE_PROJECT, GOOGLE_CLOUD_PROJECT",
		write:    "~/.config/gcloud",
	},
	{
		programs: "gh",
		hosts:    "github.com, *.github.com, *.githubusercontent.com",
		env:      "GH_TOKEN, GITHUB_TOKEN, GH_HOST, GH_REPO",
		read:     "~/.config/gh, ~/.gitconfig, ~/.config/git",
	},
	{programs: "git", hosts: "github.com, gitlab.com, bitbucket.org, codeberg.org", read: "~/.gitconfig, ~/.config/git"},
	{programs: "glab", hosts: "gitlab.com", env: "GITLAB_TOKEN, GITLAB_HOST", read: "~/.config/glab-cli, ~/.gitconfig, ~/.config/git"},
	{
		programs: "gog",
		hosts:    "*.googleapis.com, accounts.google.com",
		env:      "GOG_ACCOUNT, GOG_KEYRING_BACKEND, GOG_KEYRING_PASSWORD",
		write:    "~/.config/gogcli, ~/Library/Application Support/gogcli",
	},
	{programs: "kubectl, helm", read: "~/.kube"},
	{programs: "npm, npx, pnpm, yarn, bun, bunx", read: "~/.npmrc"},
	{
		programs: "op",
		hosts:    "*.1password.com, *.1password.ca, *.1password.eu, *.1passwordusercontent.com",
		env:      "OP_ACCOUNT, OP_SERVICE_ACCOUNT_TOKEN",
		write:    "~/.config/op, ~/.op",
	},
	{programs: "pip, pip3, pipx, uv, uvx", read: "~/.config/pip, ~/.config/uv"},
}

func (p profile) name() string { return split(p.programs)[0] }

func profileOf(program string) (profile, bool) {
	program = strings.TrimSuffix(strings.ToLower(filepath.Base(program)), ".exe")
	for _, p := range profiles {
		if slices.Contains(split(p.programs), program) {
			return p, true
		}
	}
	return profile{}, false
}

// Programs names the profiles.
func Programs() []string {
	names := make([]string, len(profiles))
	for i, p := range profiles {
		names[i] = p.name()
	}
	return names
}

// Profile returns the hosts of a common program, and those of its variables and login folders
// that exist here. It takes a name or a path, such as a command's first word.
func (s *Store) Profile(program string) (Offer, bool) {
	p, ok := profileOf(program)
	if !ok {
		return Offer{}, false
	}
	g := s.grantable(Grant{Hosts: split(p.hosts), Env: split(p.env), Read: split(p.read), Write: split(p.write)})
	absent := func(path string) bool {
		_, err := os.Stat(path)
		return err != nil
	}
	unset := func(name string) bool {
		_, set := s.cfg.Getenv(name)
		return !set
	}
	g.Env, g.Read, g.Write = drop(g.Env, unset), drop(g.Read, absent), drop(g.Write, absent)
	return Offer{g, p.name()}, true
}

func split(list string) []string { return drop(strings.Split(list, ", "), among([]string{""})) }
