package access

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/nifikit/nifikit/nifi"
)

// An Entitlement is one reason why a tenant has a permission.
type Entitlement struct {
	// Holder is nil for everyone, on a NiFi without HTTPS.
	Holder *Tenant
	// Group names the group through which a user has it. It is empty for a direct grant.
	Group string
	// Permission is what may be done, and Policy the stored policy that allows it.
	Permission, Policy PolicyKey
	// Condition qualifies it for people, as when more must be true than could be checked.
	Condition string
}

// AccessTo returns who has a permission by the stored policies, and why. It
// lists only the tenants for which interesting is true.
func (in *Inquiry) AccessTo(key PolicyKey, interesting func(*Tenant) bool) ([]Entitlement, error) {
	if in.Start.HTTPOnly {
		return []Entitlement{{Permission: key}}, nil
	}
	if in.IsMissing(key.Resource) {
		return nil, errNotInFlow
	}
	policies, err := in.Governing(key)
	if write, ok := writeThatOperates(key); ok && err == nil {
		var writers []*Policy
		writers, err = in.Governing(write)
		policies = append(policies, writers...)
	}
	needs, needsErr := in.prerequisitesOf(key)
	if !in.RequestVersion(key.Resource) && in.isUnenforced(key.Resource) {
		needs.condition = "but this NiFi ignores that policy"
	}
	qualifies := func(t *Tenant) bool { return interesting(t) && in.mayMeet(needs, t) }
	return in.withConditions(needs, holdersOf(key, policies, needs.condition, qualifies)), cmp.Or(err, needsErr)
}

// AccessOf returns what a user or a group may do by the stored policies, on
// global resources and process groups, and on the components that have a policy of
// their own.
func (in *Inquiry) AccessOf(user *Tenant) (found []Entitlement, err error) {
	keys := map[PolicyKey]bool{}
	for _, held := range in.Policies {
		if !in.Consults(held.PolicyKey) || !held.Holds(user) {
			continue
		}
		for _, key := range in.inheritingKeys(held.PolicyKey) {
			keys[key] = true
		}
	}
	for key := range keys {
		entitlements, err := in.AccessTo(key, func(t *Tenant) bool { return t == user })
		if err != nil && !errors.Is(err, errAncestorsUnknown) && !errors.Is(err, nifi.ErrNotFound) {
			return nil, err
		}
		found = append(found, entitlements...)
	}
	return found, nil
}

// AccessBelow explains the policies that override top, if that is on a process group.
func (in *Inquiry) AccessBelow(top PolicyKey) (found []Entitlement) {
	if !OnProcessGroup(top.Resource) || in.Start.HTTPOnly {
		return nil
	}
	isOperation := top.Resource == top.Resource.Component().Operation()
	for _, stored := range in.Policies {
		key := stored.PolicyKey
		if isOperation && key.Resource == key.Resource.Component() {
			key.Resource = key.Resource.Operation() // write on a component includes operating it
		}
		if key == top || key.InheritanceChain() != top.InheritanceChain() || !key.IsMeaningful() || in.IsIgnored(key.Resource) {
			continue
		}
		if !OnProcessGroup(key.Resource) && in.RequestPolicy(stored.PolicyKey) { // it tells the component's group
			continue
		}
		below, known := in.isBelow(key, top)
		if outside := known && !below; outside || in.RequestPolicy(stored.PolicyKey) {
			continue
		}
		var condition string
		if !known {
			condition = conditionInGroup
		}
		found = append(found, holdersOf(key, []*Policy{stored}, condition, Everyone)...)
	}
	return found
}

const conditionInGroup = "but it may lie outside the group asked about, since the flow is not known"

func (in *Inquiry) isBelow(key, top PolicyKey) (below, known bool) {
	var last PolicyKey
	for last = range SelfAndAncestors(key, in.storedParent) {
		if last == top {
			return true, true
		}
	}
	_, found := in.storedParent(last)
	return false, found != ParentUnknown
}

var (
	errAncestorsUnknown = errors.New("the groups above it are not known: ask a NiFi home that has started once")
	errNotInFlow        = fmt.Errorf("%w: %s", nifi.ErrNotFound, ReasonNotInFlow)
)

// Governing returns the stored policies that NiFi consults for key, nearest first.
func (in *Inquiry) Governing(key PolicyKey) (policies []*Policy, err error) {
	if in.IsRegistry() {
		return in.registryPolicies(key), nil
	}
	var top PolicyKey
	for top = range SelfAndAncestors(key, in.nextToConsult) {
		if in.RequestPolicy(top) {
			return policies, nil
		}
		if own := in.ByKey[top]; own != nil {
			if policies = append(policies, own); !top.Resource.Additive() {
				return policies, nil
			}
		}
	}
	// Asked for a missing policy, a live cluster names the inherited one if there is any.
	inheritsNothing := in.IsLive() && in.ByKey[top] == nil
	switch _, found := in.nextToConsult(top); {
	case found == NotInFlow:
		return policies, errNotInFlow
	case found == ParentUnknown && !inheritsNothing:
		return policies, errAncestorsUnknown
	}
	return policies, nil
}

// nextToConsult is storedParent, but skips to the inherited policy where a live cluster has named it.
func (in *Inquiry) nextToConsult(key PolicyKey) (PolicyKey, ParentStatus) {
	parent, found := in.storedParent(key)
	if nearest, inherits := in.InheritsFrom[key]; inherits {
		return nearest, HasParent
	}
	return parent, found
}

// inheritingKeys returns key, and those that may inherit from it, components aside.
func (in *Inquiry) inheritingKeys(key PolicyKey) []PolicyKey {
	keys := []PolicyKey{key}
	top := in.Flow.Group(key.Resource)
	switch {
	case key.Resource == nifi.ResourceController:
		return append(keys, PolicyKey{nifi.ResourceParameterContexts, key.Action})
	case key.Resource == nifi.ResourcePolicies && in.Flow != nil:
		top, key.Resource = in.Flow.root, nifi.ProcessGroup(nifi.RootGroup).Policies()
	case top == nil:
		return keys
	}
	for pending := []*ProcessGroup{top}; len(pending) > 0; pending = pending[1:] {
		keys = append(keys, PolicyKey{key.Resource.WithComponentID(pending[0].id), key.Action})
		for _, children := range pending[0].children {
			pending = append(pending, children...)
		}
	}
	return keys
}

// holdersOf lists the tenants of interest in the policies that give a permission.
func holdersOf(key PolicyKey, policies []*Policy, condition string, interesting func(*Tenant) bool) (found []Entitlement) {
	for _, policy := range policies {
		explain := func(t *Tenant, group string) {
			if interesting(t) {
				found = append(found, Entitlement{Holder: t, Group: group, Permission: key, Policy: policy.PolicyKey, Condition: condition})
			}
		}
		for _, t := range policy.Members.Stored {
			if explain(t, ""); t.IsGroup {
				for _, member := range t.Members.Stored {
					explain(member, t.Name)
				}
			}
		}
	}
	return found
}

// Everyone makes [Inquiry.AccessTo] list all tenants.
func Everyone(*Tenant) bool { return true }

// TenantAskedAbout returns the tenant of a name, or else the user to whom NiFi maps it.
func (in *Inquiry) TenantAskedAbout(name TenantName) (*Tenant, error) {
	switch t := in.Find(name); {
	case t != nil:
		return t, nil
	case name.IsGroup:
		return nil, fmt.Errorf("%s: %w%s", name, nifi.ErrNotFound, in.NearMissHint(name))
	}
	return in.UserForCaller(name.Name)
}

// UserForCaller returns the user as whom NiFi would treat a caller.
func (in *Inquiry) UserForCaller(presented string) (*Tenant, error) {
	identity, err := nifi.MapIdentity(presented, in.Mappings...)
	if user := in.Users.ByName[identity]; err != nil || user != nil {
		return user, err
	}
	problem := UserName(identity).String()
	if identity != presented {
		problem = fmt.Sprintf("NiFi maps %q to %s", presented, problem)
	}
	if similar := in.UsersResembling(identity); len(similar) > 0 {
		return nil, fmt.Errorf("%s: %w. It is similar to %s, but NiFi needs an exact match: rename the user or fix the identity mapping", problem, nifi.ErrNotFound, strings.Join(similar, " and "))
	}
	return nil, fmt.Errorf("%s: %w", problem, nifi.ErrNotFound)
}
