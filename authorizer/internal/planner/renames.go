package planner

import (
	"github.com/nifikit/nifikit/authorizer/internal/access"
)

// takesOverOldID reports whether d is an external group that its provider has renamed.
func (d *Declaration) takesOverOldID() bool { return d.RenamedFrom != "" && d.isExternal() }

// planExternalRenames moves the grants of each renamed external group to its new
// id. LDAP derives an id from the name, so the old one is left dangling, and
// would give its access to whoever gets the old name next.
func (p *planner) planExternalRenames(spec *Input) error {
	p.awaitsRename = map[*access.Tenant]bool{}
	successors := map[*access.Tenant]*access.Tenant{}
	for i := range spec.Groups {
		d := &spec.Groups[i]
		renamed := p.Find(d.TenantName)
		if old := p.Find(d.WithName(d.RenamedFrom)); d.takesOverOldID() && old != nil {
			p.awaitsRename[old] = true
		}
		// No tenant's list leads to the grants of a dangling id.
		if !d.takesOverOldID() || renamed == nil || p.RequestEverything(true) {
			continue
		}
		oldName := d.WithName(d.RenamedFrom)
		if old := p.Find(oldName); old != nil {
			p.block(d.String(), "it does not take over the grants of %s, which still exists: rename that in its provider, or take renamedFrom out", old)
		} else if old := p.DanglingFor(oldName); old != nil {
			successors[old] = renamed
		}
		for _, gap := range p.Gaps() {
			p.warn(d.String(), "its old id may keep grants, because %s", gap)
		}
	}
	if len(successors) == 0 {
		return nil
	}
	for _, policy := range p.Policies {
		for _, old := range policy.Members.Stored {
			if renamed := successors[old]; renamed != nil {
				policy.Members.Add(renamed, access.MarkRenamed)
				policy.Members.Remove(old)
			}
		}
	}
	return nil
}
