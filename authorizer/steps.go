package authorizer

import (
	"cmp"
	"math"
	"slices"
)

// A step is one write to a live cluster. The file store gathers steps into
// whole files.
type step struct {
	kind    ChangeKind
	tenant  *tenant   // the user or group that is written, or else
	policy  *policy   // the policy
	members []*tenant // who joins or leaves it
	depth   int       // of a new policy, as flow.depth has it
}

// steps lists the difference between what is stored and what is planned, in
// the order in which a live cluster takes it.
func (p *planner) steps() []step {
	steps := make([]step, 0, p.countCreated())
	for t := range p.tenants {
		steps = p.appendTenantSteps(steps, t)
	}
	for _, policy := range p.policies {
		joining, leaving := policy.members.changes()
		if policy.created {
			steps = append(steps, step{kind: ChangeCreatePolicy, policy: policy, members: joining, depth: p.flow.depth(policy.policyKey)})
			continue
		}
		steps = appendStep(steps, step{kind: ChangeAddGrant, policy: policy, members: joining})
		steps = appendStep(steps, step{kind: ChangeRemoveGrant, policy: policy, members: leaving})
	}
	slices.SortFunc(steps, compareSteps)
	return steps
}

func (p *planner) countCreated() (count int) {
	for t := range p.tenants {
		if t.created {
			count++
		}
	}
	for _, policy := range p.policies {
		if policy.created {
			count++
		}
	}
	return count
}

func (p *planner) appendTenantSteps(steps []step, t *tenant) []step {
	var joining, leaving []*tenant
	if t.isGroup {
		joining, leaving = t.members.changes()
	}
	switch {
	case t.deleted:
		return append(steps, step{kind: t.stepForKind(ChangeDeleteUser, ChangeDeleteGroup), tenant: t})
	case t.created:
		return append(steps, step{kind: t.stepForKind(ChangeCreateUser, ChangeCreateGroup), tenant: t, members: joining})
	case t.isRenamed():
		steps = append(steps, step{kind: t.stepForKind(ChangeRenameUser, ChangeRenameGroup), tenant: t})
	}
	steps = appendStep(steps, step{kind: ChangeAddMember, tenant: t, members: joining})
	// Dangling members sort first. They go in a step of their own; see rank.
	named := slices.IndexFunc(leaving, func(member *tenant) bool { return !member.isDangling() })
	if named < 0 {
		named = len(leaving)
	}
	steps = appendStep(steps, step{kind: ChangeRemoveMember, tenant: t, members: leaving[:named]})
	return appendStep(steps, step{kind: ChangeRemoveMember, tenant: t, members: leaving[named:]})
}

// appendStep skips a step that moves nobody.
func appendStep(steps []step, s step) []step {
	if len(s.members) == 0 {
		return steps
	}
	return append(steps, s)
}

func (t *tenant) stepForKind(forUser, forGroup ChangeKind) ChangeKind {
	if t.isGroup {
		return forGroup
	}
	return forUser
}

// rank puts everything that gives before everything that takes, so that
// access which moves is never lost on the way. Only dangling members leave
// earlier, because NiFi refuses any other write to their group.
func (s *step) rank() int {
	if s.kind == ChangeRemoveMember && s.members[0].isDangling() {
		return -1
	}
	return slices.Index([]ChangeKind{
		ChangeRenameUser, ChangeRenameGroup, ChangeCreateUser, ChangeCreateGroup,
		ChangeCreatePolicy, ChangeAddGrant, ChangeAddMember,
		ChangeRemoveMember, ChangeRemoveGrant, ChangeDeletePolicy, ChangeDeleteGroup, ChangeDeleteUser,
	}, s.kind)
}

func compareSteps(a, b step) int {
	if a.kind != b.kind || a.kind == ChangeRemoveMember && a.rank() != b.rank() {
		return cmp.Compare(a.rank(), b.rank())
	}
	if a.tenant != nil {
		return a.tenant.compare(b.tenant)
	}
	// A new policy may shut out those whom its parent is about to let in, so children go first.
	return cmp.Or(cmp.Compare(b.depth, a.depth), a.policy.compare(b.policy.policyKey))
}

// depth is larger for a key than for any key that it inherits from.
func (f *flow) depth(key policyKey) int {
	switch group := f.group(key.resource); {
	case group != nil:
		return 2 + group.depth
	case key.resource.ComponentID() != "":
		return math.MaxInt
	}
	if _, inherits := key.resource.Parent(""); inherits {
		return 1
	}
	return 0
}

// changes spells steps out for people, one line for each member.
func (p *planner) changes(steps []step) []Change {
	changes := make([]Change, 0, countChanges(steps))
	paths := map[*processGroup][]string{}
	for i := range steps {
		changes = steps[i].appendChanges(changes, p.flow, paths)
	}
	return changes
}

func countChanges(steps []step) (count int) {
	for i := range steps {
		count += len(steps[i].members)
		if steps[i].kind != steps[i].memberKind() {
			count++
		}
	}
	return count
}

// memberKind is what happens to each of the step's members.
func (s *step) memberKind() ChangeKind {
	switch {
	case s.kind == ChangeRemoveGrant || s.kind == ChangeRemoveMember:
		return s.kind
	case s.policy != nil:
		return ChangeAddGrant
	}
	return ChangeAddMember
}

func (s *step) appendChanges(changes []Change, f *flow, paths map[*processGroup][]string) []Change {
	head := Change{Kind: s.kind}
	var members *memberList
	if s.policy != nil {
		group := f.group(s.policy.resource)
		if paths[group] == nil {
			paths[group] = group.path()
		}
		head.Resource, head.Action, head.Path = s.policy.resource, s.policy.action, paths[group]
		members = &s.policy.members
	} else {
		head.setTenant(s.tenant)
		members = s.tenant.members
	}
	if s.kind == ChangeRenameUser || s.kind == ChangeRenameGroup {
		head.From = s.tenant.storedName
	}
	if s.kind != s.memberKind() {
		changes = append(changes, head)
	}
	for _, member := range s.members {
		change := head
		change.Kind, change.Origin = s.memberKind(), members.marks[member].origin()
		change.setTenant(member)
		changes = append(changes, change)
	}
	return changes
}

func (c *Change) setTenant(t *tenant) {
	switch {
	case t.isDangling():
		c.DanglingID = t.id
	case t.isGroup:
		c.Group = t.name
	default:
		c.User = t.name
	}
}

func (m mark) origin() Origin {
	switch m {
	case markSeeded:
		return OriginSeed
	case markInherited:
		return OriginInherited
	case markRestored:
		return OriginSnapshot
	default:
		return ""
	}
}
