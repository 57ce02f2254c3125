package nifi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
)

const (
	needsReadTenants  = "read on /tenants"
	needsWriteTenants = "write on /tenants"
)

// Tenant is a [User] or a [Group]. Only its ID is used.
type Tenant interface {
	ref() (tenantKind, string)
}

// Member is a user in a group, a group of a user, or a tenant in a policy.
type Member struct {
	ID string `json:"id"`
	// Name is the identity or group name. It is empty if Hidden or Dangling.
	Name string `json:"name,omitempty"`
	// Hidden is true if the caller lacks read on /tenants.
	Hidden bool `json:"hidden,omitempty"`
	// Dangling is true if NiFi knows no tenant with this id. It may come back,
	// from a directory or a backup.
	Dangling bool `json:"dangling,omitempty"`
}

// PolicyRef names a policy without its members.
type PolicyRef struct {
	ID string `json:"id"`
	// Resource and Action are empty if Hidden.
	Resource Resource `json:"resource,omitempty"`
	Action   Action   `json:"action,omitempty"`
	// Hidden is true if the caller may not read the policy.
	Hidden bool `json:"hidden,omitempty"`
}

// A tenantKind is the route of users or of groups, whose endpoints are alike.
type tenantKind string

const (
	userKind  tenantKind = "/tenants/users"
	groupKind tenantKind = "/tenants/user-groups"
)

func (k tenantKind) byID(method, id string) request {
	if method == http.MethodGet {
		return get(string(k)+"/{id}", needsReadTenants).withID(id)
	}
	return write(method, string(k)+"/{id}", needsWriteTenants).withID(id)
}

func (c *Client) listTenants(ctx context.Context, kind tenantKind) ([]tenantJSON, error) {
	reply := tenantsReply{kind: kind}
	if err := c.do(ctx, get(string(kind), needsReadTenants), &reply); err != nil {
		return nil, err
	}
	tenants := reply.list()
	slices.SortFunc(tenants, func(a, b tenantJSON) int { return cmp.Compare(a.Component.Identity, b.Component.Identity) })
	return tenants, nil
}

// readTenant turns to the list where a failed read by id proves nothing: a group
// with a dangling member is a 404 too, and a garbled id finds nobody, or another.
func (c *Client) readTenant(ctx context.Context, kind tenantKind, id string) (tenantJSON, error) {
	var tenant tenantJSON
	req := kind.byID(http.MethodGet, id)
	err := c.do(ctx, req, &tenant)
	mayDangle := kind == groupKind && errors.Is(err, ErrNotFound)
	missed := err != nil || tenant.ID != id
	garbled := req.err == nil && !survivesURL(id) && missed
	if !mayDangle && !garbled {
		return tenant, err
	}
	tenants, listErr := c.listTenants(ctx, kind)
	if listErr != nil {
		return tenantJSON{}, listErr
	}
	if i := slices.IndexFunc(tenants, func(t tenantJSON) bool { return t.ID == id }); i >= 0 {
		tenants[i].garbled = garbled
		return tenants[i], nil
	}
	if garbled {
		err = ErrNotFound
	}
	return tenantJSON{}, err
}

// findTenant narrows NiFi's search, which matches any part of a name in any case.
func (c *Client) findTenant(ctx context.Context, kind tenantKind, name string) (tenantJSON, error) {
	if name == "" { // it would match everyone
		return tenantJSON{}, invalidf("the name is empty")
	}
	reply := tenantsReply{kind: kind}
	req := get("/tenants/search-results", needsReadTenants).withQuery(url.Values{"q": {searchTerm(name)}})
	if err := c.do(ctx, req, &reply); err != nil {
		return tenantJSON{}, err
	}
	switch matches := slices.DeleteFunc(reply.list(), func(t tenantJSON) bool { return t.Component.Identity != name }); len(matches) {
	case 0:
		return tenantJSON{}, ErrNotFound
	case 1:
		return c.readTenant(ctx, kind, matches[0].ID)
	}
	return tenantJSON{}, fmt.Errorf("%w: several providers have this name, as when LDAP gets a local one's: delete the local one, or NiFi does not start again", ErrAmbiguous)
}

func (c *Client) createTenant(ctx context.Context, kind tenantKind, name string, memberIDs []string) (tenantJSON, error) {
	if err := errors.Join(checkName("name", name), checkIDs(memberIDs)); err != nil {
		return tenantJSON{}, err
	}
	req := write(http.MethodPost, string(kind), needsWriteTenants).withJSON(newEntity(0, componentWrite{Identity: name, Users: idList(memberIDs)}))
	var tenant tenantJSON
	err := create(ctx,
		func() error { return c.do(ctx, req, &tenant) },
		func() (ours bool, err error) {
			tenant, err = c.findTenant(ctx, kind, name)
			return err == nil && containsAll(memberIDsOf(tenant.Component.Users), memberIDs), err
		})
	return tenant, err
}

// updateTenant reads a tenant and writes what edit makes of its name and
// members, unless that is no change. It starts again on a conflict.
func (c *Client) updateTenant(ctx context.Context, kind tenantKind, id string, edit func(name string, memberIDs []string) (string, []string)) (tenantJSON, error) {
	var tenant tenantJSON
	err := converge(ctx, func(bool) (err error) {
		if tenant, err = c.readTenant(ctx, kind, id); err != nil {
			return err
		}
		before := memberIDsOf(tenant.Component.Users)
		name, after := edit(tenant.Component.Identity, before)
		if name == tenant.Component.Identity && slices.Equal(before, after) {
			return nil
		}
		if err := checkWritable(tenant, after); err != nil {
			return err
		}
		body := newEntity(tenant.Revision.Version, componentWrite{ID: id, Identity: name, Users: idList(after)})
		tenant = tenantJSON{}
		return c.do(ctx, kind.byID(http.MethodPut, id).withJSON(body), &tenant)
	})
	return tenant, err
}

func checkWritable(tenant tenantJSON, memberIDs []string) error {
	if tenant.readOnly() {
		return ErrReadOnly
	}
	if tenant.garbled {
		return garbledID(tenant.ID)
	}
	for _, member := range members(tenant.Component.Users) {
		if member.Dangling && slices.Contains(memberIDs, member.ID) {
			return fmt.Errorf("%w: restore the user with id %q, or remove it from the group first", ErrDanglingMember, member.ID)
		}
	}
	return nil
}

func (c *Client) renameTenant(ctx context.Context, kind tenantKind, id, name string) (tenantJSON, error) {
	if err := checkName("name", name); err != nil {
		return tenantJSON{}, err
	}
	return c.updateTenant(ctx, kind, id, func(_ string, memberIDs []string) (string, []string) { return name, memberIDs })
}

func (c *Client) deleteTenant(ctx context.Context, kind tenantKind, id string) error {
	return c.deleteEntity(ctx, kind.byID(http.MethodDelete, id), func() (int64, error) {
		tenant, err := c.readTenant(ctx, kind, id)
		if err == nil {
			err = checkWritable(tenant, nil)
		}
		return tenant.Revision.Version, err
	})
}
