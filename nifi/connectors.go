package nifi

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// noConnectorsPeriod is how long a node that predates connectors is not asked
// for them again. No upgrade is that quick.
const noConnectorsPeriod = 5 * time.Second

// Connector is a flow that NiFi 2.9 and later run outside the root group.
// An offload neither stops a connector nor waits for its queues.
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

// connectorsAt returns the status of each connector, as one node gives it.
func (c *Client) connectorsAt(ctx context.Context, e *endpoint) ([]statusJSON, error) {
	if at := e.predatedConnectors.Load(); at != nil && time.Since(*at) < noConnectorsPeriod {
		return nil, nil
	}
	var reply connectorsReply
	err := c.send(ctx, e, connectorsRequest(), &reply)
	if errors.Is(err, errUnknownRoute) {
		e.predatedConnectors.Store(new(time.Now()))
		return nil, nil
	}
	var statuses []statusJSON
	for _, connector := range reply.Connectors {
		statuses = append(statuses, connector.Status)
	}
	return statuses, err
}

// connectorRuns takes a status that it does not know for one that runs. An
// update stops a connector's flow first, and leaves it so in the last two.
func connectorRuns(runStatus string) bool {
	return !slices.Contains([]string{"STOPPED", "UPDATED", "UPDATE_FAILED"}, runStatus)
}

func connectorsRequest() request { return get("/flow/connectors", needsFlow) }

type connectorsReply struct {
	Connectors []struct {
		ID     string     `json:"id"`
		Status statusJSON `json:"status"`
	} `json:"connectors"`
}

func (r *connectorsReply) check() error { return require(r.Connectors != nil) }
