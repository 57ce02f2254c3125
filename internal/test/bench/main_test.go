//go:build realnifi

package bench

import (
	"os"
	"testing"

	"github.com/nifikit/nifikit/internal/test/testcluster"
)

func TestMain(m *testing.M) { os.Exit(testcluster.Main(m)) }
