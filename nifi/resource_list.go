package nifi

import (
	"context"
	"fmt"
)

// NamedResource is a resource that exists in a NiFi, with its display name.
type NamedResource struct {
	Resource Resource `json:"resource"`
	Name     string   `json:"name"`
}

// Resources lists what policies can be put on, except funnels. It gives names
// even of components that the caller may not read.
//
// Endpoint: GET /resources. Needs read on /resources, which no one has at first.
func (c *Client) Resources(ctx context.Context) ([]NamedResource, error) {
	var reply resourcesReply
	if err := c.do(ctx, get("/resources", "read on /resources"), &reply); err != nil {
		return nil, fmt.Errorf("list resources: %w", err)
	}
	resources := make([]NamedResource, len(reply.Resources))
	for i, r := range reply.Resources {
		resources[i] = NamedResource(r)
	}
	return resources, nil
}

type resourcesReply struct {
	Resources []struct {
		Resource Resource `json:"identifier"`
		Name     string   `json:"name"`
	} `json:"resources"`
}

func (r *resourcesReply) check() error { return require(r.Resources != nil) }
