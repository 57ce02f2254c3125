//go:build !linux

package testcluster

import (
	"errors"
	"os/exec"
)

func nodeHost(int) string { return "127.0.0.1" }

func dieWithParent(*exec.Cmd) {}

func startFavoured(cmd *exec.Cmd) (*process, error) { return startProcess(cmd) }

func isolate(*exec.Cmd) bool { return false }

func raiseLoopback() error { return errors.ErrUnsupported }
