package accessxml

// Policy is a policy in authorizations.xml. Action is "R", "W" or NiFi
// Registry's "D". Groups and Users hold the ids of its members.
type Policy struct {
	ID, Resource, Action string
	Groups, Users        []string
}

// Policies is an authorizations.xml. Its field holds the file as it was read,
// in order. Edits do not change it, and callers must not.
type Policies struct {
	document
	Policies []Policy
}

// NewPolicies returns a file without entries, as NiFi writes it.
func NewPolicies() *Policies {
	p, _ := ParsePolicies("", []byte(declaration+"<authorizations>\n    <policies/>\n</authorizations>\n"))
	return p
}

// ParsePolicies reads an authorizations.xml, which errors call path. The result
// refers to data, which must not be modified afterwards.
func ParsePolicies(path string, data []byte) (*Policies, error) {
	root := rootShape("authorizations", listShape("policies", "policy", []string{"resource", "action"}, "group", "user"))
	p := &Policies{}
	err := p.parse(path, data, root, func(_ int, v values, m members) {
		p.Policies = append(p.Policies, Policy{v[0], v[1], v[2], m[slotGroups], m[slotUsers]})
	})
	if err != nil {
		return nil, err
	}
	p.list().idAt = func(i int) string { return p.Policies[i].ID }
	return p, nil
}

func (p *Policies) list() *list { return p.lists[0] }

// Add adds a policy, whose id must be new.
func (p *Policies) Add(policy Policy) {
	p.list().add(values{policy.ID, policy.Resource, policy.Action}, members{slotGroups: policy.Groups, slotUsers: policy.Users})
}

// Remove drops a policy, if it exists.
func (p *Policies) Remove(id string) { p.list().remove(id) }

// AddUser lists a user in a policy, unless it is listed. The policy must exist.
func (p *Policies) AddUser(policyID, userID string) { p.list().addMember(policyID, slotUsers, userID) }

// AddGroup lists a group in a policy, unless it is listed. The policy must exist.
func (p *Policies) AddGroup(policyID, groupID string) {
	p.list().addMember(policyID, slotGroups, groupID)
}

// RemoveUser takes a user out of a policy, if it is listed.
func (p *Policies) RemoveUser(policyID, userID string) {
	p.list().removeMember(policyID, slotUsers, userID)
}

// RemoveGroup takes a group out of a policy, if it is listed.
func (p *Policies) RemoveGroup(policyID, groupID string) {
	p.list().removeMember(policyID, slotGroups, groupID)
}
