package livestore

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/nifi"
)

// parallelReads is kept small, since a cluster repeats each read on every node.
const parallelReads = 8

// A liveView reads from a cluster only what decisions ask about.
type liveView struct {
	client *nifi.Client

	mu       sync.Mutex
	known    access.State // all but the record and the flow, which are derived from the rest
	users    map[string]nifi.User
	groups   map[string]nifi.Group
	policies map[access.PolicyKey]nifi.Policy // read with their members
	listed   map[access.PolicyKey]string      // the id of each policy in a tenant's list
	tree     nifi.ProcessGroupTree

	components []nifi.ComponentInfo
	contexts   []nifi.ParameterContextInfo
}

// Open returns a view of a cluster, of which nothing has been read yet.
func Open(client *nifi.Client) access.View {
	return &liveView{
		client:   client,
		known:    access.State{Answered: map[access.Question]bool{}, InheritsFrom: map[access.PolicyKey]access.PolicyKey{}, Locations: map[nifi.Resource]access.Location{}},
		users:    map[string]nifi.User{},
		groups:   map[string]nifi.Group{},
		policies: map[access.PolicyKey]nifi.Policy{},
		listed:   map[access.PolicyKey]string{},
	}
}

// Close does nothing, since a cluster is not locked.
func (v *liveView) Close() {}

// Answer reads the answers side by side.
func (v *liveView) Answer(ctx context.Context, questions map[access.Question]bool) error {
	if questions[access.Question{Topic: access.AskTree}] {
		v.known.Answered[access.Question{Topic: access.AskRoot}] = true
		delete(questions, access.Question{Topic: access.AskRoot})
	}
	maps.Copy(v.known.Answered, questions)
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(parallelReads)
	for q := range questions {
		if q.Topic == access.AskAllTenants {
			reads.Go(func() error { return v.readGroups(ctx) })
		}
		reads.Go(func() error { return v.read(ctx, q) })
	}
	return reads.Wait()
}

// read answers one question. Each topic but tenants and policies has a field of its own, and needs no lock.
func (v *liveView) read(ctx context.Context, q access.Question) (err error) {
	switch q.Topic {
	case access.AskAllTenants:
		return v.readUsers(ctx)
	case access.AskTenant:
		// A name that is missing, or there twice, makes the planner ask for the lists.
		return ignore(v.readTenant(ctx, q.Tenant), nifi.ErrNotFound, nifi.ErrAmbiguous)
	case access.AskPolicy, access.AskProbe:
		return v.readPolicy(ctx, q)
	case access.AskRoot:
		v.tree.ID, err = v.client.RootGroupID(ctx)
	case access.AskTree:
		v.tree, err = v.client.ProcessGroups(ctx)
	case access.AskResources:
		v.known.Resources, err = v.client.Resources(ctx)
		return ignore(err, nifi.ErrForbidden)
	case access.AskComponent:
		return v.readComponent(ctx, q.Policy.Resource)
	case access.AskContexts:
		v.contexts, err = v.client.ParameterContexts(ctx)
		v.known.Contexts = sourcesInCluster(v.contexts)
	case access.AskComponents:
		v.components, err = v.client.Components(ctx)
	case access.AskVersion:
		v.known.Version, err = v.client.Version(ctx)
	case access.AskCaller:
		var caller nifi.Caller
		caller, err = v.client.CurrentUser(ctx)
		v.known.Caller = caller.Identity
	case access.AskNodes:
		v.known.ClusterNodes, err = v.client.Nodes(ctx)
		v.known.Standalone = errors.Is(err, nifi.ErrNotClustered)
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

func (v *liveView) readTenant(ctx context.Context, name access.TenantName) error {
	if name.IsGroup {
		group, err := v.client.FindGroup(ctx, name.Name)
		v.mu.Lock()
		defer v.mu.Unlock()
		if err == nil {
			v.groups[group.ID] = group
		}
		return err
	}
	user, err := v.client.FindUser(ctx, name.Name)
	v.mu.Lock()
	defer v.mu.Unlock()
	if err == nil {
		v.users[user.ID] = user
	}
	return err
}

func (v *liveView) readPolicy(ctx context.Context, q access.Question) error {
	policy, err := v.fetchPolicy(ctx, q.Policy)
	refused := errors.Is(err, nifi.ErrHidden) || errors.Is(err, nifi.ErrForbidden)
	v.mu.Lock()
	defer v.mu.Unlock()
	switch {
	case q.Topic == access.AskProbe && refused:
		v.known.HasHiddenPolicies = true
		return nil
	case err == nil:
		found := access.PolicyKey{Resource: policy.Resource, Action: policy.Action}
		v.policies[found] = policy
		v.known.Locate(policy)
		v.known.Answered[access.Question{Topic: access.AskPolicy, Policy: found}] = true
		if found != q.Policy {
			v.known.InheritsFrom[q.Policy] = found
		}
	case !errors.Is(err, nifi.ErrNotFound):
		return err
	}
	v.known.Answered[access.Question{Topic: access.AskPolicy, Policy: q.Policy}] = true
	return nil
}

func (v *liveView) readComponent(ctx context.Context, component nifi.Resource) error {
	exists, err := v.client.ComponentExists(ctx, component)
	v.mu.Lock()
	defer v.mu.Unlock()
	if _, located := v.known.Locations[component]; err == nil && !located {
		v.known.Locations[component] = access.Location{Missing: !exists}
	}
	return err
}

// fetchPolicy prefers the id, which also finds policies on resources that NiFi does not know.
func (v *liveView) fetchPolicy(ctx context.Context, key access.PolicyKey) (nifi.Policy, error) {
	if id, listed := v.listed[key]; listed {
		policy, err := v.client.PolicyByID(ctx, id)
		idIsStale := errors.Is(err, nifi.ErrNotFound) || errors.Is(err, nifi.ErrInvalid)
		if !idIsStale || !key.IsMeaningful() {
			return policy, err
		}
	}
	return v.client.EffectivePolicy(ctx, key.Resource, key.Action)
}
