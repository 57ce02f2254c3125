package filestore

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/authorizer/internal/accessxml"
	"github.com/nifikit/nifikit/authorizer/internal/safefile"
)

// stages holds the steps of each of the three writes; see the package comment.
type stages struct{ early, policies, late []access.Step }

// stage sorts steps into stages.
//
// Without stored policies there is nothing that a new member could see. The
// users file is then whole after the first stage, which a restore depends on:
// a file with entries no longer counts as wiped.
//
// A new member could also make a restricted policy look as wide as its parent,
// for a run that follows one that was cut short.
func stage(m *access.Model, steps []access.Step, hasPolicies bool) (s stages) {
	anyRestricted := slices.ContainsFunc(m.Policies, func(p *access.Policy) bool { return p.Restricted })
	joinsLate := anyRestricted || hasPolicies && slices.ContainsFunc(steps, mayRevoke)
	for _, one := range steps {
		switch {
		case one.Policy != nil:
			s.policies = append(s.policies, one)
		case one.Kind == access.DeleteUser, one.Kind == access.DeleteGroup, joinsLate && one.Kind == access.AddMember:
			s.late = append(s.late, one)
		case joinsLate && one.Kind == access.CreateGroup:
			s.early = append(s.early, access.Step{Kind: access.CreateGroup, Tenant: one.Tenant})
			s.late = access.AppendStep(s.late, access.Step{Kind: access.AddMember, Tenant: one.Tenant, Members: one.Members})
		default:
			s.early = append(s.early, one)
		}
	}
	return s
}

// mayRevoke reports whether the step may take a permission from a group.
func mayRevoke(s access.Step) bool {
	createsNarrower := s.Kind == access.CreatePolicy && shutsOut(s.Policy)
	return s.Kind == access.RemoveGrant || s.Kind == access.DeletePolicy || createsNarrower
}

// shutsOut reports whether a new policy may leave out members of the one that it replaces.
func shutsOut(p *access.Policy) bool {
	for _, m := range p.Members.Marks {
		if m == access.MarkRemoved {
			return true
		}
	}
	return p.Exclusive
}

// A fileWrite is one replacement of one file, and the steps that it finishes.
type fileWrite struct {
	stored  *storedFile
	content io.WriterTo
	steps   []access.Step
}

// Apply writes the steps in the stages that the package comment describes, and
// returns the paths that it wrote.
func (v *View) Apply(ctx context.Context, m *access.Model, steps []access.Step, done func([]access.Step)) (files []string, err error) {
	writes, err := v.prepare(m, stage(m, steps, len(v.known.Stored.Policies) > 0))
	if err != nil || len(writes) == 0 {
		return nil, err
	}
	// Planning a large store takes long enough for NiFi to have been started.
	if err := cmp.Or(ctx.Err(), v.store.checkStopped()); err != nil {
		return nil, err
	}
	changes, finishes := v.sequence(writes)
	finished, err := v.store.FS.Replace(changes...)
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
// starts without a restore copy, but not with one that differs. So the copy is
// deleted before its file changes, unless it is the only one left, and is
// written again at the end.
func (v *View) sequence(writes []fileWrite) (changes []safefile.Change, finishes [][]access.Step) {
	last := map[*storedFile]io.WriterTo{}
	add := func(change safefile.Change, steps []access.Step) {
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

// changeRestoreCopy replaces the restore copy, with a backup if it differs from its file.
func (f *storedFile) changeRestoreCopy(content io.WriterTo) safefile.Change {
	change := safefile.Change{File: f.restoreCopy, Content: content, Damaged: f.isDamaged(f.restoreCopy)}
	if f.differsFromRestoreCopy() {
		change.Backups = safefile.DefaultBackups
	}
	return change
}

func (f *storedFile) isDamaged(file *safefile.File) bool { return f.damage != nil && f.source == file }

func (s *Store) ownerLike(path string) string {
	if s.Home == nil {
		return ""
	}
	return s.Home.OwnerLike(path)
}

func markWritten(steps []access.Step) {
	for _, s := range steps {
		if s.Tenant != nil {
			s.Tenant.Written = true
		}
	}
}

// fixedContent is content that later edits do not change. Unlike a reader, it can be written twice.
type fixedContent []byte

// WriteTo writes the whole content, each time it is called.
func (f fixedContent) WriteTo(w io.Writer) (int64, error) { return bytes.NewReader(f).WriteTo(w) }

// prepare edits the documents, and returns the writes in order.
func (v *View) prepare(m *access.Model, s stages) (writes []fileWrite, err error) {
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

func (v *View) editTenants(steps []access.Step) {
	for _, s := range steps {
		t := s.Tenant
		switch s.Kind {
		case access.CreateUser:
			v.tenants.AddUser(accessxml.User{ID: t.ID, Identity: t.Name})
		case access.CreateGroup:
			_, users := access.SplitIDs(s.Members)
			v.tenants.AddGroup(accessxml.Group{ID: t.ID, Name: t.Name, Users: users})
		case access.RenameUser:
			v.tenants.RenameUser(t.ID, t.Name)
		case access.RenameGroup:
			v.tenants.RenameGroup(t.ID, t.Name)
		case access.AddMember:
			for _, member := range s.Members {
				v.tenants.AddMember(t.ID, member.ID)
			}
		case access.RemoveMember:
			for _, member := range s.Members {
				v.tenants.RemoveMember(t.ID, member.ID)
			}
		case access.DeleteUser:
			v.tenants.RemoveUser(t.ID)
		default:
			v.tenants.RemoveGroup(t.ID)
		}
	}
}

func (v *View) editPolicies(steps []access.Step) {
	for _, s := range steps {
		p := s.Policy
		if s.Kind == access.CreatePolicy {
			groups, users := access.SplitIDs(s.Members)
			v.policies.Add(accessxml.Policy{ID: p.ID, Resource: string(p.Resource), Action: access.ActionCode(p.Action), Groups: groups, Users: users})
			continue
		}
		if s.Kind == access.DeletePolicy {
			v.policies.Remove(p.ID)
		}
		for _, member := range s.Members {
			v.setGrant(p, member, s.Kind == access.AddGrant)
		}
	}
}

func (v *View) setGrant(p *access.Policy, t *access.Tenant, granted bool) {
	switch {
	case granted && t.IsGroup:
		v.policies.AddGroup(p.ID, t.ID)
	case granted:
		v.policies.AddUser(p.ID, t.ID)
	case t.IsGroup:
		v.policies.RemoveGroup(p.ID, t.ID)
	default:
		v.policies.RemoveUser(p.ID, t.ID)
	}
}

// dropReferences takes deleted tenants out of groups and policies, as NiFi does.
// A deleted user leaves its groups in the first stage.
func (v *View) dropReferences(m *access.Model) {
	for _, group := range m.Groups.All {
		for _, member := range group.Members.Stored {
			if member.Deleted {
				v.tenants.RemoveMember(group.ID, member.ID)
			}
		}
	}
	for _, policy := range m.Policies {
		for _, member := range policy.Members.Stored {
			if member.Deleted {
				v.setGrant(policy, member, false)
			}
		}
	}
}
