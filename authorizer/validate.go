package authorizer

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/internal/text"
	"github.com/nifikit/nifikit/nifi"
)

// specVersion is the newest version of the spec format.
const specVersion = 1

// Validate reports all that makes the spec unusable on any store, as a
// [*SpecErrors], which matches [ErrInvalidSpec]. [ParseSpec], [NewPlan] and
// [Reconcile] call it; an admission webhook may too.
func (s Spec) Validate() error { return (*SpecSource)(nil).report(s.check()) }

// validator remembers what the spec has said so far, to find contradictions.
type validator struct {
	uses       map[access.TenantName]nameUse
	ids        map[string]access.TenantName
	leaving    map[[2]string]place // by group and identity
	roles      *roleSet
	ownedUsers access.Patterns
}

// A nameUse is what the spec says about a name, and in which item of the list of such names.
type nameUse struct {
	kind  string
	index int
}

func (u nameUse) place(name access.TenantName) place {
	entry := item(name.Kind()+"s", u.index)
	switch u.kind {
	case useRemoved:
		return append(place{"remove"}, entry...)
	case useRenamed:
		return append(entry, "renamedFrom")
	}
	return entry
}

const (
	useDeclared = "declared"
	useRenamed  = "renamed"
	useRemoved  = "removed"
)

func checkVersion(version int) error {
	if version != 0 && version != specVersion {
		return fmt.Errorf("%d is not supported: this release reads version %d", version, specVersion)
	}
	return nil
}

func (s *Spec) check() error {
	if err := checkVersion(s.Version); err != nil {
		return at("version", err)
	}
	if len(s.Roles) > maxOwnRoles {
		return at("roles", fmt.Errorf("%w: a spec may have %d roles: bind one role to many paths", nifi.ErrTooLarge, maxOwnRoles))
	}
	v := validator{
		roles:      newRoleSet(s.Roles),
		ownedUsers: access.NewPatterns(s.Owns.Users),
		uses:       make(map[access.TenantName]nameUse, len(s.Users)+len(s.Groups)),
		ids:        map[string]access.TenantName{},
		leaving:    map[[2]string]place{},
	}
	return all(
		v.roles.checkDefinitions(),
		at("owns", s.Owns.check()),
		checkIndexed("users", s.Users, func(i int, u User) error { return v.declaration("identity", i, u.asTenant()) }),
		checkIndexed("groups", s.Groups, func(i int, g Group) error { return v.declaration("name", i, g.asTenant()) }),
		checkEach("exclusive", s.Exclusive, Grant.check),
		at("remove", v.removals(s.Remove)),
		checkEach("groups", s.Groups, v.members),
		checkEach("expect", s.Expect, Expectation.check),
	)
}

// claim records the one thing that the spec may say about a name.
func (v *validator) claim(name access.TenantName, use nameUse) error {
	check := checkOldName
	if use.kind == useDeclared {
		check = text.CheckName
	}
	if err := check(name.Name); err != nil {
		return err
	}
	switch earlier := v.uses[name]; {
	case earlier.kind == "", earlier.kind == useRemoved && use.kind == useRemoved:
		v.uses[name] = use
		return nil
	case earlier.kind == use.kind:
		return conflictsWith(fmt.Errorf("%s is %s twice: keep one entry", name, use.kind), earlier.place(name))
	default:
		return conflictsWith(fmt.Errorf("%s is both %s and %s: keep one of the two", name, earlier.kind, use.kind), earlier.place(name))
	}
}

func (v *validator) declaration(nameKey string, index int, d specTenant) error {
	return all(
		at(nameKey, v.claim(d.TenantName, nameUse{useDeclared, index})),
		at("id", v.pinnedID(d)),
		at("renamedFrom", v.rename(index, d)),
		checkEach("roles", d.roles, v.roles.checkKnown),
		checkEach("bindings", d.bindings, v.roles.checkBinding),
		checkEach("grants", d.grants, Grant.check),
	)
}

func (v *validator) pinnedID(d specTenant) error {
	if d.id == "" {
		return nil
	}
	if other, taken := v.ids[d.id]; taken {
		return conflictsWith(fmt.Errorf("%q is already the id of %s", d.id, other), append(v.uses[other].place(other), "id"))
	}
	v.ids[d.id] = d.TenantName
	return text.CheckName(d.id)
}

func (v *validator) rename(index int, d specTenant) error {
	switch {
	case d.renamedFrom == "":
		return nil
	case d.isExternal() && !d.IsGroup:
		return fmt.Errorf("%s is external, so only its own provider can rename it", d.TenantName)
	}
	return v.claim(d.WithName(d.renamedFrom), nameUse{useRenamed, index})
}

func (v *validator) members(g Group) error {
	setsMembers := len(g.Members) > 0 || g.ExactMembers
	if d := g.asTenant(); d.isExternal() && setsMembers {
		err := fmt.Errorf("%s is external, so only its own provider can set its members", d.TenantName)
		key := "members"
		if len(g.Members) == 0 {
			key = "exactMembers"
		}
		return at("external", conflictsWith(err, append(v.uses[d.TenantName].place(d.TenantName), key)))
	}
	return checkEach("members", g.Members, func(identity string) error {
		user := access.UserName(identity)
		switch use, leaving := v.uses[user], v.leaving[[2]string{g.Name, identity}]; {
		case use.kind == useRenamed || use.kind == useRemoved:
			return conflictsWith(fmt.Errorf("%s is %s by this spec, so it cannot be a member", user, use.kind), use.place(user))
		case leaving != nil:
			return conflictsWith(fmt.Errorf("%s is both added to and removed from %s", user, access.GroupName(g.Name)), leaving)
		case use.kind == useDeclared:
			return nil
		case v.ownedUsers.Match(identity):
			return fmt.Errorf("%s is owned but not declared, so it cannot be a member: declare it under users", user)
		}
		return text.CheckName(identity)
	})
}

func (v *validator) removals(r Removals) error {
	return all(
		checkIndexed("users", r.Users, func(i int, name string) error { return v.claim(access.UserName(name), nameUse{useRemoved, i}) }),
		checkIndexed("groups", r.Groups, func(i int, name string) error { return v.claim(access.GroupName(name), nameUse{useRemoved, i}) }),
		checkIndexed("members", r.Members, v.leavers),
		checkEach("grants", r.Grants, v.revocation),
		checkEach("policies", r.Policies, Grant.check),
	)
}

func (v *validator) leavers(index int, m Membership) error {
	here := append(place{"remove"}, item("members", index)...)
	return all(
		at("group", v.currentName(access.GroupName(m.Group))),
		checkEach("users", m.Users, func(identity string) error {
			v.leaving[[2]string{m.Group, identity}] = here
			return v.currentName(access.UserName(identity))
		}),
	)
}

func (v *validator) revocation(r Revocation) error {
	if (r.User == "") == (r.Group == "") {
		return errors.New("name either a user or a group")
	}
	return all(at(r.tenant().Kind(), v.currentName(r.tenant())), r.grant().check())
}

// currentName refuses a tenant's old name, under which a removal would find nothing.
func (v *validator) currentName(name access.TenantName) error {
	if use := v.uses[name]; use.kind == useRenamed {
		return conflictsWith(fmt.Errorf("%s is renamed by this spec: use its new name", name), use.place(name))
	}
	return checkOldName(name.Name)
}

// checkOldName checks a name that is only looked up, to remove or rename it.
// NiFi accepts control characters, and a spec must be able to undo that.
func checkOldName(name string) error {
	if strings.TrimSpace(name) == "" || !utf8.ValidString(name) {
		return text.CheckName(name)
	}
	return nil
}

// check accepts what means something to NiFi or to NiFi Registry. Which of the
// two a store is for shows only when it is read.
func (g Grant) check() error {
	if g.Name != "" {
		return g.checkNamed()
	}
	if key := access.Grant(g).Key(); key.InRegistry() && len(g.Path) == 0 {
		return nil
	}
	if access.IsRegistryResource(g.Resource) && g.Resource.Actions() == nil {
		return fmt.Errorf("%s is NiFi Registry's: it takes no path, and the action read, write or delete", g.Resource)
	}
	resource, err := nifi.ParseResource(string(g.Resource))
	if err != nil {
		return at("resource", err)
	}
	if err := g.checkActionOn(resource); err != nil {
		return at("action", err)
	}
	if !access.OnProcessGroup(resource) && len(g.Path) > 0 {
		return at("path", fmt.Errorf("a path descends from a process group, and %s names none", resource))
	}
	return checkEach("path", g.Path, text.CheckName)
}

// checkProduct refuses roles and grants that are meant for the other product.
// Files that do not tell take the product of the first grant that does.
func (s *Spec) checkProduct(owner access.Product) error {
	checkGrant := func(g Grant) error { return owner.Accept(access.Grant(g).Key()) }
	roles := newRoleSet(s.Roles)
	checkRole := func(r Role) error {
		if !roles.contentOf(r).hasBuiltIn {
			return nil
		}
		if owner == access.ProductRegistry {
			return fmt.Errorf("the role %s is NiFi's, and these files are for NiFi Registry: list the grants, such as read, write and delete on /buckets", r)
		}
		owner = access.ProductNiFi
		return nil
	}
	forNiFi := func() error { return checkGrant(Grant{Resource: nifi.ProcessGroup(nifi.RootGroup), Action: nifi.Read}) }
	checkTenant := func(d specTenant) error {
		return all(checkEach("grants", d.grants, checkGrant), checkEach("roles", d.roles, checkRole),
			checkEach("bindings", d.bindings, func(Binding) error { return forNiFi() }))
	}
	// A revocation may name anything, so that a stray grant can be taken back.
	return all(
		checkEach("roles", s.Roles, func(d RoleDefinition) error { return checkEach("grants", d.Grants, checkGrant) }),
		at("owns", checkEach("paths", s.Owns.Paths, func(Path) error { return forNiFi() })),
		checkEach("users", s.Users, func(u User) error { return checkTenant(u.asTenant()) }),
		checkEach("groups", s.Groups, func(g Group) error { return checkTenant(g.asTenant()) }),
		checkEach("exclusive", s.Exclusive, checkGrant),
	)
}
