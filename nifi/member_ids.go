package nifi

import "slices"

// applyDelta returns ids with add and without remove, each once and in order.
func applyDelta(ids, add, remove []string) []string {
	skip := make(map[string]bool, len(ids)+len(add)+len(remove))
	for _, id := range remove {
		skip[id] = true
	}
	var result []string
	for _, id := range slices.Concat(ids, add) {
		if !skip[id] {
			skip[id] = true
			result = append(result, id)
		}
	}
	return result
}

func containsAll(ids, wanted []string) bool { return len(applyDelta(wanted, nil, ids)) == 0 }

// checkIDs guards the files: NiFi stores a policy's member ids unchecked.
func checkIDs(ids []string) error {
	for _, id := range ids {
		if err := checkName("tenant id", id); err != nil {
			return err
		}
	}
	return nil
}

// policyMembers are the ids in a policy.
type policyMembers struct{ users, groups []string }

func membersOf(tenants []Tenant) (policyMembers, error) {
	var m policyMembers
	for _, tenant := range tenants {
		if tenant == nil {
			return policyMembers{}, invalidf("a tenant is nil")
		}
		if kind, id := tenant.ref(); kind == userKind {
			m.users = append(m.users, id)
		} else {
			m.groups = append(m.groups, id)
		}
	}
	return m, checkIDs(slices.Concat(m.users, m.groups))
}

func (m policyMembers) apply(add, remove policyMembers) policyMembers {
	return policyMembers{users: applyDelta(m.users, add.users, remove.users), groups: applyDelta(m.groups, add.groups, remove.groups)}
}

func (m policyMembers) containsAll(other policyMembers) bool {
	return containsAll(m.users, other.users) && containsAll(m.groups, other.groups)
}

func (m policyMembers) equal(other policyMembers) bool {
	return m.containsAll(other) && other.containsAll(m)
}

func (m policyMembers) isEmpty() bool { return len(m.users)+len(m.groups) == 0 }
