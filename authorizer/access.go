package authorizer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/internal/text"
	"github.com/nifikit/nifikit/nifi"
)

// An Access is one reason why someone may do something.
type Access struct {
	// User is who may act. If it and DanglingID are empty, the entry stands for
	// the whole group, which includes anyone whose OIDC or SAML claims name it.
	User string `json:"user,omitempty"`
	// DanglingID stands in for a user or group that is only an id. It may be
	// lost, or live in a provider that files do not show.
	DanglingID string `json:"danglingId,omitempty"`
	// Group is the group responsible. It is empty for a direct grant.
	Group string `json:"group,omitempty"`
	// Permission is what may be done, with real ids. Its Path is only for
	// people, and leads from the root.
	Permission Grant `json:"permission"`
	// Policy is the policy responsible: Permission itself, or an ancestor.
	Policy Grant `json:"policy"`
	// Condition qualifies the entry, as when more must be true than could be checked.
	// Its wording is for people, and may change.
	Condition string `json:"condition,omitempty"`
	// Everyone marks the only entry of an answer about a home without HTTPS,
	// whose NiFi consults no policy. It names nobody, and no policy.
	Everyone bool `json:"everyone,omitempty"`
}

// String returns one line that is safe to print on a terminal.
func (a Access) String() string {
	var line string
	switch {
	case a.Everyone:
		return "everyone may: " + access.ProblemHTTPOnly
	case a.DanglingID != "":
		line = fmt.Sprintf("unknown id %q", a.DanglingID)
	case a.User != "":
		line = access.UserName(a.User).String()
	default:
		line = "members of " + access.GroupName(a.Group).String() + ", including those whose SSO login names it,"
	}
	line += " may " + a.Permission.describe()
	if a.Group != "" && a.User+a.DanglingID != "" {
		line += ", through " + access.GroupName(a.Group).String()
	}
	if a.Policy.Resource != a.Permission.Resource {
		line += ", by the policy to " + a.Policy.describe()
	}
	if a.Condition != "" {
		line += ", " + a.Condition
	}
	return text.Printable(line)
}

// WhoCan returns everyone who may do one thing, following groups and
// inheritance as NiFi does. Each group has an entry of its own beside those of
// its members, so the result is empty only if nobody can.
//
// It judges this one permission; [WhoCanWithin] adds the overrides inside a
// process group. Read on a parameter context counts only together with read on
// the contexts that it inherits from, and on its provider. A request may need
// more, such as read on /flow, or the same /data permission for every node.
// For a component that is not in the flow the error wraps [nifi.ErrNotFound].
func WhoCan(ctx context.Context, store *Store, permission Grant) ([]Access, error) {
	var found []Access
	err := store.explain(ctx, permission, func(in *access.Inquiry, key access.PolicyKey) error {
		entitlements, err := in.AccessTo(key, access.Everyone)
		found = accessList(in.Flow, entitlements)
		return err
	})
	if err != nil {
		return nil, err
	}
	return sortedAccess(found), nil
}

// explain resolves a permission, and calls answer until it has no more questions.
func (s *Store) explain(ctx context.Context, permission Grant, answer func(*access.Inquiry, access.PolicyKey) error) error {
	if err := permission.check(); err != nil {
		return fmt.Errorf("%w: %w", nifi.ErrInvalid, err)
	}
	_, err := s.inspect(ctx, func(in *access.Inquiry) error {
		in.RequestTopic(access.AskAllTenants)
		in.RequestTopic(access.AskTree)
		owner := in.Product()
		if err := owner.Accept(access.Grant(permission).Key()); err != nil {
			return fmt.Errorf("%w: %w", nifi.ErrInvalid, err)
		}
		key, err := in.Resolve(access.Grant(permission))
		if err != nil || in.IsWaiting() || in.RequestPolicy(key) || in.RequestComponent(key) {
			return err
		}
		return cmp.Or(in.CheckStartable(), answer(in, key))
	})
	if err != nil {
		return fmt.Errorf("who can %s: %w", permission.describe(), err)
	}
	return nil
}

// WhatCan returns what a user may do, directly or through stored groups: one
// entry for each policy that holds it, and one for each process group below
// that inherits the policy. Groups named by a token's claims are not known.
//
// A home's identity mappings are applied to a name that is not stored. For an
// unknown user the error wraps [nifi.ErrNotFound], and points at near misses.
func WhatCan(ctx context.Context, store *Store, identity string) ([]Access, error) {
	return store.accessOf(ctx, access.UserName(identity))
}

// WhatGroupCan is [WhatCan] for a group: what it gives to each of its members,
// and to anyone whose OIDC or SAML claims name it.
func WhatGroupCan(ctx context.Context, store *Store, name string) ([]Access, error) {
	return store.accessOf(ctx, access.GroupName(name))
}

func (s *Store) accessOf(ctx context.Context, name access.TenantName) ([]Access, error) {
	var found []Access
	_, err := s.inspect(ctx, func(in *access.Inquiry) error {
		if in.RequestEverything(false) || in.RequestLabels() {
			return nil
		}
		if in.Start.HTTPOnly {
			found = []Access{{Everyone: true}}
			return nil
		}
		t, err := in.TenantAskedAbout(name)
		if err != nil {
			return err
		}
		entitlements, err := in.AccessOf(t)
		found = accessList(in.Flow, entitlements)
		return cmp.Or(in.CheckStartable(), err)
	})
	if err != nil {
		return nil, err
	}
	return sortedAccess(found), nil
}

func accessList(f *access.Flow, entitlements []access.Entitlement) (list []Access) {
	for _, e := range entitlements {
		var who Change
		if e.Holder != nil {
			who.setTenant(e.Holder)
		}
		list = append(list, Access{
			User: who.User, DanglingID: who.DanglingID, Group: cmp.Or(e.Group, who.Group), Everyone: e.Holder == nil,
			Permission: Grant(f.Label(e.Permission)), Policy: Grant(f.Label(e.Policy)), Condition: e.Condition,
		})
	}
	return list
}

func sortedAccess(list []Access) []Access {
	order := func(a, b Access) int {
		return cmp.Or(a.Permission.compare(b.Permission), cmp.Compare(a.Group, b.Group), cmp.Compare(a.DanglingID, b.DanglingID),
			cmp.Compare(a.User, b.User), a.Policy.compare(b.Policy))
	}
	slices.SortFunc(list, order)
	return slices.CompactFunc(list, func(a, b Access) bool { return order(a, b) == 0 })
}
