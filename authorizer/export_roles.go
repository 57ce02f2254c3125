package authorizer

import (
	"cmp"
	"maps"
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/nifi"
)

// A role explains a tenant's grants if the tenant itself is in every policy
// that the role would put it in, so that the role gives nothing new.

func (e *exporter) holdsAll(t *access.Tenant, keys []access.PolicyKey) bool {
	return !slices.ContainsFunc(keys, func(key access.PolicyKey) bool {
		return e.ByKey[key] == nil || !e.ByKey[key].Members.IsStored(t) || e.limits.unbound[key]
	})
}

func (e *exporter) isAnyUnexplained(t *access.Tenant, keys []access.PolicyKey) bool {
	return slices.ContainsFunc(keys, func(key access.PolicyKey) bool {
		_, left := e.unexplained[holding{t, key}]
		return left
	})
}

func (e *exporter) explain(t *access.Tenant, keys []access.PolicyKey) {
	for _, key := range keys {
		delete(e.unexplained, holding{t, key})
	}
}

// explainAsNode returns the role node for one who has all of it. An administrator
// with /proxy is no node, and must not join another cluster's /data policies.
func (e *exporter) explainAsNode(t *access.Tenant, policies []access.PolicyKey) []Role {
	administers := slices.Contains(policies, access.PolicyKey{Resource: nifi.ResourcePolicies, Action: nifi.Write})
	if e.Flow == nil || e.limits.noRoles || administers || !slices.Contains(policies, access.WriteProxy) {
		return nil
	}
	var needed []access.PolicyKey
	for _, grant := range access.NodeGrants() {
		needed = append(needed, boundTo(e.Flow.RootID(), Grant(grant)))
	}
	if access.NodeNeeds(access.ReadController, e.Version) {
		needed = append(needed, access.ReadController)
	}
	for _, policy := range e.Policies {
		if access.NodesJoin(policy.PolicyKey) {
			needed = append(needed, policy.PolicyKey)
		}
	}
	if !e.holdsAll(t, needed) {
		return nil
	}
	e.explain(t, needed)
	return []Role{RoleNode}
}

// boundTo returns the policy that a built-in role's grant means in a process group.
func boundTo(groupID string, grant Grant) access.PolicyKey {
	key := access.Grant(grant).Key()
	if access.OnProcessGroup(key.Resource) {
		key.Resource = key.Resource.WithComponentID(groupID)
	}
	return key
}

// explainByBindings tries, in each group where t has a grant, the largest roles first.
func (e *exporter) explainByBindings(t *access.Tenant, policies []access.PolicyKey) (bindings []Binding) {
	if e.limits.noRoles {
		return nil
	}
	paths := map[*access.ProcessGroup]Path{}
	for _, key := range policies {
		group := e.Flow.Group(key.Resource)
		if _, seen := paths[group]; group != nil && !seen {
			paths[group] = e.pathOf(group)
		}
	}
	maps.DeleteFunc(paths, func(_ *access.ProcessGroup, path Path) bool { return path == nil })
	for _, group := range slices.SortedFunc(maps.Keys(paths), func(a, b *access.ProcessGroup) int { return slices.Compare(paths[a], paths[b]) }) {
		for _, role := range []Role{RoleAdmin, RoleDeveloper, RoleOperator, RoleEditor, RoleViewer} {
			if e.explainInGroup(t, role, group) {
				bindings = append(bindings, Binding{Role: role, Path: paths[group]})
			}
		}
	}
	e.explainContexts(t, policies, bindings)
	return bindings
}

func (e *exporter) explainInGroup(t *access.Tenant, role Role, group *access.ProcessGroup) bool {
	definition := role.builtIn()
	var given, inGroup []access.PolicyKey
	for _, grant := range definition.Grants {
		key := boundTo(group.Resource().ComponentID(), grant)
		if given = append(given, key); access.OnProcessGroup(key.Resource) {
			inGroup = append(inGroup, key)
		}
	}
	needsNodes := slices.ContainsFunc(inGroup, access.NodesJoin)
	if needsNodes && e.limits.noDataRoles {
		return false
	}
	if !e.holdsAll(t, given) || !e.isAnyUnexplained(t, inGroup) {
		return false
	}
	e.explain(t, given)
	return true
}

// explainContexts names each parameter context in the first binding that explains
// it. Those that inherit go first, since read on them explains read on their sources.
func (e *exporter) explainContexts(t *access.Tenant, policies []access.PolicyKey, bindings []Binding) {
	type context struct {
		name     string
		resource nifi.Resource
		sources  []nifi.Resource
	}
	var contexts []context
	for _, key := range policies {
		grant, named := e.byName(key)
		if sources, complete := e.Contexts.Of(key.Resource); named && complete && grant.Resource == nifi.ResourceParameterContexts && grant.Name != "" {
			contexts = append(contexts, context{grant.Name, key.Resource, sources})
		}
	}
	slices.SortFunc(contexts, func(a, b context) int {
		return cmp.Or(cmp.Compare(len(b.sources), len(a.sources)), cmp.Compare(a.name, b.name))
	})
	for _, c := range contexts {
		for i := range bindings {
			definition := bindings[i].Role.builtIn()
			if given := onContext(definition, c.resource, c.sources); e.holdsAll(t, given) && e.isAnyUnexplained(t, given) {
				e.explain(t, given)
				bindings[i].ParameterContexts = append(bindings[i].ParameterContexts, c.name)
			}
		}
	}
}

// onContext returns the policies that a role gives for one parameter context.
func onContext(role RoleDefinition, context nifi.Resource, sources []nifi.Resource) (given []access.PolicyKey) {
	for _, action := range role.OnParameterContexts {
		given = append(given, access.PolicyKey{Resource: context, Action: action})
	}
	if slices.Contains(role.OnParameterContexts, nifi.Read) {
		for _, source := range sources {
			given = append(given, access.PolicyKey{Resource: source, Action: nifi.Read})
		}
	}
	return given
}
