package access

import (
	"cmp"
	"slices"
)

// A StepKind says what a step does. Each has the string of the public ChangeKind of its name.
type StepKind string

// The kinds of step.
const (
	CreateUser   StepKind = "createUser"
	RenameUser   StepKind = "renameUser"
	DeleteUser   StepKind = "deleteUser"
	CreateGroup  StepKind = "createGroup"
	RenameGroup  StepKind = "renameGroup"
	DeleteGroup  StepKind = "deleteGroup"
	AddMember    StepKind = "addMember"
	RemoveMember StepKind = "removeMember"
	CreatePolicy StepKind = "createPolicy"
	AddGrant     StepKind = "addGrant"
	RemoveGrant  StepKind = "removeGrant"
	DeletePolicy StepKind = "deletePolicy"
)

// A Step is one write to a live cluster. The file store gathers steps into
// whole files.
type Step struct {
	Kind    StepKind
	Tenant  *Tenant   // the user or group that is written, or else
	Policy  *Policy   // the policy
	Members []*Tenant // who joins or leaves it
	depth   int       // of the policy where that decides the order, see Flow.depth
	byDepth bool      // see Model.WritesByDepth
}

// Steps lists the difference between what is stored and what is planned, in
// the order in which a live cluster takes it.
func (in *Inquiry) Steps() []Step {
	steps := make([]Step, 0, in.countCreated())
	for t := range in.Tenants {
		steps = in.appendTenantSteps(steps, t)
	}
	for _, policy := range in.Policies {
		steps = in.appendPolicySteps(steps, policy)
	}
	slices.SortFunc(steps, CompareSteps)
	return steps
}

func (in *Inquiry) appendPolicySteps(steps []Step, p *Policy) []Step {
	step := func(kind StepKind, members []*Tenant) Step {
		s := Step{Kind: kind, Policy: p, Members: members, byDepth: in.WritesByDepth}
		if s.byDepth || kind == CreatePolicy {
			s.depth = in.Flow.depth(p.PolicyKey)
		}
		return s
	}
	joining, leaving := p.Members.Changes()
	if p.Created {
		return append(steps, step(CreatePolicy, joining))
	}
	if len(joining) > 0 {
		steps = append(steps, step(AddGrant, joining))
	}
	switch {
	case p.Deleted:
		return append(steps, step(DeletePolicy, nil))
	case len(leaving) > 0:
		return append(steps, step(RemoveGrant, leaving))
	}
	return steps
}

func (m *Model) countCreated() (count int) {
	for t := range m.Tenants {
		if t.Created {
			count++
		}
	}
	for _, policy := range m.Policies {
		if policy.Created {
			count++
		}
	}
	return count
}

func (m *Model) appendTenantSteps(steps []Step, t *Tenant) []Step {
	var joining, leaving []*Tenant
	if t.IsGroup {
		joining, leaving = t.Members.Changes()
	}
	switch {
	case t.Deleted:
		return append(steps, Step{Kind: t.StepForKind(DeleteUser, DeleteGroup), Tenant: t})
	case t.Created:
		return append(steps, Step{Kind: t.StepForKind(CreateUser, CreateGroup), Tenant: t, Members: joining})
	case t.IsRenamed():
		steps = append(steps, Step{Kind: t.StepForKind(RenameUser, RenameGroup), Tenant: t})
	}
	steps = AppendStep(steps, Step{Kind: AddMember, Tenant: t, Members: joining})
	// Dangling members sort first. They go in a step of their own; see rank.
	named := slices.IndexFunc(leaving, func(member *Tenant) bool { return !member.IsDangling() })
	if named < 0 {
		named = len(leaving)
	}
	steps = AppendStep(steps, Step{Kind: RemoveMember, Tenant: t, Members: leaving[:named]})
	return AppendStep(steps, Step{Kind: RemoveMember, Tenant: t, Members: leaving[named:]})
}

// AppendStep appends a step that adds or removes members, unless it has none.
func AppendStep(steps []Step, s Step) []Step {
	if len(s.Members) == 0 {
		return steps
	}
	return append(steps, s)
}

// StepForKind returns forUser or forGroup, by t's kind.
func (t *Tenant) StepForKind(forUser, forGroup StepKind) StepKind {
	if t.IsGroup {
		return forGroup
	}
	return forUser
}

// grantToRestricted is the rank of an AddGrant step on a restricted policy.
const grantToRestricted StepKind = "addGrant, restricted"

// rank puts everything that gives before everything that takes, so that
// access which moves is never lost on the way. Only dangling members leave
// earlier, because NiFi refuses any other write to their group.
//
// By depth, a follower holds all that its parent does after every write: it
// gains before its parent, and loses after it. A restricted policy gains after
// its parent, and so never looks like a follower.
func (s *Step) rank() int {
	kind := s.Kind
	switch {
	case kind == RemoveMember && s.Members[0].IsDangling():
		return -1
	case !s.byDepth:
	case kind == AddGrant && s.Policy.Restricted:
		kind = grantToRestricted
	case kind == CreatePolicy:
		kind = AddGrant
	case kind == DeletePolicy:
		kind = RemoveGrant
	}
	return slices.Index([]StepKind{
		RenameUser, RenameGroup, CreateUser, CreateGroup,
		CreatePolicy, AddGrant, grantToRestricted, AddMember,
		RemoveMember, RemoveGrant, DeletePolicy, DeleteGroup, DeleteUser,
	}, kind)
}

// CompareSteps orders steps as a live cluster takes them.
func CompareSteps(a, b Step) int {
	if a.Kind != b.Kind || a.Kind == RemoveMember || a.Kind == AddGrant {
		if order := cmp.Compare(a.rank(), b.rank()); order != 0 {
			return order
		}
	}
	if a.Tenant != nil {
		return a.Tenant.Compare(b.Tenant)
	}
	// A new policy may shut out those whom its parent is about to let in, so children go first.
	order := cmp.Compare(b.depth, a.depth)
	if parentsFirst := a.Kind == RemoveGrant || a.Kind == DeletePolicy || a.Policy.Restricted; parentsFirst {
		order = -order
	}
	return cmp.Or(order, a.Policy.Compare(b.Policy.PolicyKey))
}

// CountChanges returns the number of lines that these steps have in a plan.
func CountChanges(steps []Step) (count int) {
	for i := range steps {
		count += len(steps[i].Members)
		if steps[i].Kind != steps[i].MemberKind() {
			count++
		}
	}
	return count
}

// MemberKind is what happens to each of the step's members.
func (s *Step) MemberKind() StepKind {
	switch {
	case s.Kind == RemoveGrant || s.Kind == RemoveMember:
		return s.Kind
	case s.Policy != nil:
		return AddGrant
	}
	return AddMember
}
