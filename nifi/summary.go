package nifi

import (
	"context"
	"fmt"
)

// Summary is the size of a cluster.
type Summary struct {
	// Clustered is false for a standalone NiFi, whose counts are zero.
	Clustered      bool `json:"clustered"`
	ConnectedNodes int  `json:"connectedNodes"`
	TotalNodes     int  `json:"totalNodes"`
}

// Summary counts the members, as a connected node sees them.
//
// Endpoint: GET /flow/cluster/summary. Needs read on /flow.
func (c *Client) Summary(ctx context.Context) (Summary, error) {
	var reply summaryReply
	if err := c.do(ctx, summaryRequest(), &reply); err != nil {
		return Summary{}, fmt.Errorf("read cluster summary: %w", err)
	}
	s := reply.Summary
	return Summary{Clustered: s.Clustered, ConnectedNodes: s.ConnectedNodeCount, TotalNodes: s.TotalNodeCount}, nil
}

func summaryRequest() request { return get("/flow/cluster/summary", needsFlow) }

type summaryReply struct {
	Summary *struct {
		Clustered          bool `json:"clustered"`
		ConnectedToCluster bool `json:"connectedToCluster"`
		ConnectedNodeCount int  `json:"connectedNodeCount"`
		TotalNodeCount     int  `json:"totalNodeCount"`
	} `json:"clusterSummary"`
}

func (r *summaryReply) check() error {
	if r.Summary != nil && r.Summary.Clustered && !r.Summary.ConnectedToCluster {
		return ErrNotConnected
	}
	return require(r.Summary != nil)
}
