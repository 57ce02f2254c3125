package authorizer

import (
	"slices"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/access"
)

// ownership owns everything that the limits allow.
func (e *exporter) ownership() Ownership {
	return Ownership{Users: e.ownedNames(&e.Users, false), Groups: e.ownedNames(&e.Groups, true), Paths: e.ownedPaths()}
}

// ownedNames returns the pattern *, or if that would take in too much, each name by itself.
func (e *exporter) ownedNames(tenants *access.TenantSet, isGroup bool) (patterns []string) {
	ownsAll := true
	for name, cause := range e.limits.disownedTenants {
		if name.IsGroup == isGroup {
			e.warn(name.String(), "not owned, which would change %s. So the others are owned by name, and new ones are not", cause)
			ownsAll = false
		}
	}
	// A trial plan on files cannot show this: only the live cluster matches these ids against a pattern.
	if e.MayLackTenants() && slices.ContainsFunc(tenants.All, (*access.Tenant).IsDangling) {
		e.warn("owns."+access.TenantName{IsGroup: isGroup}.Kind()+"s", "the named ones are owned by name, and new ones are not. "+
			"The pattern * would revoke those that files show only as ids, such as those in LDAP: to own them too, export the live cluster")
		ownsAll = false
	}
	if ownsAll {
		return []string{"*"}
	}
	for _, t := range e.exportable(tenants.All) {
		switch {
		case e.limits.disownedTenants[t.TenantName] != "":
		case strings.Contains(t.Name, "*"):
			e.warn(t.String(), "not owned, since its name as a pattern could match others")
		case !t.External || e.referenced[t]:
			patterns = append(patterns, t.Name)
		}
	}
	return patterns
}

// ownedPaths returns the highest process groups that have no disowned place in or below them.
func (e *exporter) ownedPaths() (paths []Path) {
	if e.Flow == nil {
		e.warn("owns.paths", "no process group is owned, since the flow is not known: export a NiFi home that has started once, or a live cluster")
		return nil
	}
	holdsDisowned := map[*access.ProcessGroup]bool{}
	for id, cause := range e.limits.disownedPlaces {
		e.warn(cause, "its process group and those above it are not owned, which would change or block this policy")
		for group := e.Flow.Groups[id]; group != nil; group = group.Parent {
			holdsDisowned[group] = true
		}
	}
	for _, group := range e.Flow.Groups {
		isHighest := group.Parent == nil || holdsDisowned[group.Parent]
		if holdsDisowned[group] || !isHighest {
			continue
		}
		if path := e.pathOf(group); path != nil {
			paths = append(paths, path)
		} else {
			e.warn(string(group.Resource()), "not owned, since no path of unique names leads to it")
		}
	}
	slices.SortFunc(paths, slices.Compare)
	return paths
}
