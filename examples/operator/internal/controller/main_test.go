//go:build !realnifi

package controller

import (
	"testing"

	"github.com/nifikit/nifikit/examples/operator/internal/testenv"
)

func TestMain(m *testing.M) {
	prepareMain()
	defer testenv.Stop()
	m.Run()
}
