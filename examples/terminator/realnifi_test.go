//go:build realnifi

package main

import (
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/nifikit/nifikit/internal/test/testcluster"
)

func TestMain(m *testing.M) { os.Exit(testcluster.Main(m)) }

// The notices are read alike beside every NiFi, so one version is enough.
func TestRealNiFiOnOtherClouds(t *testing.T) {
	if strings.HasPrefix(testcluster.Version(t), "1.") {
		t.Skip("runs on NiFi 2")
	}
	c := testcluster.LivedIn(t)
	followers := c.Followers(t)
	c.Queue(t, 1000)
	var lastNotice sync.Mutex
	t.Run("both", func(t *testing.T) {
		for i, cloud := range []otherCloud{onComputeEngine(), onAzure()} {
			t.Run(cloud.name, func(t *testing.T) {
				t.Parallel()
				cloud.postpones, cloud.lastNotice = true, &lastNotice
				cloud.drain(t, c.Flags(), followers[i].Address)
				if status, held := followers[i].Status(t), followers[i].Queued(t); status != "" || held != 0 {
					t.Errorf("%s is listed as %q, and holds %d FlowFiles", followers[i], status, held)
				}
			})
		}
	})
	c.VerifyNoLoss(t)
	t.Logf("generated %v, queued %v", c.Generated(t), c.Queued(t))
}

// The two drains take a follower each, so that no node has to start again.
func TestRealNiFi(t *testing.T) {
	c := testcluster.LivedIn(t)
	followers := c.Followers(t)
	c.Queue(t, 1000)
	c.Generate(t)
	for i, tt := range []struct {
		name  string
		drain func(t *testing.T, connection []string, node string)
	}{
		{"zone rebalance in the metadata", drainOnZoneRebalance},
		{"repeated and late messages", drainOnRepeatedNotices},
	} {
		t.Run(tt.name, func(t *testing.T) {
			node := followers[i]
			tt.drain(t, c.Flags(), node.Address)
			if status, held := node.Status(t), node.Queued(t); status != "" || held != 0 {
				t.Errorf("%s is listed as %q, and holds %d FlowFiles", node, status, held)
			}
		})
	}
	c.VerifyNoLoss(t)
	t.Logf("generated %v, queued %v", c.Generated(t), c.Queued(t))
}
