//go:build !unix

package program

import "os/exec"

// checkOwner passes every path: access control lists are not read.
func checkOwner(string) error { return nil }

func cancelWithChildren(*exec.Cmd) {}
