//go:build realnifi

package bench

import (
	"os"
	"testing"

	"github.com/nifikit/nifikit/internal/testcluster"
)

func TestMain(m *testing.M) { os.Exit(testcluster.Main(m)) }
