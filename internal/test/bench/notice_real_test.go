//go:build realnifi

package bench

import (
	"testing"

	"github.com/nifikit/nifikit/internal/test/testcluster"
)

// BenchmarkNoticeDelayOnNiFi is BenchmarkNoticeDelay with the time that a real
// NiFi takes to shake hands and list its nodes.
func BenchmarkNoticeDelayOnNiFi(b *testing.B) {
	c := testcluster.Shared(b)
	benchmarkNoticeDelay(b, c.URLs(), c.HTTPClient(c.Admin), c.Followers(b)[0].Address)
}
