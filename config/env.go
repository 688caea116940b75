package config

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"strconv"
	"strings"

	"github.com/knack-skills/knack/internal/json5"
)

// environment holds variables under the platform's rule for letter case.
type environment struct{ vars map[string]string }

func newEnvironment(environ []string) *environment {
	if environ == nil {
		environ = os.Environ()
	}
	e := &environment{make(map[string]string, len(environ))}
	for _, pair := range environ {
		if name, value, ok := strings.Cut(pair, "="); ok {
			e.set(name, value)
		}
	}
	return e
}

func envKey(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

func (e *environment) set(name, value string) { e.vars[envKey(name)] = value }

// get returns a trimmed value, for variables where blank means unset.
func (e *environment) get(name string) string { return strings.TrimSpace(e.vars[envKey(name)]) }

// Getenv looks for a variable in the process, then in .env in the working
// directory, then in .env in the state directory, then in env.vars.
func (c *Config) Getenv(name string) (string, bool) {
	value, ok := c.env.vars[envKey(name)]
	return value, ok
}

func (c *Config) addDotenv(path string, allowed func(name string) bool) {
	content, err := readText(path, mebibyte)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, errNotRegular): // .env is often a Python environment
		return
	case err != nil:
		c.Warnings = append(c.Warnings, Warning{
			Code: "env-file-unreadable", Path: path,
			Message: "its variables were not loaded: " + err.Error(),
			Fix:     "make the file readable, or remove it",
		})
		return
	}
	for name, value := range parseDotenv(string(content)) {
		if _, taken := c.Getenv(name); !taken && allowed(name) && !RefusedEnv(name) {
			c.env.set(name, value)
		}
	}
}

// addConfigVars adds env.vars, whose values may use the variables from elsewhere.
func (c *Config) addConfigVars() error {
	var vars map[string]string
	if err := c.Decode("env.vars", &vars); err != nil {
		return err
	}
	for name, value := range vars {
		value, unset := expand(value, c.variable)
		if unset != "" || strings.TrimSpace(value) == "" || c.env.get(name) != "" || RefusedEnv(name) {
			delete(vars, name)
			continue
		}
		vars[name] = value
	}
	for name, value := range vars {
		c.env.set(name, value)
	}
	return nil
}

func (c *Config) variable(name string) string {
	value, _ := c.Getenv(name)
	return value
}

// substitute fills in the variables of every string under n.
func (c *Config) substitute(n *node, path keyPath) {
	for i, item := range n.items {
		c.substitute(item, append(path, strconv.Itoa(i)))
	}
	for _, key := range n.keys {
		c.substitute(n.members[key], append(path, key))
	}
	if n.Kind != json5.String {
		return
	}
	if n.text, n.unset = expand(n.Text, c.variable); n.unset != "" {
		c.warn(n.site, "unset-variable", path.String()+" uses ${"+n.unset+"}, which is not set",
			"set "+n.unset+" in the environment, or in .env in "+c.Paths.State)
	}
}

// expand replaces ${NAME} with its value and $${NAME} with ${NAME}. A variable
// with no value stays as written, and the first such one is named.
func expand(s string, value func(name string) string) (expanded, unset string) {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(s, "${")
		if !found {
			break
		}
		name := leadingVarName(after)
		if name == "" || !strings.HasPrefix(after[len(name):], "}") {
			out.WriteString(before + "${")
			s = after
			continue
		}
		before, escaped := strings.CutSuffix(before, "$")
		replacement := ""
		if !escaped {
			if replacement = value(name); replacement == "" && unset == "" {
				unset = name
			}
		}
		if replacement == "" {
			replacement = "${" + name + "}"
		}
		out.WriteString(before + replacement)
		s = after[len(name)+1:]
	}
	if out.Len() == 0 {
		return s, unset
	}
	return out.String() + s, unset
}

// leadingVarName returns the upper-case variable name that s starts with, or "".
func leadingVarName(s string) string {
	for i, r := range s {
		if r != '_' && (r < 'A' || r > 'Z') && (i == 0 || r < '0' || r > '9') {
			return s[:i]
		}
	}
	return s
}
