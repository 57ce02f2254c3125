package authorizer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/accessxml"
)

// planTenants renames and creates users and groups. Afterwards a
// declared tenant can be found by name, unless it was deferred or blocked.
func (p *planner) planTenants(spec *plannerInput) error {
	p.blockLocalDuplicates(spec)
	p.users.reserve(len(spec.users))
	p.groups.reserve(len(spec.groups))
	missing := make([]*declaration, 0, max(0, len(spec.users)-len(p.users.all))+max(0, len(spec.groups)-len(p.groups.all)))
	for d := range spec.declarations {
		t := p.renameIfAsked(d)
		if t == nil {
			missing = append(missing, d)
			continue
		}
		if t.isRenamed() {
			if err := p.checkNewName(d); err != nil {
				return err
			}
		}
		t.inSpec, t.exactGrants = true, d.exactGrants
		if d.isExternal() && !t.external && p.hasExternalProvider() {
			p.warn(t.String(), "the spec calls it external, but it is a local one, and NiFi does not start once another provider has the name too: list it under remove once")
		}
		t.external = t.external || d.isExternal()
		if d.id != "" && d.id != t.id && !p.isLive() {
			p.warn(t.String(), "it keeps its id %q instead of %q", t.id, d.id)
		}
	}
	if err := p.addMissing(spec, missing); err != nil {
		return err
	}
	p.seedTenants(spec)
	p.awaitsSeed = !p.seedPolicies(spec)
	return nil
}

// hasExternalProvider reports whether NiFi is known to take tenants from LDAP or the like.
func (in *inquiry) hasExternalProvider() bool {
	return len(in.externalProviders) > 0 || in.showsExternal
}

// blockLocalDuplicates reports the local tenants that keep NiFi from starting, unless
// the spec removes or renames them. A name that is declared external means the other one.
func (p *planner) blockLocalDuplicates(spec *plannerInput) {
	for _, pair := range p.localDuplicates {
		name := pair.local.tenantName
		if !spec.removes(name) && spec.newName(name) == name {
			p.block(name.String(), reasonLocalDuplicate)
		}
		if spec.callsExternal(name) {
			p.ofKind(name.isGroup).byName[name.name] = pair.external
		}
	}
}

// renameIfAsked returns the stored tenant that d declares, or nil.
func (p *planner) renameIfAsked(d *declaration) *tenant {
	current := p.find(d.tenantName)
	if d.renamedFrom == "" {
		return current
	}
	old := p.find(d.withName(d.renamedFrom))
	switch {
	case old == nil:
		return current
	case current != nil:
		p.block(d.String(), "it exists beside %s, so nothing is renamed: remove one of the two", old)
		return current
	case old.external:
		p.block(d.String(), "%s lives in another provider, which alone can rename it", old)
		return nil
	}
	p.ofKind(d.isGroup).setName(old, d.name)
	return old
}

// addMissing gives ids in a fixed order, pinned ones first, so that every
// node that merges the same spec into the same files gets the same result.
func (p *planner) addMissing(spec *plannerInput, missing []*declaration) error {
	slices.SortFunc(missing, func(a, b *declaration) int {
		if (a.id == "") != (b.id == "") {
			return strings.Compare(b.id, a.id)
		}
		return a.compare(b.tenantName)
	})
	ids := idAssigner{planner: p, spec: spec}
	for _, d := range missing {
		t, err := p.addTenant(d, &ids)
		if err != nil {
			return err
		}
		if t != nil {
			t.inSpec, t.exactGrants = true, d.exactGrants
		}
	}
	return nil
}

// addTenant returns nil for a tenant that is deferred or blocked.
func (p *planner) addTenant(d *declaration, ids *idAssigner) (*tenant, error) {
	if p.blockIfDuplicateID(d.tenantName) || d.renamedFrom != "" && p.find(d.withName(d.renamedFrom)) != nil {
		return nil, nil
	}
	if owner := p.ofKind(d.isGroup).byID[d.id]; owner != nil && !owner.isDangling() && !p.isLive() {
		return nil, fmt.Errorf("%w: %s: its id %q belongs to %s: give another id, or say renamedFrom", errInvalidSpec, d.tenantName, d.id, owner)
	}
	if err := p.checkNewName(d); err != nil {
		return nil, err
	}
	switch {
	case d.isExternal() || p.noUsersFile:
		return p.adoptExternal(d), nil
	case p.isLive():
		return p.createTenant(d.tenantName, ""), nil
	case d.id != "":
		if p.ofKind(d.isGroup).byID[d.id] != nil {
			p.warn(d.String(), "it takes over all memberships and grants of the dangling id %q", d.id)
		}
		return p.createTenant(d.tenantName, d.id), nil
	}
	return p.createTenant(d.tenantName, ids.idFor(d)), nil
}

// checkNewName refuses to guess whether another provider has a name that the
// users file lacks. Where that provider's names show, it may still get the name later.
func (p *planner) checkNewName(d *declaration) error {
	if !p.hasExternalProvider() || p.noUsersFile || d.external != nil || slices.Contains(p.seed.tenants, d.tenantName) {
		return nil
	}
	if len(p.externalProviders) == 0 {
		p.warn(d.String(), "it becomes a local %s beside LDAP or the like, and NiFi does not start once that has the name too: "+
			`say "external: true" to wait for it there, or "external: false" if it is meant to be local`, d.kind())
		return nil
	}
	return fmt.Errorf(`%w: %s: it is not in the users file, but may be in %s, and a duplicate would lock it out: say "external: true" if it is, or "external: false" if not`,
		errInvalidSpec, d.tenantName, strings.Join(p.externalProviders, " or "))
}

// blockIfDuplicateID blocks work on an entry that NiFi ignores.
func (p *planner) blockIfDuplicateID(name tenantName) bool {
	id, ignored := p.ignoredTenants[name]
	if ignored {
		p.block(name.String(), "NiFi ignores it, because an earlier entry has its id %q: give it an id of its own in the users file", id)
	}
	return ignored
}

// adoptExternal finds the id of a tenant that the store does not show.
func (p *planner) adoptExternal(d *declaration) *tenant {
	if p.isLive() {
		p.deferWork(d.String(), "it is external, and NiFi has not synced it yet%s", p.nearMissHint(d.tenantName))
		return nil
	}
	id := d.id
	// LDAP tenants have derived ids, but other providers' do not, so one is
	// trusted only where NiFi has already stored it.
	if t := p.danglingFor(d.tenantName); id == "" && t != nil {
		id = t.id
	}
	if id == "" {
		p.deferWork(d.String(), "it is external, and files do not show its id: give the id, or reconcile the live cluster")
		return nil
	}
	t := p.ofKind(d.isGroup).withID(id)
	p.ofKind(d.isGroup).setName(t, d.name)
	t.storedName, t.external = d.name, true
	return t
}

// danglingFor returns the dangling id that NiFi derives from a name, as it does
// for a tenant in LDAP, or nil if nothing refers to it.
func (m *model) danglingFor(name tenantName) *tenant {
	if t := m.ofKind(name.isGroup).byID[accessxml.DerivedID(name.name)]; t != nil && t.isDangling() {
		return t
	}
	return nil
}

// createTenant adds a tenant. With a dangling id, it takes over what refers to that id.
func (p *planner) createTenant(name tenantName, id string) *tenant {
	t := p.ofKind(name.isGroup).withID(id)
	p.ofKind(name.isGroup).setName(t, name.name)
	t.created = true
	return t
}

// freeID returns the id that NiFi would derive for a name. If that is taken,
// as by a renamed user, it returns the first free one of a fixed series.
func freeID(name string, taken func(id string) bool) string {
	id := accessxml.DerivedID(name)
	for n := 2; taken(id); n++ {
		id = accessxml.DerivedID(name + "\n" + strconv.Itoa(n))
	}
	return id
}

// idInUse ignores dangling ids. It looks at both kinds of tenant, because NiFi
// keeps one revision for each id.
func (m *model) idInUse(id string) bool {
	user, group := m.users.byID[id], m.groups.byID[id]
	return user != nil && !user.isDangling() || group != nil && !group.isDangling()
}

func (p *planner) warnOfNearMisses() {
	for _, pair := range p.nearMisses(func(t *tenant) bool { return t.created || t.isRenamed() }) {
		p.warn(pair[0].String(), "it differs from %s %s, and NiFi keeps the two apart", pair[1], nearMissDifference(pair))
	}
}
