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
	err := store.explain(ctx, permission, func(p *planner, key policyKey) (err error) {
		found, err = p.accessTo(key, everyone)
		return err
	})
	if err != nil {
		return nil, err
	}
	return sortedAccess(found), nil
}

func everyone(*tenant) bool { return true }

// explain resolves a permission, and calls answer until it has no more questions.
func (s *Store) explain(ctx context.Context, permission Grant, answer func(*planner, policyKey) error) error {
	if err := permission.check(); err != nil {
		return fmt.Errorf("%w: %w", nifi.ErrInvalid, err)
	}
	_, err := s.inspect(ctx, func(p *planner) error {
		p.requestTopic(askAllTenants)
		p.requestTopic(askTree)
		owner := p.product()
		if err := owner.accept(policyKey{permission.Resource, normalizeAction(permission.Action)}); err != nil {
			return fmt.Errorf("%w: %w", nifi.ErrInvalid, err)
		}
		key, err := p.resolve(permission)
		if err != nil || p.isWaiting() || p.requestPolicy(key) || p.requestComponent(key) {
			return err
		}
		return firstError(p.checkStartable(), answer(p, key))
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
	_, err := store.inspect(ctx, func(p *planner) (err error) {
		if p.requestEverything(false) {
			return nil
		}
		if p.start.HTTPOnly {
			found = []Access{{Everyone: true}}
			return nil
		}
		user := p.users.byName[identity]
		if user == nil {
			if user, err = p.userForCaller(identity); err != nil {
				return err
			}
		}
		found, err = p.accessOf(user)
		return firstError(p.checkStartable(), err)
	})
	if err != nil {
		return nil, err
	}
	return sortedAccess(found), nil
}

// userForCaller returns the user as whom NiFi would treat a caller.
func (p *planner) userForCaller(presented string) (*tenant, error) {
	identity, err := nifi.MapIdentity(presented, p.mappings...)
	if user := p.users.byName[identity]; err != nil || user != nil {
		return user, err
	}
	problem := userName(identity).String()
	if identity != presented {
		problem = fmt.Sprintf("NiFi maps %q to %s", presented, problem)
	}
	if similar := p.usersResembling(identity); len(similar) > 0 {
		return nil, fmt.Errorf("%s: %w, but there is %s, which NiFi takes for someone else", problem, nifi.ErrNotFound, strings.Join(similar, " and "))
	}
	return nil, fmt.Errorf("%s: %w", problem, nifi.ErrNotFound)
}

func (p *planner) accessOf(user *tenant) (found []Access, err error) {
	keys := map[policyKey]bool{}
	for _, held := range p.policies {
		if !p.consults(held.policyKey) || !held.holds(user) {
			continue
		}
		for _, key := range p.inheritingKeys(held.policyKey) {
			keys[key] = true
		}
	}
	for key := range keys {
		access, err := p.accessTo(key, func(t *tenant) bool { return t == user })
		if err != nil && !errors.Is(err, errAncestorsUnknown) && !errors.Is(err, nifi.ErrNotFound) {
			return nil, err
		}
		found = append(found, access...)
	}
	return found, nil
}

// inheritingKeys returns key, and those that may inherit from it, components aside.
func (p *planner) inheritingKeys(key policyKey) []policyKey {
	keys := []policyKey{key}
	top := p.flow.group(key.resource)
	switch {
	case key.resource == nifi.ResourceController:
		return append(keys, policyKey{nifi.ResourceParameterContexts, key.action})
	case key.resource == nifi.ResourcePolicies && p.flow != nil:
		top, key.resource = p.flow.root, nifi.ProcessGroup(nifi.RootGroup).Policies()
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
func (p *planner) accessTo(key policyKey, interesting func(*tenant) bool) ([]Access, error) {
	if p.start.HTTPOnly {
		return []Access{{Everyone: true, Permission: p.flow.label(key)}}, nil
	}
	if p.isMissing(key.resource) {
		return nil, errNotInFlow
	}
	policies, err := p.governing(key)
	// Whoever may change a component may also start and stop it.
	if component, ok := strings.CutPrefix(string(key.resource), "/operation"); ok && err == nil {
		var writers []*policy
		writers, err = p.governing(policyKey{nifi.Resource(component), nifi.Write})
		policies = append(policies, writers...)
	}
	needs, needsErr := p.prerequisitesOf(key)
	if !p.requestVersion(key.resource) && p.isUnenforced(key.resource) {
		needs.condition = "but this NiFi ignores that policy"
	}
	qualifies := func(t *tenant) bool { return interesting(t) && needs.metBy(t) }
	return p.holdersOf(key, policies, needs.condition, qualifies), firstError(err, needsErr)
}

// holdersOf lists the tenants of interest in the policies that give a permission.
func (p *planner) holdersOf(key policyKey, policies []*policy, condition string, interesting func(*tenant) bool) (found []Access) {
	for _, policy := range policies {
		explain := func(t *tenant, group string) {
			if !interesting(t) {
				return
			}
			var who Change
			who.setTenant(t)
			found = append(found, Access{
				User: who.User, DanglingID: who.DanglingID, Group: cmp.Or(group, who.Group),
				Permission: p.flow.label(key), Policy: p.flow.label(policy.policyKey), Condition: condition,
			})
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

var (
	errAncestorsUnknown = errors.New("the groups above it are not known: ask a NiFi home that has started once")
	errNotInFlow        = fmt.Errorf("%w: %s", nifi.ErrNotFound, reasonNotInFlow)
)

// governing returns the policies that NiFi consults for key, nearest first.
func (p *planner) governing(key policyKey) (policies []*policy, err error) {
	if p.isRegistry() {
		return p.registryPolicies(key), nil
	}
	for !p.requestPolicy(key) {
		own := p.byKey[key]
		if own != nil {
			if policies = append(policies, own); !key.resource.Additive() {
				break
			}
		}
		parent, found := p.storedParent(key)
		if nearest, inherits := p.inheritsFrom[key]; inherits {
			parent, found = nearest, hasParent
		}
		switch {
		case found == hasParent:
			key = parent
		case found == notInFlow:
			return policies, errNotInFlow
		case found == hasNoParent, p.isLive() && own == nil:
			return policies, nil
		default:
			return policies, errAncestorsUnknown
		}
	}
	return policies, nil
}

func sortedAccess(list []Access) []Access {
	order := func(a, b Access) int {
		return cmp.Or(a.Permission.compare(b.Permission), cmp.Compare(a.Group, b.Group), cmp.Compare(a.DanglingID, b.DanglingID),
			cmp.Compare(a.User, b.User), a.Policy.compare(b.Policy))
	}
	slices.SortFunc(list, order)
	return slices.CompactFunc(list, func(a, b Access) bool { return order(a, b) == 0 })
}
