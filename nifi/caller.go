package nifi

import (
	"context"
	"fmt"
)

// Caller is whom NiFi takes the client for, and what that user may do.
type Caller struct {
	// Identity is the name after identity mapping.
	Identity string `json:"identity"`
	// Anonymous is true on an unsecured NiFi.
	Anonymous bool `json:"anonymous"`
	// Controller, Tenants, Policies and System are the rights on those resources.
	Controller Permissions `json:"controller"`
	Tenants    Permissions `json:"tenants"`
	Policies   Permissions `json:"policies"`
	System     Permissions `json:"system"`
}

// Permissions are the rights on one resource. Neither implies the other.
type Permissions struct {
	Read  bool `json:"read"`
	Write bool `json:"write"`
}

// CurrentUser describes the caller.
//
// Endpoint: GET /flow/current-user. Needs read on /flow before NiFi 2.9.
func (c *Client) CurrentUser(ctx context.Context) (Caller, error) {
	var reply callerReply
	if err := c.do(ctx, get("/flow/current-user", needsFlow).withScope(anyNode), &reply); err != nil {
		return Caller{}, fmt.Errorf("read current user: %w", err)
	}
	return Caller{
		Identity: reply.Identity, Anonymous: reply.Anonymous,
		Controller: Permissions(reply.Controller), Tenants: Permissions(reply.Tenants),
		Policies: Permissions(reply.Policies), System: Permissions(reply.System),
	}, nil
}

type callerReply struct {
	Identity   string          `json:"identity"`
	Anonymous  bool            `json:"anonymous"`
	Controller permissionsJSON `json:"controllerPermissions"`
	Tenants    permissionsJSON `json:"tenantsPermissions"`
	Policies   permissionsJSON `json:"policiesPermissions"`
	System     permissionsJSON `json:"systemPermissions"`
}

func (r *callerReply) check() error { return require(r.Identity != "") }

type permissionsJSON struct {
	Read  bool `json:"canRead"`
	Write bool `json:"canWrite"`
}
