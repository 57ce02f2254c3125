package authorizer

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/accessxml"
	"github.com/nifikit/nifikit/authorizer/internal/safefile"
)

// Two files cannot be replaced at once, so a plan is written in up to three
// stages, after each of which NiFi boots and nobody has a permission that they
// neither had before nor will have afterwards:
//
//  1. users.xml gets new tenants, and loses memberships. Those who leave a
//     group must not see what it is about to be granted.
//  2. authorizations.xml gets all its changes.
//  3. users.xml gets new memberships, and loses tenants. Those who join a group
//     must not see what it is about to lose, and a tenant that went before its
//     grants would leave them dangling for good.
//
// What need not wait for the policies joins the first stage, so that most
// plans write each file once.
type stages struct{ early, policies, late []step }

func stage(steps []step) (s stages) {
	narrows := slices.ContainsFunc(steps, step.narrows)
	for _, one := range steps {
		switch {
		case one.policy != nil:
			s.policies = append(s.policies, one)
		case one.kind == DeleteUser || one.kind == DeleteGroup:
			s.late = append(s.late, one)
		case narrows && (one.kind == AddMember || one.kind == CreateGroup):
			s.splitJoins(one)
		default:
			s.early = append(s.early, one)
		}
	}
	return s
}

// narrows reports whether the step may take a permission from a group.
func (s step) narrows() bool {
	return s.kind == RemoveGrant || s.kind == CreatePolicy && s.policy.shutsOut()
}

// shutsOut reports whether a new policy may leave out members of the one that it replaces.
func (p *policy) shutsOut() bool {
	for _, m := range p.members.marks {
		if m == markRemoved {
			return true
		}
	}
	return p.exclusive
}

// splitJoins holds back a group's new members, but for those that NiFi's seed
// names: once the policies have entries, no later run would add them.
func (s *stages) splitJoins(one step) {
	now, later := one, step{kind: AddMember, tenant: one.tenant}
	now.members = nil
	for _, member := range one.members {
		if one.tenant.members.marks[member] == markSeeded {
			now.members = append(now.members, member)
		} else {
			later.members = append(later.members, member)
		}
	}
	if now.kind == CreateGroup || len(now.members) > 0 {
		s.early = append(s.early, now)
	}
	s.late = appendStep(s.late, later)
}

// A fileWrite is one replacement of one file, and the steps that it finishes.
type fileWrite struct {
	stored  *storedFile
	content io.WriterTo
	steps   []step
}

func (v *fileView) apply(ctx context.Context, p *planner, steps []step, done func([]step)) (files []string, err error) {
	writes, err := v.prepare(p, stage(steps))
	if err != nil || len(writes) == 0 {
		return nil, err
	}
	// Planning a large store takes long enough for NiFi to have been started.
	if err := firstError(ctx.Err(), v.store.checkStopped()); err != nil {
		return nil, err
	}
	var changes []safefile.Change
	var finishes [][]step
	for _, write := range writes {
		first := !slices.ContainsFunc(changes, func(c safefile.Change) bool { return c.File == write.stored.file })
		change := safefile.Change{File: write.stored.file, Content: write.content}
		if first {
			change.Backups = safefile.DefaultBackups
		}
		changes, finishes = append(changes, change), append(finishes, write.steps)
		if twin := write.stored.twin; twin != nil {
			changes, finishes = append(changes, safefile.Change{File: twin, Content: write.content}), append(finishes, nil)
		}
	}
	finished, err := v.store.fs.Replace(changes...)
	for i, change := range changes[:finished] {
		if !slices.Contains(files, change.File.Path) {
			files = append(files, change.File.Path)
		}
		markWritten(finishes[i])
		done(finishes[i])
	}
	return files, err
}

func markWritten(steps []step) {
	for _, s := range steps {
		if s.tenant != nil {
			s.tenant.written = true
		}
	}
}

// frozen is content that later edits do not change. Unlike a reader, it can be written twice.
type frozen []byte

func (f frozen) WriteTo(w io.Writer) (int64, error) { return bytes.NewReader(f).WriteTo(w) }

// prepare edits the documents, and returns the writes in order.
func (v *fileView) prepare(p *planner, s stages) (writes []fileWrite, err error) {
	// Were policies that are only NiFi's seed left beside restored users, a
	// restore that stopped there would not be seen as unfinished.
	if v.policiesFile.discarded && v.usersFile.discarded && v.policiesFile.source() != nil {
		writes = append(writes, fileWrite{&v.policiesFile, accessxml.NewPolicies(), nil})
	}
	v.editTenants(s.early)
	v.editPolicies(s.policies)
	if len(s.late) > 0 {
		v.dropReferences(p)
	}
	writePolicies := v.policies.Changed() || v.policiesFile.needsRewrite()
	if !writePolicies {
		v.editTenants(s.late)
		s.early, s.late = append(s.early, s.late...), nil
	}
	if v.tenants.Changed() || v.usersFile.needsRewrite() {
		write := fileWrite{&v.usersFile, v.tenants, s.early}
		if len(s.late) > 0 {
			data, err := v.tenants.Bytes()
			if err != nil {
				return nil, err
			}
			write.content = frozen(data)
		}
		writes = append(writes, write)
	}
	if writePolicies {
		writes = append(writes, fileWrite{&v.policiesFile, v.policies, s.policies})
	}
	if len(s.late) > 0 {
		v.editTenants(s.late)
		writes = append(writes, fileWrite{&v.usersFile, v.tenants, s.late})
	}
	return writes, nil
}

func (f *storedFile) needsRewrite() bool { return f.discarded || f.differsFromTwin() }

func (v *fileView) editTenants(steps []step) {
	for _, s := range steps {
		t := s.tenant
		switch s.kind {
		case CreateUser:
			v.tenants.AddUser(accessxml.User{ID: t.id, Identity: t.name})
		case CreateGroup:
			_, users := splitIDs(s.members)
			v.tenants.AddGroup(accessxml.Group{ID: t.id, Name: t.name, Users: users})
		case RenameUser:
			v.tenants.RenameUser(t.id, t.name)
		case RenameGroup:
			v.tenants.RenameGroup(t.id, t.name)
		case AddMember:
			for _, member := range s.members {
				v.tenants.AddMember(t.id, member.id)
			}
		case RemoveMember:
			for _, member := range s.members {
				v.tenants.RemoveMember(t.id, member.id)
			}
		case DeleteUser:
			v.tenants.RemoveUser(t.id)
		default:
			v.tenants.RemoveGroup(t.id)
		}
	}
}

func (v *fileView) editPolicies(steps []step) {
	for _, s := range steps {
		p := s.policy
		if s.kind == CreatePolicy {
			groups, users := splitIDs(s.members)
			v.policies.Add(accessxml.Policy{ID: p.id, Resource: string(p.resource), Action: actionCode(p.action), Groups: groups, Users: users})
			continue
		}
		for _, member := range s.members {
			v.setGrant(p, member, s.kind == AddGrant)
		}
	}
}

func (v *fileView) setGrant(p *policy, t *tenant, granted bool) {
	switch {
	case granted && t.group:
		v.policies.AddGroup(p.id, t.id)
	case granted:
		v.policies.AddUser(p.id, t.id)
	case t.group:
		v.policies.RemoveGroup(p.id, t.id)
	default:
		v.policies.RemoveUser(p.id, t.id)
	}
}

// dropReferences takes deleted tenants out of groups and policies, as NiFi does.
// A deleted user leaves its groups in the first stage.
func (v *fileView) dropReferences(p *planner) {
	for _, group := range p.groups.all {
		for _, member := range group.members.stored {
			if member.deleted {
				v.tenants.RemoveMember(group.id, member.id)
			}
		}
	}
	for _, policy := range p.policies {
		for _, member := range policy.members.stored {
			if member.deleted {
				v.setGrant(policy, member, false)
			}
		}
	}
}

func splitIDs(members []*tenant) (groups, users []string) {
	for _, member := range members {
		if member.group {
			groups = append(groups, member.id)
		} else {
			users = append(users, member.id)
		}
	}
	return groups, users
}
