package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
)

// The first argument with which this program starts itself again.
const (
	helperArg    = "--sandbox-helper"
	janitorArg   = "--sandbox-janitor"
	forwarderArg = "--sandbox-forwarder"
)

var initialised atomic.Bool

// A helper never returns from here, and so skips the start-up of the packages that come later.
func init() {
	if len(os.Args) > 1 {
		if main := role(os.Args[1]); main != nil {
			os.Exit(main())
		}
	}
}

// Init lets Choose succeed. By it a program agrees to be started again as a sandbox helper.
func Init() { initialised.Store(true) }

// Choose returns the back end named by EnvBackend or else by preference. With
// neither, or "auto", it is the strongest that works here without a container.
func Choose(preference string, c Container) (Backend, error) {
	if !initialised.Load() {
		return nil, fmt.Errorf("%w: the program did not call sandbox.Init", ErrUnavailable)
	}
	name := strings.ToLower(cmp.Or(strings.TrimSpace(os.Getenv(EnvBackend)), strings.TrimSpace(preference)))
	switch name {
	case "auto":
		name = ""
	case "bwrap":
		name = Bubblewrap
	case "", Native, Bubblewrap, Landlock, Docker, Podman, Seatbelt:
	default:
		return nil, fmt.Errorf("%w: there is no back end %q; choose auto, native, bubblewrap, landlock, docker, podman or seatbelt", ErrUnavailable, name)
	}
	return choose(name, c)
}
