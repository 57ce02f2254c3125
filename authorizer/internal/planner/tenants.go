package planner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/access"
)

// planTenants renames and creates users and groups. Afterwards a
// declared tenant can be found by name, unless it was deferred or blocked.
func (p *planner) planTenants(spec *Input) error {
	p.blockLocalDuplicates(spec)
	p.Users.Reserve(len(spec.Users))
	p.Groups.Reserve(len(spec.Groups))
	missing := make([]*Declaration, 0, max(0, len(spec.Users)-len(p.Users.All))+max(0, len(spec.Groups)-len(p.Groups.All)))
	for d := range spec.declarations {
		t := p.renameIfAsked(d)
		if t == nil {
			missing = append(missing, d)
			continue
		}
		if t.IsRenamed() {
			if err := p.checkNewName(d); err != nil {
				return err
			}
		}
		t.InSpec, t.ExactGrants = true, d.ExactGrants
		if d.isExternal() && !t.External && p.HasExternalProvider() {
			p.warn(t.String(), "the spec calls it external, but it is a local one, and NiFi does not start once another provider has the name too: list it under remove once")
		}
		t.External = t.External || d.isExternal()
		if d.ID != "" && d.ID != t.ID && !p.IsLive() {
			p.warn(t.String(), "it keeps its id %q instead of %q: an id in the spec applies only to a new user or group", t.ID, d.ID)
		}
	}
	if err := p.addMissing(spec, missing); err != nil {
		return err
	}
	p.seedTenants(spec)
	p.awaitsSeed = !p.seedPolicies(spec)
	return nil
}

// blockLocalDuplicates reports the local tenants that keep NiFi from starting, unless
// the spec removes or renames them. A name that is declared external means the other one.
func (p *planner) blockLocalDuplicates(spec *Input) {
	for _, pair := range p.LocalDuplicates {
		name := pair.Local.TenantName
		if !spec.removes(name) && spec.newName(name) == name {
			p.block(name.String(), access.ReasonLocalDuplicate)
		}
		if spec.callsExternal(name) {
			p.OfKind(name.IsGroup).ByName[name.Name] = pair.External
		}
	}
}

// renameIfAsked returns the stored tenant that d declares, or nil.
func (p *planner) renameIfAsked(d *Declaration) *access.Tenant {
	current := p.Find(d.TenantName)
	if d.RenamedFrom == "" || d.takesOverOldID() {
		return current
	}
	old := p.Find(d.WithName(d.RenamedFrom))
	switch {
	case old == nil:
		return current
	case current != nil:
		p.block(d.String(), "not renamed, because both it and %s exist: remove one of the two", old)
		return current
	case old.External:
		p.block(d.String(), "%s lives in another provider, which alone can rename it", old)
		return nil
	}
	p.OfKind(d.IsGroup).SetName(old, d.Name)
	return old
}

// addMissing creates tenants in a fixed order, first those whose id the spec
// gives. So every node that merges the same spec into the same files gets the
// same ids.
func (p *planner) addMissing(spec *Input, missing []*Declaration) error {
	slices.SortFunc(missing, func(a, b *Declaration) int {
		if (a.ID == "") != (b.ID == "") {
			return strings.Compare(b.ID, a.ID)
		}
		return a.Compare(b.TenantName)
	})
	ids := idAssigner{planner: p, spec: spec}
	for _, d := range missing {
		t, err := p.addTenant(d, &ids)
		if err != nil {
			return err
		}
		if t != nil {
			t.InSpec, t.ExactGrants = true, d.ExactGrants
		}
	}
	return nil
}

// addTenant returns nil for a tenant that is deferred or blocked.
func (p *planner) addTenant(d *Declaration, ids *idAssigner) (*access.Tenant, error) {
	renameWasBlocked := d.RenamedFrom != "" && !d.takesOverOldID() && p.Find(d.WithName(d.RenamedFrom)) != nil
	if p.blockIfDuplicateID(d.TenantName) || renameWasBlocked {
		return nil, nil
	}
	if owner := p.OfKind(d.IsGroup).ByID[d.ID]; owner != nil && !owner.IsDangling() && !p.IsLive() {
		return nil, fmt.Errorf("%w: %s: its id %q belongs to %s: give another id, or say renamedFrom", ErrInvalidSpec, d.TenantName, d.ID, owner)
	}
	if err := p.checkNewName(d); err != nil {
		return nil, err
	}
	switch {
	case d.isExternal() || p.NoUsersFile:
		return p.adoptExternal(d), nil
	case p.IsLive():
		return p.createTenant(d.TenantName, ""), nil
	case d.ID != "":
		if p.OfKind(d.IsGroup).ByID[d.ID] != nil {
			p.warn(d.String(), "it takes over all memberships and grants of the dangling id %q", d.ID)
		}
		return p.createTenant(d.TenantName, d.ID), nil
	}
	return p.createTenant(d.TenantName, ids.idFor(d)), nil
}

// checkNewName refuses to guess whether another provider has a name that the
// users file lacks. Where that provider's names show, it may still get the name later.
func (p *planner) checkNewName(d *Declaration) error {
	if !p.HasExternalProvider() || p.NoUsersFile || d.External != nil || slices.Contains(p.Seed.Tenants, d.TenantName) {
		return nil
	}
	if len(p.ExternalProviders) == 0 {
		p.warn(d.String(), "it becomes a local %s beside LDAP or the like, and NiFi does not start once that has the name too: "+
			`say "external: true" to wait for it there, or "external: false" if it is meant to be local`, d.Kind())
		return nil
	}
	return fmt.Errorf(`%w: %s: it is not in the users file, but may be in %s, and a duplicate would lock it out: say "external: true" if it is, or "external: false" if not`,
		ErrInvalidSpec, d.TenantName, strings.Join(p.ExternalProviders, " or "))
}

// blockIfDuplicateID blocks work on an entry that NiFi ignores.
func (p *planner) blockIfDuplicateID(name access.TenantName) bool {
	id, ignored := p.IgnoredTenants[name]
	if ignored {
		p.block(name.String(), "NiFi ignores it, because an earlier entry has its id %q: give it an id of its own in the users file", id)
	}
	return ignored
}

// adoptExternal finds the id of a tenant that the store does not show.
func (p *planner) adoptExternal(d *Declaration) *access.Tenant {
	if p.IsLive() {
		p.deferWork(d.String(), "it is external, and NiFi has not synced it yet%s", p.NearMissHint(d.TenantName))
		return nil
	}
	id := d.ID
	// LDAP tenants have derived ids, but other providers' do not, so one is
	// trusted only where NiFi has already stored it.
	if t := p.DanglingFor(d.TenantName); id == "" && t != nil {
		id = t.ID
	}
	// The old id proves the same of a renamed group.
	if id == "" && d.takesOverOldID() && p.DanglingFor(d.WithName(d.RenamedFrom)) != nil {
		id = access.DerivedID(d.Name)
	}
	if id == "" {
		p.deferWork(d.String(), "it is external, and files do not show its id: give the id, or reconcile the live cluster")
		return nil
	}
	t := p.OfKind(d.IsGroup).WithID(id)
	p.OfKind(d.IsGroup).SetName(t, d.Name)
	t.StoredName, t.External = d.Name, true
	return t
}

// createTenant adds a tenant. With a dangling id, it takes over what refers to that id.
func (p *planner) createTenant(name access.TenantName, id string) *access.Tenant {
	t := p.OfKind(name.IsGroup).WithID(id)
	p.OfKind(name.IsGroup).SetName(t, name.Name)
	t.Created = true
	return t
}

func (p *planner) warnOfNearMisses() {
	for _, pair := range p.NearMisses(func(t *access.Tenant) bool { return t.Created || t.IsRenamed() }) {
		p.warn(pair[0].String(), "it differs from %s %s, and NiFi keeps the two apart", pair[1], access.NearMissDifference(pair))
	}
}
