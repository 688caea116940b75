//go:build unix

package conformance

import (
	"path/filepath"
	"testing"
)

func TestLoader(t *testing.T) {
	eachCase(t, "loader", func(t *testing.T, c testCase) {
		var want any
		readJSON(t, filepath.Join(c.dir, "expected.json"), &want)
		match(t, "", want, decode[any](t, c.run(t, c.Args...)))
	})
}
