package authorizer

import (
	"bytes"
	"cmp"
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

// stage sorts steps into stages.
//
// Without stored policies there is nothing that a new member could see. The
// users file is then whole after the first stage, which a restore depends on:
// a file with entries no longer counts as wiped.
func stage(steps []step, hasPolicies bool) (s stages) {
	revokes := hasPolicies && slices.ContainsFunc(steps, mayRevoke)
	for _, one := range steps {
		switch {
		case one.policy != nil:
			s.policies = append(s.policies, one)
		case one.kind == stepDeleteUser || one.kind == stepDeleteGroup, revokes && one.kind == stepAddMember:
			s.late = append(s.late, one)
		case revokes && one.kind == stepCreateGroup:
			s.early = append(s.early, step{kind: stepCreateGroup, tenant: one.tenant})
			s.late = appendStep(s.late, step{kind: stepAddMember, tenant: one.tenant, members: one.members})
		default:
			s.early = append(s.early, one)
		}
	}
	return s
}

// mayRevoke reports whether the step may take a permission from a group.
func mayRevoke(s step) bool {
	return s.kind == stepRemoveGrant || s.kind == stepCreatePolicy && shutsOut(s.policy)
}

// shutsOut reports whether a new policy may leave out members of the one that it replaces.
func shutsOut(p *policy) bool {
	for _, m := range p.members.marks {
		if m == markRemoved {
			return true
		}
	}
	return p.exclusive
}

// A fileWrite is one replacement of one file, and the steps that it finishes.
type fileWrite struct {
	stored  *storedFile
	content io.WriterTo
	steps   []step
}

func (v *fileView) apply(ctx context.Context, m *model, steps []step, done func([]step)) (files []string, err error) {
	writes, err := v.prepare(m, stage(steps, len(v.known.stored.Policies) > 0))
	if err != nil || len(writes) == 0 {
		return nil, err
	}
	// Planning a large store takes long enough for NiFi to have been started.
	if err := cmp.Or(ctx.Err(), v.store.checkStopped()); err != nil {
		return nil, err
	}
	changes, finishes := v.sequence(writes)
	finished, err := v.store.fs.Replace(changes...)
	for i, change := range changes[:finished] {
		if !slices.Contains(files, change.File.Path) && change.Content != nil {
			files = append(files, change.File.Path)
		}
		markWritten(finishes[i])
		done(finishes[i])
	}
	return files, err
}

// sequence returns the changes on disk, and the steps that each finishes. NiFi
// starts without a twin but not with one that differs, so a twin goes before its
// file changes, unless it is the only copy, and comes back at the end.
func (v *fileView) sequence(writes []fileWrite) (changes []safefile.Change, finishes [][]step) {
	last := map[*storedFile]io.WriterTo{}
	add := func(change safefile.Change, steps []step) {
		changes, finishes = append(changes, change), append(finishes, steps)
	}
	for _, write := range writes {
		f := write.stored
		if last[f] == nil && f.restoreCopy != nil && f.restoreCopy.Exists && f.source != f.restoreCopy {
			add(f.changeRestoreCopy(nil), nil)
		}
		add(safefile.Change{
			File: f.file, Content: write.content, Backups: safefile.DefaultBackups,
			Damaged: f.isDamaged(f.file), OwnerLike: v.store.ownerLike(f.file.Path),
		}, write.steps)
		last[f] = write.content
	}
	for _, f := range []*storedFile{&v.usersFile, &v.policiesFile} {
		if f.restoreCopy != nil && last[f] != nil {
			add(f.changeRestoreCopy(last[f]), nil)
		}
	}
	return changes, finishes
}

// changeRestoreCopy keeps a backup of a twin that holds what its file does not.
func (f *storedFile) changeRestoreCopy(content io.WriterTo) safefile.Change {
	change := safefile.Change{File: f.restoreCopy, Content: content, Damaged: f.isDamaged(f.restoreCopy)}
	if f.differsFromRestoreCopy() {
		change.Backups = safefile.DefaultBackups
	}
	return change
}

func (f *storedFile) isDamaged(file *safefile.File) bool { return f.damage != nil && f.source == file }

func (s *fileStore) ownerLike(path string) string {
	if s.home == nil {
		return ""
	}
	return s.home.OwnerLike(path)
}

func markWritten(steps []step) {
	for _, s := range steps {
		if s.tenant != nil {
			s.tenant.written = true
		}
	}
}

// fixedContent is content that later edits do not change. Unlike a reader, it can be written twice.
type fixedContent []byte

func (f fixedContent) WriteTo(w io.Writer) (int64, error) { return bytes.NewReader(f).WriteTo(w) }

// prepare edits the documents, and returns the writes in order.
func (v *fileView) prepare(m *model, s stages) (writes []fileWrite, err error) {
	// Empty authorizations.xml first. If we crash after writing users.xml, the
	// next run still finds a wiped file and finishes.
	if v.policiesFile.discarded && v.usersFile.discarded && v.policiesFile.source != nil {
		empty, err := emptyPoliciesCarrying(v.discarded)
		if err != nil {
			return nil, err
		}
		writes = append(writes, fileWrite{&v.policiesFile, empty, nil})
	}
	v.editTenants(s.early)
	v.editPolicies(s.policies)
	if len(s.late) > 0 {
		v.dropReferences(m)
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
			write.content = fixedContent(data)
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

func (f *storedFile) needsRewrite() bool { return f.discarded || f.differsFromRestoreCopy() }

func (v *fileView) editTenants(steps []step) {
	for _, s := range steps {
		t := s.tenant
		switch s.kind {
		case stepCreateUser:
			v.tenants.AddUser(accessxml.User{ID: t.id, Identity: t.name})
		case stepCreateGroup:
			_, users := splitIDs(s.members)
			v.tenants.AddGroup(accessxml.Group{ID: t.id, Name: t.name, Users: users})
		case stepRenameUser:
			v.tenants.RenameUser(t.id, t.name)
		case stepRenameGroup:
			v.tenants.RenameGroup(t.id, t.name)
		case stepAddMember:
			for _, member := range s.members {
				v.tenants.AddMember(t.id, member.id)
			}
		case stepRemoveMember:
			for _, member := range s.members {
				v.tenants.RemoveMember(t.id, member.id)
			}
		case stepDeleteUser:
			v.tenants.RemoveUser(t.id)
		default:
			v.tenants.RemoveGroup(t.id)
		}
	}
}

func (v *fileView) editPolicies(steps []step) {
	for _, s := range steps {
		p := s.policy
		if s.kind == stepCreatePolicy {
			groups, users := splitIDs(s.members)
			v.policies.Add(accessxml.Policy{ID: p.id, Resource: string(p.resource), Action: actionCode(p.action), Groups: groups, Users: users})
			continue
		}
		for _, member := range s.members {
			v.setGrant(p, member, s.kind == stepAddGrant)
		}
	}
}

func (v *fileView) setGrant(p *policy, t *tenant, granted bool) {
	switch {
	case granted && t.isGroup:
		v.policies.AddGroup(p.id, t.id)
	case granted:
		v.policies.AddUser(p.id, t.id)
	case t.isGroup:
		v.policies.RemoveGroup(p.id, t.id)
	default:
		v.policies.RemoveUser(p.id, t.id)
	}
}

// dropReferences takes deleted tenants out of groups and policies, as NiFi does.
// A deleted user leaves its groups in the first stage.
func (v *fileView) dropReferences(m *model) {
	for _, group := range m.groups.all {
		for _, member := range group.members.stored {
			if member.deleted {
				v.tenants.RemoveMember(group.id, member.id)
			}
		}
	}
	for _, policy := range m.policies {
		for _, member := range policy.members.stored {
			if member.deleted {
				v.setGrant(policy, member, false)
			}
		}
	}
}

func splitIDs(members []*tenant) (groups, users []string) {
	for _, member := range members {
		if member.isGroup {
			groups = append(groups, member.id)
		} else {
			users = append(users, member.id)
		}
	}
	return groups, users
}
