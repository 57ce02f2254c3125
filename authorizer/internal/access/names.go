package access

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/nifikit/nifikit/nifi"
)

// A Component is something in a flow, other than a process group, that a spec can name.
type Component struct {
	// Name is empty if it may not be read.
	Name string
	// GroupID is the process group that holds it, or empty outside all groups.
	GroupID string
}

// A componentName is where a name is looked up. Its kind is as [KindOf] gives it.
type componentName struct {
	kind          nifi.Resource
	groupID, name string
}

// ErrComponentHidden means that a name may be that of a component which the caller may not read.
var ErrComponentHidden = errors.New("the names of some components are hidden: the caller needs read on them, or on /resources")

// KindOf returns r without the id of its component, such as /data/processors.
func KindOf(r nifi.Resource) nifi.Resource {
	return nifi.Resource(strings.TrimSuffix(string(r), "/"+r.ComponentID()))
}

// CanBeNamed reports whether a spec can give the component of r by its name.
// Process groups have paths, and a live cluster does not list the other kinds
// with both their names and their groups.
func CanBeNamed(r nifi.Resource) bool {
	switch KindOf(r.Component()) {
	case "", "/process-groups", "/funnels", "/labels", "/templates", "/controller/flow-analysis-rules":
		return false
	}
	return true
}

// RequestNames asks for all that fills [Flow.Components].
func (in *Inquiry) RequestNames() (pending bool) {
	for _, topic := range []Topic{AskTree, AskComponents, AskContexts, AskResources} {
		pending = in.RequestTopic(topic) || pending
	}
	return pending
}

// RequestLabel asks for what [Flow.Label] needs to name the component of r.
func (in *Inquiry) RequestLabel(r nifi.Resource) (pending bool) {
	if !in.IsLive() || !CanBeNamed(r) {
		return false
	}
	return in.requestKind(r) || in.Flow.Components[r.Component()].Name == "" && in.RequestTopic(AskResources)
}

// RequestLabels is RequestLabel for every policy.
func (in *Inquiry) RequestLabels() (pending bool) {
	for _, p := range in.Policies {
		pending = in.RequestLabel(p.Resource) || pending
	}
	return pending
}

// DescribeRestricted is [Flow.Describe] for a policy that may shut the caller out
// too, and so hide the names. It asks for them where they can still be read.
func (in *Inquiry) DescribeRestricted(key PolicyKey) string {
	if group := in.GroupOf(key.Resource); group != nil && slices.Contains(group.names(), "") {
		in.RequestTopic(AskResources)
	}
	in.RequestLabel(key.Resource)
	return in.Flow.Describe(key)
}

// requestKind asks for the list that has components of r's kind.
func (in *Inquiry) requestKind(r nifi.Resource) (pending bool) {
	topic := AskResources
	if r.InGroup() {
		topic = AskComponents
	} else if isContext(r.Component()) {
		topic = AskContexts
	}
	pending = in.RequestTopic(AskTree)
	return in.RequestTopic(topic) || pending
}

// resolveName finds the component that a grant names in a process group.
func (in *Inquiry) resolveName(group *ProcessGroup, g Grant) (PolicyKey, error) {
	key := g.Key()
	if in.requestKind(key.Resource) {
		return key, errPending
	}
	kind := KindOf(key.Resource.Component())
	matches := in.Flow.named(key.Resource, group, g.Name)
	// Only the list of resources shows all that lives outside process groups.
	mayBeUnlisted := len(matches) == 0 && !isContext(key.Resource.Component()) && mayLieOutside(key.Resource, group)
	mayBeHidden := mayBeUnlisted || len(in.Flow.named(key.Resource, group, "")) > 0
	switch {
	case mayBeHidden && in.RequestTopic(AskResources):
		return key, errPending
	case len(matches) == 1:
		key.Resource = key.Resource.WithComponentID(matches[0].ComponentID())
		return key, nil
	case len(matches) > 1:
		return key, fmt.Errorf("%w: %d of the %s there are named %q: rename one, or give its id", nifi.ErrAmbiguous, len(matches), kind[1:], g.Name)
	case mayBeHidden && in.IsLive() && in.Resources == nil:
		return key, ErrComponentHidden
	}
	return key, fmt.Errorf("%q among the %s: %w%s", g.Name, kind[1:], nifi.ErrNotFound, in.Flow.componentHint(key.Resource, group, g.Name))
}

// mayLieOutside reports whether a name that is looked up in this group may mean
// a component outside all groups. For a service, that goes with the root group.
func mayLieOutside(r nifi.Resource, group *ProcessGroup) bool {
	isService := KindOf(r.Component()) == "/controller-services"
	atRoot := group.Parent == nil
	return !r.InGroup() || isService && atRoot
}

// named returns the components of r's kind that a name means in a group.
func (f *Flow) named(r nifi.Resource, group *ProcessGroup, name string) []nifi.Resource {
	f.indexNames()
	kind := KindOf(r.Component())
	matches := f.byName[componentName{kind, group.id, name}]
	if mayLieOutside(r, group) {
		return slices.Concat(matches, f.byName[componentName{kind, "", name}])
	}
	return matches
}

func (f *Flow) indexNames() {
	if f.byName != nil {
		return
	}
	f.byName, f.byFoldedName = make(map[componentName][]nifi.Resource, len(f.Components)), map[componentName]string{}
	for _, resource := range slices.Sorted(maps.Keys(f.Components)) {
		c := f.Components[resource]
		at := componentName{KindOf(resource), c.GroupID, c.Name}
		f.byName[at] = append(f.byName[at], resource)
		at.name = Fold(c.Name)
		f.byFoldedName[at] = c.Name
	}
}

// componentHint is [Model.NearMissHint] for the name of a component.
func (f *Flow) componentHint(r nifi.Resource, group *ProcessGroup, name string) string {
	at := componentName{KindOf(r.Component()), group.id, Fold(name)}
	if !r.InGroup() {
		at.groupID = ""
	}
	if similar := f.byFoldedName[at]; similar != "" {
		return ", but there is " + strconv.Quote(similar)
	}
	return ""
}

// Portable returns the grant that names a policy without an id, and so means the
// same on another cluster. It reports false if no names lead to that policy alone.
func (f *Flow) Portable(key PolicyKey) (Grant, bool) {
	grant := Grant{Resource: key.Resource, Action: key.Action}
	if key.Resource.ComponentID() == "" {
		return grant, true
	}
	if f == nil {
		return grant, false
	}
	if group := f.Group(key.Resource); group != nil {
		path := group.Path()
		if path == nil && group != f.root {
			return grant, false
		}
		return Grant{Resource: key.Resource.WithComponentID(nifi.RootGroup), Path: path, Action: key.Action}, true
	}
	c := f.Components[key.Resource.Component()]
	group := f.Groups[c.GroupID]
	if group == nil {
		group = f.root
	}
	path := group.Path()
	reachable := path != nil || group == f.root
	if c.Name == "" || !reachable || len(f.named(key.Resource, group, c.Name)) != 1 {
		return grant, false
	}
	return Grant{Resource: KindOf(key.Resource), Path: path, Name: c.Name, Action: key.Action}, true
}

// GroupOf returns the process group that r is about, or that holds its
// component. It is nil for what lies outside all groups, and if that is not known.
func (s *State) GroupOf(r nifi.Resource) *ProcessGroup {
	if s.Flow == nil || !r.InGroup() {
		return nil
	}
	if OnProcessGroup(r) {
		return s.Flow.Group(r)
	}
	id, _ := s.holderOf(r)
	return s.Flow.Groups[id]
}

// holderOf returns the id of the group that holds r's component, as far as any source tells.
func (s *State) holderOf(r nifi.Resource) (groupID string, known bool) {
	component := r.Component()
	if at := s.Locations[component]; at.hasGroup {
		return at.groupID, true
	}
	if s.Flow == nil || s.IsMissing(r) {
		return "", false
	}
	if id, inFile := s.Flow.parentIDs[r.ComponentID()]; inFile {
		return id, true
	}
	c, listed := s.Flow.Components[component]
	return c.GroupID, listed
}

// RequestGroupOf asks which process group holds the component of a policy.
// Of a funnel or a label, only a stored policy tells that.
func (in *Inquiry) RequestGroupOf(key PolicyKey) (pending bool) {
	if !in.IsLive() || !key.Resource.InGroup() || OnProcessGroup(key.Resource) {
		return false
	}
	if CanBeNamed(key.Resource) && in.requestKind(key.Resource) {
		return true
	}
	_, known := in.holderOf(key.Resource)
	return !known && in.RequestPolicy(key)
}
