package cli

import (
	"context"
	"strconv"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/knack-skills/knack/config"
	"github.com/knack-skills/knack/internal/gateway"
)

// adoptGateway sets $PORT to that of the gateway in the background, and stops
// whichever runs when the script ends:
//
//	adopt-gateway
func adoptGateway(ts *testscript.TestScript, _ bool, _ []string) {
	home := ts.Getenv("HOME")
	paths, err := config.Locate(config.Options{Environ: []string{"HOME=" + home, "USERPROFILE=" + home}})
	ts.Check(err)
	ts.Defer(func() {
		if client, _ := gateway.Running(paths); client != nil {
			_ = client.Stop(context.Background(), paths)
		}
	})
	client, err := gateway.Running(paths)
	if client == nil {
		ts.Fatalf("no gateway runs: %v", err)
	}
	ts.Setenv("PORT", strconv.Itoa(client.Address().Port))
}
