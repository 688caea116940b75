//go:build !amd64 && !arm64

package sandbox

import "errors"

func applySeccomp(int, bool, int) error {
	return errors.New("there is a filter only for amd64 and arm64")
}
