package authorizer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/internal/text"
	"github.com/nifikit/nifikit/nifi"
)

// entryWords is a matrix entry for a reader who does not know NiFi's resources.
// Every rendering shows these words, and escapes them in its own way.
type entryWords struct{ can, where, reach, policy string }

func (m Matrix) words(e MatrixEntry) entryWords {
	return entryWords{meaningOf(e.Permission), m.placeOf(e.Permission), m.reachOf(e), access.Grant(e.Permission).Key().String()}
}

// meaningOf says what a permission allows.
func meaningOf(g Grant) string {
	verb := "view"
	if g.Action != nifi.Read {
		verb = "modify"
	}
	switch component := g.Resource.Component(); {
	case g.Action == access.ActionDelete:
		return "delete"
	case component == "":
		return globalMeaningOf(g.Resource, verb)
	case g.Resource == component.Data():
		return verb + " data"
	case g.Resource == component.ProvenanceData():
		return "view provenance"
	case g.Resource == component.Policies():
		return verb + " policies"
	case g.Resource == component.Operation():
		return "start and stop"
	case g.Resource == component.DataTransfer():
		return "transfer by site-to-site"
	}
	return verb
}

func globalMeaningOf(resource nifi.Resource, verb string) string {
	switch resource {
	case nifi.ResourceFlow:
		return "open the canvas"
	case nifi.ResourceProxy:
		return "act for other users"
	case nifi.ResourceProvenance:
		return "search provenance"
	case nifi.ResourceTenants:
		return verb + " users and groups"
	case nifi.ResourceSystem:
		return "view system diagnostics"
	case nifi.ResourceSiteToSite:
		return "view site-to-site details"
	case nifi.ResourceRestrictedComponents:
		return "use all restricted components"
	}
	if kind, ok := strings.CutPrefix(string(resource), string(nifi.ResourceRestrictedComponents)+"/"); ok {
		return "use components that need " + kind
	}
	return verb + " " + strings.TrimPrefix(string(resource), "/")
}

// placeOf names the component of a permission, by its id only if nothing else is known.
func (m Matrix) placeOf(g Grant) string {
	id := g.Resource.ComponentID()
	kinds, _, _ := strings.Cut(strings.TrimPrefix(string(g.Resource.Component()), "/"), "/")
	kind := strings.ReplaceAll(strings.TrimSuffix(kinds, "s"), "-", " ")
	path := strings.Join(g.Path, " > ")
	switch {
	case id == "":
		return "(global)"
	case id == m.RootGroupID:
		return "(root group)"
	case path == "":
		return kind + " " + cmp.Or(g.Name, id)
	case access.OnProcessGroup(g.Resource):
		return path
	}
	return path + " > " + kind + " " + cmp.Or(g.Name, id)
}

// maxExceptionsNamed keeps a row short: more are only counted. Each has rows of its own too.
const maxExceptionsNamed = 2

// reachOf says how far below its place an entry holds.
func (m Matrix) reachOf(e MatrixEntry) string {
	var parts []string
	if e.Below > 0 {
		parts = append(parts, "and "+text.Count(e.Below, "group")+" below")
	}
	switch {
	case len(e.Except) > maxExceptionsNamed:
		parts = append(parts, "own policies decide in "+text.Count(len(e.Except), "place"))
	case len(e.Except) > 0:
		parts = append(parts, "own policies decide in "+strings.Join(m.placesOf(e.Except), ", "))
	}
	return strings.Join(parts, "; ")
}

func (m Matrix) placesOf(permissions []Grant) []string {
	places := make([]string, len(permissions))
	for i, permission := range permissions {
		places[i] = m.placeOf(permission)
	}
	return places
}

// holderWords is a holder for people. Words that are no name stand in brackets.
type holderWords struct{ who, group, condition string }

func (e MatrixEntry) holderWords() []holderWords {
	if len(e.Holders) == 0 {
		return []holderWords{{who: "(nobody)"}}
	}
	words := make([]holderWords, len(e.Holders))
	for i, h := range e.Holders {
		words[i] = holderWords{h.User, h.Group, h.Condition}
		switch {
		case h.User != "":
		case h.DanglingID != "":
			words[i].who = "(unknown id " + h.DanglingID + ")"
		case h.Group != "":
			words[i].who = "(anyone in the group)"
		default:
			words[i].who = "(everyone)"
		}
	}
	return words
}

// byReason joins the holders who have an entry for the same reason, in their order.
func byReason(holders []holderWords) (sets [][]holderWords) {
	sorted := slices.Clone(holders)
	compare := func(a, b holderWords) int {
		return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(a.condition, b.condition))
	}
	slices.SortStableFunc(sorted, compare)
	for i, holder := range sorted {
		if i == 0 || compare(holder, sorted[i-1]) != 0 {
			sets = append(sets, nil)
		}
		sets[len(sets)-1] = append(sets[len(sets)-1], holder)
	}
	return sets
}
