package nifi

import (
	"context"
	"errors"
	"net/url"

	"golang.org/x/sync/errgroup"
)

// A sendFunc sends a request to the cluster, or to one node.
type sendFunc func(context.Context, request, reply) error

func groupFlowRequest(id string) request {
	return get("/flow/process-groups/{id}", needsFlow).withID(id).withQuery(url.Values{"uiOnly": {"true"}})
}

// readGroups reads what lies directly in each group. One that has been deleted
// meanwhile is empty.
func readGroups(ctx context.Context, ids []string, send sendFunc) ([]componentsJSON, error) {
	groups := make([]componentsJSON, len(ids))
	reading, ctx := errgroup.WithContext(ctx)
	reading.SetLimit(maxGroupReads)
	for i, id := range ids {
		reading.Go(func() error {
			var contents componentsReply
			err := send(ctx, groupFlowRequest(id), &contents)
			if groups[i] = contents.Group.Flow; errors.Is(err, ErrNotFound) {
				return nil
			}
			return err
		})
	}
	return groups, reading.Wait()
}

type componentsReply struct {
	Group struct {
		Flow componentsJSON `json:"flow"`
	} `json:"processGroupFlow"`
}

func (r *componentsReply) check() error { return require(r.Group.Flow.Connections != nil) }

type componentsJSON struct {
	Connections []connectionJSON `json:"connections"`
	Processors  []runnableJSON   `json:"processors"`
	InputPorts  []runnableJSON   `json:"inputPorts"`
	Remotes     []struct {
		ID     string `json:"id"`
		Status struct {
			Name         string `json:"name"`
			Transmission string `json:"transmissionStatus"`
		} `json:"status"`
	} `json:"remoteProcessGroups"`
}

// A versionJSON is a revision without a client id, which would let a write pass
// whatever its version.
type versionJSON struct {
	Version int64 `json:"version"`
}

// A runnableJSON is a processor or a port, as far as it shows without a permission.
type runnableJSON struct {
	ID                string      `json:"id"`
	Revision          versionJSON `json:"revision"`
	AllowRemoteAccess bool        `json:"allowRemoteAccess"`
	Status            struct {
		Name      string `json:"name"`
		RunStatus string `json:"runStatus"`
	} `json:"status"`
}

func (r *runnableJSON) check() error { return require(r.ID != "") }

type runStatusJSON struct {
	Revision     versionJSON `json:"revision"`
	State        string      `json:"state"`
	Acknowledged bool        `json:"disconnectedNodeAcknowledged"`
}

type connectionJSON struct {
	ID          string      `json:"id"`
	Revision    versionJSON `json:"revision"`
	Permissions struct {
		CanWrite bool `json:"canWrite"`
	} `json:"permissions"`
	SourceID      string `json:"sourceId"`
	SourceGroupID string `json:"sourceGroupId"`
	DestinationID string `json:"destinationId"`
	Component     *struct {
		balancingJSON
		Status string `json:"loadBalanceStatus"`
	} `json:"component"`
}

func (c *connectionJSON) check() error { return require(c.ID != "") }

func (c connectionJSON) connection() Connection {
	if c.Component == nil {
		return Connection{ID: c.ID, Hidden: true}
	}
	return Connection{
		ID: c.ID, Writable: c.Permissions.CanWrite, Moving: c.Component.Status == "LOAD_BALANCE_ACTIVE",
		LoadBalancing: LoadBalancing{Strategy: c.Component.Strategy, Attribute: c.Component.Attribute},
	}
}

type balancingJSON struct {
	ID        string              `json:"id"`
	Strategy  LoadBalanceStrategy `json:"loadBalanceStrategy"`
	Attribute *string             `json:"loadBalancePartitionAttribute,omitempty"`
}

type balancingChangeJSON struct {
	Revision  versionJSON   `json:"revision"`
	Component balancingJSON `json:"component"`
}
