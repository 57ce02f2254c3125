package authorizer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/internal/text"
	"github.com/nifikit/nifikit/nifi"
)

// specVersion is the newest version of the spec format.
const specVersion = 1

// Validate reports the first thing that makes the spec unusable on any store,
// as an error that wraps [ErrInvalidSpec]. [ParseSpec], [NewPlan] and
// [Reconcile] call it; an admission webhook may too.
func (s Spec) Validate() error {
	if err := s.check(); err != nil {
		return fmt.Errorf("%w: %w", ErrInvalidSpec, err)
	}
	return nil
}

// fieldError is a fault at a place in a spec. The place holds keys and
// decimal indexes, from which ParseSpec finds the line.
type fieldError struct {
	place []string
	err   error
}

func (e *fieldError) Unwrap() error { return e.err }

func (e *fieldError) Error() string {
	var place strings.Builder
	for _, step := range e.place {
		if _, err := strconv.Atoi(step); err == nil {
			place.WriteString("[" + step + "]")
		} else {
			place.WriteString("." + step)
		}
	}
	return strings.TrimPrefix(place.String(), ".") + ": " + e.err.Error()
}

// at places err, if any, under a key or an index.
func at(step string, err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*fieldError](err); ok {
		return &fieldError{place: append([]string{step}, inner.place...), err: inner.err}
	}
	return &fieldError{place: []string{step}, err: err}
}

// checkEach checks the list under key.
func checkEach[T any](key string, list []T, check func(T) error) error {
	for i, item := range list {
		if err := check(item); err != nil {
			return at(key, at(strconv.Itoa(i), err))
		}
	}
	return nil
}

// validator remembers what the spec has said so far, to find contradictions.
type validator struct {
	uses    map[access.TenantName]string
	ids     map[string]access.TenantName
	leaving map[[2]string]bool // group, identity
}

const (
	useDeclared = "declared"
	useRenamed  = "renamed"
	useRemoved  = "removed"
)

func (s *Spec) check() error {
	if s.Version != 0 && s.Version != specVersion {
		return at("version", fmt.Errorf("%d is not supported: this release reads version %d", s.Version, specVersion))
	}
	v := validator{
		uses:    make(map[access.TenantName]string, len(s.Users)+len(s.Groups)),
		ids:     map[string]access.TenantName{},
		leaving: map[[2]string]bool{},
	}
	return cmp.Or(
		checkEach("users", s.Users, func(u User) error { return v.declaration("identity", u.asTenant()) }),
		checkEach("groups", s.Groups, func(g Group) error { return v.declaration("name", g.asTenant()) }),
		checkEach("exclusive", s.Exclusive, Grant.check),
		at("remove", v.removals(s.Remove)),
		checkEach("groups", s.Groups, v.members),
	)
}

// claim records the one thing that the spec may say about a name.
func (v *validator) claim(name access.TenantName, use string) error {
	check := checkOldName
	if use == useDeclared {
		check = text.CheckName
	}
	if err := check(name.Name); err != nil {
		return err
	}
	switch earlier := v.uses[name]; {
	case earlier == "", earlier == useRemoved && use == useRemoved:
		v.uses[name] = use
		return nil
	case earlier == use:
		return fmt.Errorf("%s is %s twice: keep one entry", name, use)
	default:
		return fmt.Errorf("%s is both %s and %s: keep one of the two", name, earlier, use)
	}
}

func (v *validator) declaration(nameKey string, d specTenant) error {
	return cmp.Or(
		at(nameKey, v.claim(d.TenantName, useDeclared)),
		at("id", v.pinnedID(d)),
		at("renamedFrom", v.rename(d)),
		checkEach("roles", d.roles, Role.check),
		checkEach("grants", d.grants, Grant.check),
	)
}

func (v *validator) pinnedID(d specTenant) error {
	if d.id == "" {
		return nil
	}
	if other, taken := v.ids[d.id]; taken {
		return fmt.Errorf("%q is already the id of %s", d.id, other)
	}
	v.ids[d.id] = d.TenantName
	return text.CheckName(d.id)
}

func (v *validator) rename(d specTenant) error {
	switch {
	case d.renamedFrom == "":
		return nil
	case d.isExternal():
		return fmt.Errorf("%s is external, so only its own provider can rename it", d.TenantName)
	}
	return v.claim(d.WithName(d.renamedFrom), useRenamed)
}

func (v *validator) members(g Group) error {
	setsMembers := len(g.Members) > 0 || g.ExactMembers
	if d := g.asTenant(); d.isExternal() && setsMembers {
		return at("external", fmt.Errorf("%s is external, so only its own provider can set its members", d.TenantName))
	}
	return checkEach("members", g.Members, func(identity string) error {
		switch use := v.uses[access.UserName(identity)]; {
		case use == useRenamed || use == useRemoved:
			return fmt.Errorf("%s is %s by this spec, so it cannot be a member", access.UserName(identity), use)
		case v.leaving[[2]string{g.Name, identity}]:
			return fmt.Errorf("%s is both added to and removed from %s", access.UserName(identity), access.GroupName(g.Name))
		case use == useDeclared:
			return nil
		}
		return text.CheckName(identity)
	})
}

func (v *validator) removals(r Removals) error {
	return cmp.Or(
		checkEach("users", r.Users, func(name string) error { return v.claim(access.UserName(name), useRemoved) }),
		checkEach("groups", r.Groups, func(name string) error { return v.claim(access.GroupName(name), useRemoved) }),
		checkEach("members", r.Members, v.leavers),
		checkEach("grants", r.Grants, v.revocation),
	)
}

func (v *validator) leavers(m Membership) error {
	return cmp.Or(
		at("group", v.currentName(access.GroupName(m.Group))),
		checkEach("users", m.Users, func(identity string) error {
			v.leaving[[2]string{m.Group, identity}] = true
			return v.currentName(access.UserName(identity))
		}),
	)
}

func (v *validator) revocation(r Revocation) error {
	if (r.User == "") == (r.Group == "") {
		return errors.New("name either a user or a group")
	}
	return cmp.Or(at(r.tenant().Kind(), v.currentName(r.tenant())), r.grant().check())
}

// currentName refuses a tenant's old name, under which a removal would find nothing.
func (v *validator) currentName(name access.TenantName) error {
	if v.uses[name] == useRenamed {
		return fmt.Errorf("%s is renamed by this spec: use its new name", name)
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

func (r Role) check() error {
	if r.grants() == nil {
		return fmt.Errorf("unknown role %q: use admin, node, editor or reader", r)
	}
	return nil
}

// check accepts what means something to NiFi or to NiFi Registry. Which of the
// two a store is for shows only when it is read.
func (g Grant) check() error {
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
	switch action := access.NormalizeAction(g.Action); {
	case action != nifi.Read && action != nifi.Write:
		return at("action", fmt.Errorf("unknown action %q: use read or write", g.Action))
	case !slices.Contains(resource.Actions(), action):
		return at("action", fmt.Errorf("%s on %s means nothing to NiFi: use %s", action, resource, resource.Actions()[0]))
	case !access.OnProcessGroup(resource) && len(g.Path) > 0:
		return at("path", fmt.Errorf("a path descends from a process group, and %s names none", resource))
	}
	return checkEach("path", g.Path, text.CheckName)
}

// checkProduct refuses roles and grants that are meant for the other product.
// Files that do not tell take the product of the first grant that does.
func (s *Spec) checkProduct(owner access.Product) error {
	checkGrant := func(g Grant) error { return owner.Accept(access.Grant(g).Key()) }
	checkRole := func(r Role) error {
		if owner == access.ProductRegistry {
			return fmt.Errorf("the role %s is NiFi's, and these files are for NiFi Registry: list the grants, such as read, write and delete on /buckets", r)
		}
		owner = access.ProductNiFi
		return nil
	}
	checkTenant := func(d specTenant) error {
		return cmp.Or(checkEach("grants", d.grants, checkGrant), checkEach("roles", d.roles, checkRole))
	}
	// A revocation may name anything, so that a stray grant can be taken back.
	if err := cmp.Or(
		checkEach("users", s.Users, func(u User) error { return checkTenant(u.asTenant()) }),
		checkEach("groups", s.Groups, func(g Group) error { return checkTenant(g.asTenant()) }),
		checkEach("exclusive", s.Exclusive, checkGrant),
	); err != nil {
		return fmt.Errorf("%w: %w", ErrInvalidSpec, err)
	}
	return nil
}
