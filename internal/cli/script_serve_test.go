package cli

import (
	"net/http/httptest"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/knack-skills/knack/internal/registry"
	"github.com/knack-skills/knack/internal/registrytest"
)

// serveCommand starts a real registry and makes it the default:
//
//	serve HANDLE...    sets $TOKEN_handle for each of these users
func serveCommand(t *testing.T) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, neg bool, handles []string) {
		if neg {
			ts.Fatalf("usage: serve HANDLE...")
		}
		r := registrytest.Open(t, registry.Options{})
		server := httptest.NewServer(r)
		ts.Defer(server.Close)
		ts.Setenv("CLAWHUB_URL", server.URL)
		for _, handle := range handles {
			ts.Setenv("TOKEN_"+handle, r.Token(t, handle))
		}
	}
}
