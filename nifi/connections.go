package nifi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

const connectionRoute = "/connections/{id}"

// A LoadBalanceStrategy says on which node a connection's FlowFiles wait. The
// set is open.
type LoadBalanceStrategy string

// The strategies.
const (
	DoNotLoadBalance     LoadBalanceStrategy = "DO_NOT_LOAD_BALANCE"
	RoundRobin           LoadBalanceStrategy = "ROUND_ROBIN"
	PartitionByAttribute LoadBalanceStrategy = "PARTITION_BY_ATTRIBUTE"
	SingleNode           LoadBalanceStrategy = "SINGLE_NODE"
)

// LoadBalancing is how a connection spreads its FlowFiles over a cluster.
type LoadBalancing struct {
	Strategy LoadBalanceStrategy `json:"strategy"`
	// Attribute matters only to [PartitionByAttribute], but NiFi keeps it under
	// any strategy. It is nil if there is none; NiFi's interface stores "".
	Attribute *string `json:"attribute,omitempty"`
}

// Equal reports whether NiFi would store the same for both.
func (b LoadBalancing) Equal(other LoadBalancing) bool {
	if b.Attribute == nil || other.Attribute == nil {
		return b == other
	}
	return b.Strategy == other.Strategy && *b.Attribute == *other.Attribute
}

// A Connection is the queue between two components of the flow.
type Connection struct {
	ID string `json:"id"`
	// Hidden is true if the caller may not read both ends. Only ID is set then.
	Hidden bool `json:"hidden,omitempty"`
	// Writable is true if the caller may write both ends, and so the connection.
	Writable      bool          `json:"writable"`
	LoadBalancing LoadBalancing `json:"loadBalancing,omitzero"`
	// Moving is true while a node holds FlowFiles that are bound for another. They
	// may be stuck. It is never true under [DoNotLoadBalance].
	Moving bool `json:"moving,omitempty"`
}

// Connection reads one connection. The error matches [ErrNotFound] if there is none.
//
// Endpoint: GET /connections/{id}. Needs read on its source and its destination.
func (c *Client) Connection(ctx context.Context, id string) (Connection, error) {
	entity, err := c.readConnection(ctx, id)
	if err != nil {
		return Connection{}, fmt.Errorf("read connection %q: %w", id, err)
	}
	return entity.connection(), nil
}

// Connections lists the connections that lie directly in these process groups,
// ordered by id. A group that does not exist has none.
//
// Endpoint: GET /flow/process-groups/{id} for each group. Needs read on /flow.
func (c *Client) Connections(ctx context.Context, groupIDs ...string) ([]Connection, error) {
	groups, err := readGroups(ctx, groupIDs, c.do)
	if err != nil {
		return nil, fmt.Errorf("list connections: %w", err)
	}
	var connections []Connection
	for _, group := range groups {
		connections = append(connections, mapSlice(group.Connections, connectionJSON.connection)...)
	}
	slices.SortFunc(connections, func(a, b Connection) int { return strings.Compare(a.ID, b.ID) })
	return connections, nil
}

// ChangeLoadBalancing reads a connection, and stores what change makes of its
// load balancing, unless that is the same. After a conflict, or a write in doubt,
// it reads and calls change again. It returns the connection as it then is.
//
// Both ends may be running. Any change, even of an unused attribute, makes each
// node deal its whole queue out again, and marks a versioned group as modified.
//
// Endpoints: GET and PUT /connections/{id}. Needs read and write on its source and
// its destination.
func (c *Client) ChangeLoadBalancing(ctx context.Context, id string, change func(LoadBalancing) LoadBalancing) (Connection, error) {
	var entity connectionJSON
	err := converge(ctx, func(bool) (err error) {
		if entity, err = c.readConnection(ctx, id); err != nil {
			return err
		}
		stored := entity.connection().LoadBalancing
		wanted := change(stored)
		if wanted.Equal(stored) {
			return nil
		}
		// NiFi refuses most other fields while the destination runs, even unchanged.
		var body balancingChangeJSON
		body.Revision, body.Component.ID = entity.Revision, id
		body.Component.Strategy, body.Component.Attribute = cmp.Or(wanted.Strategy, DoNotLoadBalance), wanted.Attribute
		entity = connectionJSON{}
		return c.do(ctx, write(http.MethodPut, connectionRoute, "write on the connection's source and destination").withID(id).withJSON(body), &entity)
	})
	if err != nil {
		return Connection{}, fmt.Errorf("change the load balancing of connection %q: %w", id, err)
	}
	return entity.connection(), nil
}

func (c *Client) readConnection(ctx context.Context, id string) (entity connectionJSON, err error) {
	err = c.do(ctx, get(connectionRoute, "read on the connection's source and destination").withID(id), &entity)
	if err == nil && entity.Component == nil { // a cluster withholds what any one node would
		err = ErrHidden
	}
	if errors.Is(err, ErrNotFound) {
		err = fmt.Errorf("%w: check the id, which NiFi shows in the connection's settings", err)
	}
	return entity, err
}
