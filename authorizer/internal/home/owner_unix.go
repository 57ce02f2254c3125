//go:build unix

package home

import (
	"os"
	"syscall"
)

func ownershipOf(path string) (ownership, bool) {
	info, err := os.Stat(path)
	if err != nil {
		return ownership{}, false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return ownership{}, false
	}
	return ownership{int(stat.Uid), info.Mode()}, true
}
