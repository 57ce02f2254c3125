package authorizer

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/nifikit/nifikit/nifi"
)

// parallelReads is kept small, since a cluster repeats each read on every node.
const parallelReads = 8

// A liveView reads from a cluster only what decisions ask about.
type liveView struct {
	client *nifi.Client

	mu       sync.Mutex
	known    state // all but the record and the flow, which are derived from the rest
	users    map[string]nifi.User
	groups   map[string]nifi.Group
	policies map[policyKey]nifi.Policy // read with their members
	listed   map[policyKey]string      // the id of each policy in a tenant's list
	tree     nifi.ProcessGroupTree
}

func newLiveView(client *nifi.Client) *liveView {
	return &liveView{
		client:   client,
		known:    state{answered: map[question]bool{}, inheritsFrom: map[policyKey]policyKey{}, locations: map[nifi.Resource]location{}},
		users:    map[string]nifi.User{},
		groups:   map[string]nifi.Group{},
		policies: map[policyKey]nifi.Policy{},
		listed:   map[policyKey]string{},
	}
}

func (v *liveView) close() {}

func (v *liveView) answer(ctx context.Context, questions map[question]bool) error {
	if questions[question{topic: askTree}] {
		v.known.answered[question{topic: askRoot}] = true
		delete(questions, question{topic: askRoot})
	}
	maps.Copy(v.known.answered, questions)
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(parallelReads)
	for q := range questions {
		if q.topic == askAllTenants {
			reads.Go(func() error { return v.readGroups(ctx) })
		}
		reads.Go(func() error { return v.read(ctx, q) })
	}
	return reads.Wait()
}

// read answers one question. Each topic but tenants and policies has a field of its own, and needs no lock.
func (v *liveView) read(ctx context.Context, q question) (err error) {
	switch q.topic {
	case askAllTenants:
		return v.readUsers(ctx)
	case askTenant:
		// A name that is missing, or there twice, makes the planner ask for the lists.
		return ignore(v.readTenant(ctx, q.tenant), nifi.ErrNotFound, nifi.ErrAmbiguous)
	case askPolicy, askProbe:
		return v.readPolicy(ctx, q)
	case askRoot:
		v.tree.ID, err = v.client.RootGroupID(ctx)
	case askTree:
		v.tree, err = v.client.ProcessGroups(ctx)
	case askResources:
		v.known.resources, err = v.client.Resources(ctx)
		return ignore(err, nifi.ErrForbidden)
	case askComponent:
		return v.readComponent(ctx, q.policy.resource)
	case askContexts:
		var contexts []nifi.ParameterContextInfo
		contexts, err = v.client.ParameterContexts(ctx)
		v.known.contexts = sourcesInCluster(contexts)
	case askVersion:
		v.known.version, err = v.client.Version(ctx)
	case askCaller:
		var caller nifi.Caller
		caller, err = v.client.CurrentUser(ctx)
		v.known.caller = caller.Identity
	case askNodes:
		v.known.clusterNodes, err = v.client.Nodes(ctx)
		return ignore(err, nifi.ErrForbidden, nifi.ErrNotClustered)
	}
	return err
}

func ignore(err error, harmless ...error) error {
	if slices.ContainsFunc(harmless, func(target error) bool { return errors.Is(err, target) }) {
		return nil
	}
	return err
}

func (v *liveView) readUsers(ctx context.Context) error {
	users, err := v.client.Users(ctx)
	v.mu.Lock()
	defer v.mu.Unlock()
	clear(v.users)
	for _, user := range users {
		v.users[user.ID] = user
	}
	return err
}

func (v *liveView) readGroups(ctx context.Context) error {
	groups, err := v.client.Groups(ctx)
	v.mu.Lock()
	defer v.mu.Unlock()
	clear(v.groups)
	for _, group := range groups {
		v.groups[group.ID] = group
	}
	return err
}

func (v *liveView) readTenant(ctx context.Context, name tenantName) error {
	if name.isGroup {
		group, err := v.client.FindGroup(ctx, name.name)
		v.mu.Lock()
		defer v.mu.Unlock()
		if err == nil {
			v.groups[group.ID] = group
		}
		return err
	}
	user, err := v.client.FindUser(ctx, name.name)
	v.mu.Lock()
	defer v.mu.Unlock()
	if err == nil {
		v.users[user.ID] = user
	}
	return err
}

func (v *liveView) readPolicy(ctx context.Context, q question) error {
	policy, err := v.fetchPolicy(ctx, q.policy)
	v.mu.Lock()
	defer v.mu.Unlock()
	switch {
	case q.topic == askProbe && err != nil && ignore(err, nifi.ErrHidden, nifi.ErrForbidden) == nil:
		v.known.hasHiddenPolicies = true
		return nil
	case err == nil:
		found := policyKey{policy.Resource, policy.Action}
		v.policies[found] = policy
		v.known.locate(policy)
		v.known.answered[question{topic: askPolicy, policy: found}] = true
		if found != q.policy {
			v.known.inheritsFrom[q.policy] = found
		}
	case !errors.Is(err, nifi.ErrNotFound):
		return err
	}
	v.known.answered[question{topic: askPolicy, policy: q.policy}] = true
	return nil
}

func (v *liveView) readComponent(ctx context.Context, component nifi.Resource) error {
	exists, err := v.client.ComponentExists(ctx, component)
	v.mu.Lock()
	defer v.mu.Unlock()
	if _, located := v.known.locations[component]; err == nil && !located {
		v.known.locations[component] = location{missing: !exists}
	}
	return err
}

// fetchPolicy prefers the id, which also finds policies on resources that NiFi does not know.
func (v *liveView) fetchPolicy(ctx context.Context, key policyKey) (nifi.Policy, error) {
	if id, listed := v.listed[key]; listed {
		if policy, err := v.client.PolicyByID(ctx, id); err == nil || ignore(err, nifi.ErrNotFound, nifi.ErrInvalid) != nil || !key.isMeaningful() {
			return policy, err
		}
	}
	return v.client.EffectivePolicy(ctx, key.resource, key.action)
}
