package authorizer

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
)

// A sourced value is part of a spec, with its origin. Merging goes by
// reflection, as decoding does, so that a new key cannot be lost in it.
type sourced struct {
	value  reflect.Value
	origin *origin
}

// field returns the value under a key. Its origin is nil if the key was not written.
func (s sourced) field(key string) sourced {
	return sourced{s.value.Field(slices.Index(keysOf(s.value.Type()), key)), s.origin.part(key)}
}

func (s sourced) item(i int) sourced { return sourced{s.value.Index(i), s.origin.parts[i]} }

// content is equal for equal items of a list.
func (s sourced) content() string { return fmt.Sprintf("%#v", s.value.Interface()) }

// A merger joins the specs of several files, and reports where they disagree.
type merger struct{ errors *errorList }

// merge joins the files' lists, and then the entries that have one name.
func (m merger) merge(files []sourced) (Spec, *SpecSource) {
	var spec Spec
	whole := sourced{reflect.ValueOf(&spec).Elem(), &origin{}}
	for _, file := range files {
		m.join("the spec", whole, file)
	}
	if len(files) > 1 {
		joinNamesakes(m, whole.field("users"), func(u *User) entry {
			return entry{access.UserName(u.Identity).String(), exactLists(false, u.ExactGrants)}
		})
		joinNamesakes(m, whole.field("groups"), func(g *Group) entry {
			return entry{access.GroupName(g.Name).String(), exactLists(g.ExactMembers, g.ExactGrants)}
		})
		joinNamesakes(m, whole.field("roles"), func(r *RoleDefinition) entry {
			const reason = "is also defined"
			return entry{fmt.Sprintf("role %q", r.Name), map[string]string{"includes": reason, "grants": reason, "onParameterContexts": reason}}
		})
		m.checkRevocations(&spec, &SpecSource{whole.origin})
	}
	return spec, &SpecSource{whole.origin}
}

// join adds what from says about a subject to into.
func (m merger) join(subject string, into, from sourced) {
	into.origin.malformed = into.origin.malformed || from.origin.malformed
	switch {
	case into.value.Kind() == reflect.Struct:
		for _, part := range from.origin.parts {
			if own, theirs := into.field(part.step), from.field(part.step); own.origin != nil {
				m.join(subject, own, theirs)
			} else {
				own.value.Set(theirs.value)
				into.origin.parts = append(into.origin.parts, part)
			}
		}
	case into.value.Kind() == reflect.Slice:
		into.value.Set(reflect.AppendSlice(into.value, from.value))
		into.origin.parts = append(into.origin.parts, from.origin.parts...)
	case into.value.IsZero():
		into.value.Set(from.value)
		*into.origin = *from.origin
	case !from.value.IsZero() && !reflect.DeepEqual(into.value.Interface(), from.value.Interface()):
		m.errors.addConflict(from.origin, into.origin, fmt.Errorf("%s has %s: %#v here, and %#v in another file: make them agree",
			subject, from.origin.step, reflect.Indirect(from.value), reflect.Indirect(into.value)))
	}
}

// An entry is what merging must know of a user, a group or a role.
type entry struct {
	name string
	// complete maps the key of each list to which no other file may add, to the reason.
	complete map[string]string
}

func exactLists(exactMembers, exactGrants bool) map[string]string {
	complete := map[string]string{}
	if exactMembers {
		complete["members"] = "has exactMembers"
	}
	if exactGrants {
		for _, key := range []string{"roles", "bindings", "grants"} {
			complete[key] = "has exactGrants"
		}
	}
	return complete
}

// joinNamesakes makes one entry of those that have one name. Two in one file
// stay apart, for validation to refuse.
func joinNamesakes[T any](m merger, list sourced, describe func(*T) entry) {
	if list.origin == nil {
		return
	}
	values := list.value.Interface().([]T)
	entries := make([]entry, len(values))
	var sets [][]int
	setOf := make(map[string]int, len(values))
	for i := range values {
		entries[i] = describe(&values[i])
		set, known := setOf[entries[i].name]
		if !known || list.origin.parts[sets[set][len(sets[set])-1]].file == list.origin.parts[i].file {
			set, sets = len(sets), append(sets, nil)
			setOf[entries[i].name] = set
		}
		sets[set] = append(sets[set], i)
	}

	joined, origins := make([]T, len(sets)), make([]*origin, len(sets))
	for n, set := range sets {
		m.checkComplete(list, entries, set)
		for _, i := range set[1:] {
			m.join(entries[i].name, list.item(set[0]), list.item(i))
		}
		if len(set) > 1 {
			dropRepeats(list.item(set[0]))
		}
		joined[n], origins[n] = values[set[0]], list.origin.parts[set[0]]
	}
	list.value.Set(reflect.ValueOf(joined))
	list.origin.parts = origins
}

// checkComplete refuses an item that one entry of a set has, and another, which
// calls its list complete, lacks.
func (m merger) checkComplete(list sourced, entries []entry, set []int) {
	if len(set) == 1 {
		return
	}
	for _, key := range keysOf(list.value.Type().Elem()) {
		first := slices.IndexFunc(set, func(i int) bool { return entries[i].complete[key] != "" })
		if first < 0 {
			continue
		}
		check := func(complete, other int) {
			for _, extra := range itemsLackedBy(list.item(complete).field(key), list.item(other).field(key)) {
				m.errors.addConflict(extra, list.origin.parts[complete], fmt.Errorf("%s %s in another file, which does not list this: add it there, or remove it here",
					entries[complete].name, entries[complete].complete[key]))
			}
		}
		for _, i := range set {
			if check(set[first], i); entries[i].complete[key] != "" {
				check(i, set[first])
			}
		}
	}
}

// itemsLackedBy returns the origins of the items of other that list does not have.
func itemsLackedBy(list, other sourced) (lacked []*origin) {
	has := map[string]bool{}
	for i := range list.value.Len() {
		has[list.item(i).content()] = true
	}
	for i := range other.value.Len() {
		if !has[other.item(i).content()] {
			lacked = append(lacked, other.origin.parts[i])
		}
	}
	return lacked
}

// dropRepeats leaves each item once in each list of an entry.
func dropRepeats(joined sourced) {
	for _, part := range joined.origin.parts {
		list := joined.field(part.step)
		if list.value.Kind() != reflect.Slice {
			continue
		}
		kept, seen := 0, map[string]bool{}
		for i := range list.value.Len() {
			if content := list.item(i).content(); !seen[content] {
				seen[content] = true
				list.value.Index(kept).Set(list.value.Index(i))
				part.parts[kept] = part.parts[i]
				kept++
			}
		}
		list.value.SetLen(kept)
		part.parts = part.parts[:kept]
	}
}

// checkRevocations refuses a grant that one file gives and another revokes.
// The planner finds the cases that need a store, such as a path and an id of one group.
func (m merger) checkRevocations(spec *Spec, source *SpecSource) {
	type heldGrant struct {
		holder access.TenantName
		grant  string
	}
	revoked := map[heldGrant]*origin{}
	for i, revocation := range spec.Remove.Grants {
		revoked[heldGrant{revocation.tenant(), revocation.grant().describe()}], _ = source.find(append(place{"remove"}, item("grants", i)...))
	}
	if len(revoked) == 0 {
		return
	}
	check := func(tenant place, t specTenant) {
		for i, grant := range t.grants {
			given, _ := source.find(append(tenant, item("grants", i)...))
			if taken := revoked[heldGrant{t.TenantName, grant.describe()}]; taken != nil && taken.file != given.file {
				m.errors.addConflict(taken, given, fmt.Errorf("%s is both granted to and revoked from %s: keep one of the two", grant.describe(), t.TenantName))
			}
		}
	}
	for i := range spec.Users {
		check(item("users", i), spec.Users[i].asTenant())
	}
	for i := range spec.Groups {
		check(item("groups", i), spec.Groups[i].asTenant())
	}
}
