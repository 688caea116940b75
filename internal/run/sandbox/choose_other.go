//go:build !linux && !darwin

package sandbox

import "fmt"

func role(string) func() int { return nil }

func choose(string, Container) (Backend, error) {
	return nil, fmt.Errorf("%w: this system has none; run knack on Linux or macOS, or under WSL 2", ErrUnavailable)
}
