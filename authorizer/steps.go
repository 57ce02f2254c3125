package authorizer

import (
	"cmp"
	"math"
	"slices"
)

// A stepKind says what a step does. Each has the string of the public ChangeKind of its name.
type stepKind string

// The kinds of step.
const (
	stepCreateUser   stepKind = "createUser"
	stepRenameUser   stepKind = "renameUser"
	stepDeleteUser   stepKind = "deleteUser"
	stepCreateGroup  stepKind = "createGroup"
	stepRenameGroup  stepKind = "renameGroup"
	stepDeleteGroup  stepKind = "deleteGroup"
	stepAddMember    stepKind = "addMember"
	stepRemoveMember stepKind = "removeMember"
	stepCreatePolicy stepKind = "createPolicy"
	stepAddGrant     stepKind = "addGrant"
	stepRemoveGrant  stepKind = "removeGrant"
	stepDeletePolicy stepKind = "deletePolicy"
)

// A step is one write to a live cluster. The file store gathers steps into
// whole files.
type step struct {
	kind    stepKind
	tenant  *tenant   // the user or group that is written, or else
	policy  *policy   // the policy
	members []*tenant // who joins or leaves it
	depth   int       // of a new policy, as flow.depth has it
}

// steps lists the difference between what is stored and what is planned, in
// the order in which a live cluster takes it.
func (in *inquiry) steps() []step {
	steps := make([]step, 0, in.countCreated())
	for t := range in.tenants {
		steps = in.appendTenantSteps(steps, t)
	}
	for _, policy := range in.policies {
		joining, leaving := policy.members.changes()
		if policy.created {
			steps = append(steps, step{kind: stepCreatePolicy, policy: policy, members: joining, depth: in.flow.depth(policy.policyKey)})
			continue
		}
		steps = appendStep(steps, step{kind: stepAddGrant, policy: policy, members: joining})
		steps = appendStep(steps, step{kind: stepRemoveGrant, policy: policy, members: leaving})
	}
	slices.SortFunc(steps, compareSteps)
	return steps
}

func (m *model) countCreated() (count int) {
	for t := range m.tenants {
		if t.created {
			count++
		}
	}
	for _, policy := range m.policies {
		if policy.created {
			count++
		}
	}
	return count
}

func (m *model) appendTenantSteps(steps []step, t *tenant) []step {
	var joining, leaving []*tenant
	if t.isGroup {
		joining, leaving = t.members.changes()
	}
	switch {
	case t.deleted:
		return append(steps, step{kind: t.stepForKind(stepDeleteUser, stepDeleteGroup), tenant: t})
	case t.created:
		return append(steps, step{kind: t.stepForKind(stepCreateUser, stepCreateGroup), tenant: t, members: joining})
	case t.isRenamed():
		steps = append(steps, step{kind: t.stepForKind(stepRenameUser, stepRenameGroup), tenant: t})
	}
	steps = appendStep(steps, step{kind: stepAddMember, tenant: t, members: joining})
	// Dangling members sort first. They go in a step of their own; see rank.
	named := slices.IndexFunc(leaving, func(member *tenant) bool { return !member.isDangling() })
	if named < 0 {
		named = len(leaving)
	}
	steps = appendStep(steps, step{kind: stepRemoveMember, tenant: t, members: leaving[:named]})
	return appendStep(steps, step{kind: stepRemoveMember, tenant: t, members: leaving[named:]})
}

// appendStep skips a step that moves nobody.
func appendStep(steps []step, s step) []step {
	if len(s.members) == 0 {
		return steps
	}
	return append(steps, s)
}

func (t *tenant) stepForKind(forUser, forGroup stepKind) stepKind {
	if t.isGroup {
		return forGroup
	}
	return forUser
}

// rank puts everything that gives before everything that takes, so that
// access which moves is never lost on the way. Only dangling members leave
// earlier, because NiFi refuses any other write to their group.
func (s *step) rank() int {
	if s.kind == stepRemoveMember && s.members[0].isDangling() {
		return -1
	}
	return slices.Index([]stepKind{
		stepRenameUser, stepRenameGroup, stepCreateUser, stepCreateGroup,
		stepCreatePolicy, stepAddGrant, stepAddMember,
		stepRemoveMember, stepRemoveGrant, stepDeletePolicy, stepDeleteGroup, stepDeleteUser,
	}, s.kind)
}

func compareSteps(a, b step) int {
	if a.kind != b.kind || a.kind == stepRemoveMember && a.rank() != b.rank() {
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
func (s *step) memberKind() stepKind {
	switch {
	case s.kind == stepRemoveGrant || s.kind == stepRemoveMember:
		return s.kind
	case s.policy != nil:
		return stepAddGrant
	}
	return stepAddMember
}
