package sandbox

import (
	"errors"
	"os/exec"
)

const wayForward = "pick another back end with " + EnvBackend + " (seatbelt, docker, podman)"

func role(arg string) func() int {
	if arg == janitorArg {
		return janitorMain
	}
	return nil
}

func choose(name string, c Container) (Backend, error) {
	switch name {
	case Docker, Podman:
		return newEngine(name, c)
	case Native, Bubblewrap, Landlock:
		return nil, unavailable(name, errors.New("it needs Linux"))
	}
	program, err := exec.LookPath("/usr/bin/sandbox-exec")
	if err != nil {
		return nil, unavailable(Seatbelt, err)
	}
	return seatbelt{program}, nil
}
