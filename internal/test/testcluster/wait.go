package testcluster

import (
	"fmt"
	"net/http"
	"time"
)

const (
	// patience covers an official release starting three times over on a busy machine.
	patience     = 10 * time.Minute
	pollInterval = 250 * time.Millisecond
	// settling is the longest that a running cluster may refuse a request.
	settling = 90 * time.Second
)

// await repeats try until it returns nil. It gives up at once on a refusal that
// time will not mend. If nodes are starting, it is more patient, but gives up
// as soon as one of them has failed.
func (c *Cluster) await(what string, starting []*Node, try func() error) error {
	limit := settling
	if len(starting) > 0 {
		limit = patience
	}
	deadline := time.Now().Add(limit)
	for attempt := 0; ; attempt++ {
		err := try()
		if err == nil {
			return nil
		}
		if status := statusOf(err); len(starting) == 0 && (status == http.StatusBadRequest || status == http.StatusForbidden) {
			return err
		}
		if attempt%8 == 0 { // reading logs takes time from the nodes
			if failure := c.failure(starting); failure != nil {
				return failure
			}
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("waited %s for %s: %w", limit, what, err)
		}
		time.Sleep(pollInterval)
	}
}

func (c *Cluster) failure(nodes []*Node) error {
	for _, n := range nodes {
		if err := n.failure(); err != nil {
			return err
		}
	}
	return c.zooKeeperFailure()
}

// waitAnswering waits until each node's API is up, whomever it admits.
func (c *Cluster) waitAnswering(nodes []*Node) error {
	return c.await("the API", nodes, func() error {
		for _, n := range nodes {
			err := n.call(http.MethodGet, "/flow/about", nil, nil)
			if status := statusOf(err); err != nil && status != http.StatusUnauthorized && status != http.StatusForbidden {
				return err
			}
		}
		return nil
	})
}
