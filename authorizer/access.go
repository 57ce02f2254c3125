package authorizer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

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
		return "everyone may: " + problemHTTPOnly
	case a.DanglingID != "":
		line = fmt.Sprintf("unknown id %q", a.DanglingID)
	case a.User != "":
		line = userName(a.User).String()
	default:
		line = "anyone in " + groupName(a.Group).String() + ", by a token's claims too,"
	}
	line += " may " + a.Permission.describe()
	if a.Group != "" && a.User+a.DanglingID != "" {
		line += ", through " + groupName(a.Group).String()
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
	err := store.explain(ctx, permission, func(in *inquiry, key policyKey) error {
		entitlements, err := in.accessTo(key, everyone)
		found = accessList(in.flow, entitlements)
		return err
	})
	if err != nil {
		return nil, err
	}
	return sortedAccess(found), nil
}

func everyone(*tenant) bool { return true }

// explain resolves a permission, and calls answer until it has no more questions.
func (s *Store) explain(ctx context.Context, permission Grant, answer func(*inquiry, policyKey) error) error {
	if err := permission.check(); err != nil {
		return fmt.Errorf("%w: %w", nifi.ErrInvalid, err)
	}
	_, err := s.inspect(ctx, func(in *inquiry) error {
		in.requestTopic(askAllTenants)
		in.requestTopic(askTree)
		owner := in.product()
		if err := owner.accept(grantRef(permission).key()); err != nil {
			return fmt.Errorf("%w: %w", nifi.ErrInvalid, err)
		}
		key, err := in.resolve(grantRef(permission))
		if err != nil || in.isWaiting() || in.requestPolicy(key) || in.requestComponent(key) {
			return err
		}
		return cmp.Or(in.checkStartable(), answer(in, key))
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
	var found []Access
	_, err := store.inspect(ctx, func(in *inquiry) (err error) {
		if in.requestEverything(false) {
			return nil
		}
		if in.start.HTTPOnly {
			found = []Access{{Everyone: true}}
			return nil
		}
		user := in.users.byName[identity]
		if user == nil {
			if user, err = in.userForCaller(identity); err != nil {
				return err
			}
		}
		entitlements, err := in.accessOf(user)
		found = accessList(in.flow, entitlements)
		return cmp.Or(in.checkStartable(), err)
	})
	if err != nil {
		return nil, err
	}
	return sortedAccess(found), nil
}

// userForCaller returns the user as whom NiFi would treat a caller.
func (in *inquiry) userForCaller(presented string) (*tenant, error) {
	identity, err := nifi.MapIdentity(presented, in.mappings...)
	if user := in.users.byName[identity]; err != nil || user != nil {
		return user, err
	}
	problem := userName(identity).String()
	if identity != presented {
		problem = fmt.Sprintf("NiFi maps %q to %s", presented, problem)
	}
	if similar := in.usersResembling(identity); len(similar) > 0 {
		return nil, fmt.Errorf("%s: %w, but there is %s, which NiFi takes for someone else", problem, nifi.ErrNotFound, strings.Join(similar, " and "))
	}
	return nil, fmt.Errorf("%s: %w", problem, nifi.ErrNotFound)
}

func (in *inquiry) accessOf(user *tenant) (found []entitlement, err error) {
	keys := map[policyKey]bool{}
	for _, held := range in.policies {
		if !in.consults(held.policyKey) || !held.holds(user) {
			continue
		}
		for _, key := range in.inheritingKeys(held.policyKey) {
			keys[key] = true
		}
	}
	for key := range keys {
		entitlements, err := in.accessTo(key, func(t *tenant) bool { return t == user })
		if err != nil && !errors.Is(err, errAncestorsUnknown) && !errors.Is(err, nifi.ErrNotFound) {
			return nil, err
		}
		found = append(found, entitlements...)
	}
	return found, nil
}

// inheritingKeys returns key, and those that may inherit from it, components aside.
func (in *inquiry) inheritingKeys(key policyKey) []policyKey {
	keys := []policyKey{key}
	top := in.flow.group(key.resource)
	switch {
	case key.resource == nifi.ResourceController:
		return append(keys, policyKey{nifi.ResourceParameterContexts, key.action})
	case key.resource == nifi.ResourcePolicies && in.flow != nil:
		top, key.resource = in.flow.root, nifi.ProcessGroup(nifi.RootGroup).Policies()
	case top == nil:
		return keys
	}
	for pending := []*processGroup{top}; len(pending) > 0; pending = pending[1:] {
		keys = append(keys, policyKey{key.resource.WithComponentID(pending[0].id), key.action})
		for _, children := range pending[0].children {
			pending = append(pending, children...)
		}
	}
	return keys
}

// accessTo explains a permission for the tenants of interest.
func (in *inquiry) accessTo(key policyKey, interesting func(*tenant) bool) ([]entitlement, error) {
	if in.start.HTTPOnly {
		return []entitlement{{permission: key}}, nil
	}
	if in.isMissing(key.resource) {
		return nil, errNotInFlow
	}
	policies, err := in.governing(key)
	// Whoever may change a component may also start and stop it.
	if component, ok := strings.CutPrefix(string(key.resource), "/operation"); ok && err == nil {
		var writers []*policy
		writers, err = in.governing(policyKey{nifi.Resource(component), nifi.Write})
		policies = append(policies, writers...)
	}
	needs, needsErr := in.prerequisitesOf(key)
	if !in.requestVersion(key.resource) && in.isUnenforced(key.resource) {
		needs.condition = "but this NiFi ignores that policy"
	}
	qualifies := func(t *tenant) bool { return interesting(t) && needs.metBy(t) }
	return holdersOf(key, policies, needs.condition, qualifies), cmp.Or(err, needsErr)
}

// holdersOf lists the tenants of interest in the policies that give a permission.
func holdersOf(key policyKey, policies []*policy, condition string, interesting func(*tenant) bool) (found []entitlement) {
	for _, policy := range policies {
		explain := func(t *tenant, group string) {
			if interesting(t) {
				found = append(found, entitlement{holder: t, group: group, permission: key, policy: policy.policyKey, condition: condition})
			}
		}
		for _, t := range policy.members.stored {
			if explain(t, ""); t.isGroup {
				for _, member := range t.members.stored {
					explain(member, t.name)
				}
			}
		}
	}
	return found
}

// An entitlement is one reason why a tenant has a permission.
type entitlement struct {
	// holder is nil for everyone, on a NiFi without HTTPS.
	holder *tenant
	// group names the group through which a user has it. It is empty for a direct grant.
	group string
	// permission is what may be done, and Policy the stored policy that allows it.
	permission, policy policyKey
	// condition qualifies it for people, as when more must be true than could be checked.
	condition string
}

var (
	errAncestorsUnknown = errors.New("the groups above it are not known: ask a NiFi home that has started once")
	errNotInFlow        = fmt.Errorf("%w: %s", nifi.ErrNotFound, reasonNotInFlow)
)

// governing returns the stored policies that NiFi consults for key, nearest first.
func (in *inquiry) governing(key policyKey) (policies []*policy, err error) {
	if in.isRegistry() {
		return in.registryPolicies(key), nil
	}
	var top policyKey
	for top = range selfAndAncestors(key, in.nextToConsult) {
		if in.requestPolicy(top) {
			return policies, nil
		}
		if own := in.byKey[top]; own != nil {
			if policies = append(policies, own); !top.resource.Additive() {
				return policies, nil
			}
		}
	}
	// Asked for a missing policy, a live cluster names the inherited one if there is any.
	inheritsNothing := in.isLive() && in.byKey[top] == nil
	switch _, found := in.nextToConsult(top); {
	case found == notInFlow:
		return policies, errNotInFlow
	case found == parentUnknown && !inheritsNothing:
		return policies, errAncestorsUnknown
	}
	return policies, nil
}

// nextToConsult is storedParent, but skips to the inherited policy where a live cluster has named it.
func (in *inquiry) nextToConsult(key policyKey) (policyKey, parentStatus) {
	parent, found := in.storedParent(key)
	if nearest, inherits := in.inheritsFrom[key]; inherits {
		return nearest, hasParent
	}
	return parent, found
}

func accessList(f *flow, entitlements []entitlement) (list []Access) {
	for _, e := range entitlements {
		var who Change
		if e.holder != nil {
			who.setTenant(e.holder)
		}
		list = append(list, Access{
			User: who.User, DanglingID: who.DanglingID, Group: cmp.Or(e.group, who.Group), Everyone: e.holder == nil,
			Permission: Grant(f.label(e.permission)), Policy: Grant(f.label(e.policy)), Condition: e.condition,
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
