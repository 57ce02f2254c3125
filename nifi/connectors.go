package nifi

import (
	"context"
	"errors"
	"fmt"
)

// Connector is a flow that NiFi 2.11 and later run outside the root group.
// An offload does not wait for a connector's queues.
type Connector struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Connectors lists the cluster's connectors. A NiFi that predates them has none.
//
// Endpoint: GET /flow/connectors. Needs read on /flow.
func (c *Client) Connectors(ctx context.Context) ([]Connector, error) {
	var reply connectorsReply
	if err := c.do(ctx, connectorsRequest(), &reply); err != nil && !errors.Is(err, errUnknownRoute) {
		return nil, fmt.Errorf("list connectors: %w", err)
	}
	var connectors []Connector
	for _, connector := range reply.Connectors {
		connectors = append(connectors, Connector{ID: connector.ID, Name: connector.Status.Name})
	}
	return connectors, nil
}

func connectorsRequest() request { return get("/flow/connectors", needsFlow) }

type connectorsReply struct {
	Connectors []struct {
		ID     string     `json:"id"`
		Status statusJSON `json:"status"`
	} `json:"connectors"`
}

func (r *connectorsReply) check() error { return require(r.Connectors != nil) }
