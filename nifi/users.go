package nifi

import (
	"context"
	"fmt"
)

// User is a person or a machine that NiFi knows.
type User struct {
	ID string `json:"id"`
	// Identity is the name after identity mapping. Case and spaces count.
	Identity string `json:"identity"`
	// ReadOnly is true if the user comes from a provider such as LDAP.
	ReadOnly bool `json:"readOnly,omitempty"`
	// Groups are those that list the user.
	Groups []Member `json:"groups,omitempty"`
	// Policies are those that list the user or one of its groups; NiFi does not
	// say which.
	Policies []PolicyRef `json:"policies,omitempty"`
}

func (u User) ref() (tenantKind, string) { return userKind, u.ID }

// Users lists all users, ordered by identity. A cluster shows only those that
// all its connected nodes hold.
//
// Endpoint: GET /tenants/users. Needs read on /tenants.
func (c *Client) Users(ctx context.Context) ([]User, error) {
	tenants, err := c.listTenants(ctx, userKind)
	if err != nil {
		return nil, fmt.Errorf("list users: %w", err)
	}
	return mapSlice(tenants, userOf), nil
}

// FindUser returns the user with exactly this identity, or [ErrNotFound]. If
// two providers have it, the error is [ErrAmbiguous].
// It finds any name that NiFi holds, even one that [Client.CreateUser] refuses.
//
// Endpoints: GET /tenants/search-results and /tenants/users/{id}. Needs read
// on /tenants.
func (c *Client) FindUser(ctx context.Context, identity string) (User, error) {
	tenant, err := c.findTenant(ctx, userKind, identity)
	if err != nil {
		return User{}, fmt.Errorf("find user %q: %w", identity, err)
	}
	return userOf(tenant), nil
}

// UserByID returns the user with this id, or [ErrNotFound].
//
// Endpoint: GET /tenants/users/{id}. Needs read on /tenants.
func (c *Client) UserByID(ctx context.Context, id string) (User, error) {
	tenant, err := c.readTenant(ctx, userKind, id)
	if err != nil {
		return User{}, fmt.Errorf("read user with id %q: %w", id, err)
	}
	return userOf(tenant), nil
}

// CreateUser adds a user, whose id NiFi chooses. The error matches [ErrExists]
// if the identity is taken, and [ErrInvalid] if it holds a control character.
//
// Endpoint: POST /tenants/users. Needs read and write on /tenants.
func (c *Client) CreateUser(ctx context.Context, identity string) (User, error) {
	tenant, err := c.createTenant(ctx, userKind, identity, nil)
	if err != nil {
		return User{}, fmt.Errorf("create user %q: %w", identity, err)
	}
	return userOf(tenant), nil
}

// RenameUser gives the user with user.ID a new identity. It keeps its id,
// groups and grants.
//
// Endpoint: PUT /tenants/users/{id}. Needs read and write on /tenants.
func (c *Client) RenameUser(ctx context.Context, user User, identity string) (User, error) {
	tenant, err := c.renameTenant(ctx, userKind, user.ID, identity)
	if err != nil {
		return User{}, fmt.Errorf("rename user %s to %q: %w", label(user.Identity, user.ID), identity, err)
	}
	return userOf(tenant), nil
}

// DeleteUser removes the user with user.ID from NiFi, and so from all groups
// and policies. It succeeds if there is no such user.
//
// Endpoint: DELETE /tenants/users/{id}. Needs read and write on /tenants.
func (c *Client) DeleteUser(ctx context.Context, user User) error {
	if err := c.deleteTenant(ctx, userKind, user.ID); err != nil {
		return fmt.Errorf("delete user %s: %w", label(user.Identity, user.ID), err)
	}
	return nil
}

// label names a tenant in an error, when the caller may have given only its id.
func label(name, id string) string {
	if name == "" {
		return fmt.Sprintf("with id %q", id)
	}
	return fmt.Sprintf("%q", name)
}
