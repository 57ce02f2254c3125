package access

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

// A FlowRecord is what a snapshot holds of the flow. Its JSON form is part of the snapshot format.
type FlowRecord struct {
	// Groups begins with the root, and has each group after its parent.
	Groups     []GroupRecord     `json:"processGroups"`
	Components []ComponentRecord `json:"components,omitempty"`
	Contexts   ContextSources    `json:"contextSources,omitempty"`
}

// A GroupRecord is one process group.
type GroupRecord struct {
	ID     string `json:"id"`
	Name   string `json:"name,omitempty"`
	Hidden bool   `json:"hidden,omitempty"`
	Parent string `json:"parent,omitempty"`
}

// A ComponentRecord is any other component. Its Group is empty outside all groups.
type ComponentRecord struct {
	Resource nifi.Resource `json:"resource"`
	Name     string        `json:"name,omitempty"`
	Group    string        `json:"group,omitempty"`
	// Unplaced is set if a live cluster did not say which group holds it.
	Unplaced bool `json:"unplaced,omitempty"`
}

// FlowRecord returns all that is known of the flow, or nil.
func (s *State) FlowRecord() *FlowRecord {
	if s.Flow == nil {
		return nil
	}
	r := &FlowRecord{Contexts: s.Contexts}
	for _, g := range slices.SortedFunc(maps.Values(s.Flow.Groups), func(a, b *ProcessGroup) int { return cmp.Or(a.depth-b.depth, cmp.Compare(a.id, b.id)) }) {
		group := GroupRecord{ID: g.id, Name: g.name, Hidden: g.hidden}
		if g.Parent != nil {
			group.Parent = g.Parent.id
		}
		r.Groups = append(r.Groups, group)
	}
	for _, resource := range s.components() {
		holder, placed := s.holderOf(resource)
		// A component may have been read after the tree, in a group that was made in between.
		placed = placed && (holder == "" || s.Flow.Groups[holder] != nil)
		c := ComponentRecord{Resource: resource, Name: s.Flow.Components[resource].Name, Unplaced: !placed && resource.InGroup()}
		if placed {
			c.Group = holder
		}
		r.Components = append(r.Components, c)
	}
	return r
}

// components returns, in order, all but the process groups that any source shows to exist.
func (s *State) components() []nifi.Resource {
	if s.Flow == nil {
		return nil
	}
	all := slices.AppendSeq(slices.Collect(maps.Keys(s.Flow.Components)), maps.Keys(s.Locations))
	for id, kind := range s.Flow.Kinds {
		all = append(all, kind+nifi.Resource(id))
	}
	for _, named := range s.Resources {
		all = append(all, named.Resource.Component())
	}
	all = slices.DeleteFunc(all, func(r nifi.Resource) bool { return r.Component() == "" || OnProcessGroup(r) || s.IsMissing(r) })
	slices.Sort(all)
	return slices.Compact(all)
}

// Check refuses a record that is not one tree, of at most maxDepth levels, with the components in it.
func (r *FlowRecord) Check(maxDepth int) error {
	if len(r.Groups) == 0 {
		return errors.New("processGroups: the root group is missing")
	}
	depths := make(map[string]int, len(r.Groups))
	for i, g := range r.Groups {
		isRoot := i == 0 && g.Parent == ""
		switch {
		case nifi.ProcessGroup(g.ID).ComponentID() == "" || g.ID == nifi.RootGroup || depths[g.ID] > 0:
			return fmt.Errorf("processGroups[%d]: %.80q is no id, or an earlier group has it", i, g.ID)
		case !isRoot && depths[g.Parent] == 0:
			return fmt.Errorf("processGroups[%d]: its parent %.80q is not listed before it", i, g.Parent)
		case depths[g.Parent] >= maxDepth:
			return fmt.Errorf("%w: the limit is %d process groups within each other", nifi.ErrTooLarge, maxDepth)
		}
		depths[g.ID] = depths[g.Parent] + 1
	}
	for i, c := range r.Components {
		switch {
		case c.Resource == "" || c.Resource != c.Resource.Component() || OnProcessGroup(c.Resource) || depths[c.Resource.ComponentID()] > 0:
			return fmt.Errorf("components[%d]: %.80q is no component", i, c.Resource)
		case c.Group != "" && depths[c.Group] == 0:
			return fmt.Errorf("components[%d]: its group %.80q is not listed", i, c.Group)
		}
	}
	return nil
}

// Fill gives a state the flow of a record that passed its check, in the form
// that the state's kind of store has. Of a live state's policies, those on any
// other component count as left over from a deleted one.
func (r *FlowRecord) Fill(s *State) {
	var parentIDs map[string]string
	kinds := map[string]nifi.Resource{}
	if !s.IsLive() {
		parentIDs = make(map[string]string, len(r.Groups)+len(r.Components))
		for _, g := range r.Groups {
			parentIDs[g.ID], kinds[g.ID] = g.Parent, nifi.ProcessGroup("")
		}
	}
	s.Flow, s.Contexts = NewFlow(r.tree(), parentIDs), r.Contexts
	s.Flow.Kinds, s.Flow.Components = kinds, make(map[nifi.Resource]Component, len(r.Components))
	if s.IsLive() {
		s.Locations = make(map[nifi.Resource]Location, len(r.Components))
		for i := range s.Stored.Policies {
			if component := s.Stored.Policies[i].Resource.Component(); component != "" && s.Flow.Group(component) == nil {
				s.Locations[component] = Location{Missing: true}
			}
		}
	}
	for _, c := range r.Components {
		if CanBeNamed(c.Resource) && !c.Unplaced {
			s.Flow.Components[c.Resource] = Component{Name: c.Name, GroupID: c.Group}
		}
		if id := c.Resource.ComponentID(); s.IsLive() {
			s.Locations[c.Resource] = Location{hasGroup: !c.Unplaced, groupID: c.Group}
		} else {
			parentIDs[id], kinds[id] = c.Group, KindOf(c.Resource)+"/"
		}
	}
}

func (r *FlowRecord) tree() nifi.ProcessGroupTree {
	children := map[string][]nifi.ProcessGroupTree{}
	for _, g := range slices.Backward(r.Groups) { // children before their parents
		children[g.Parent] = append(children[g.Parent], nifi.ProcessGroupTree{ID: g.ID, Name: g.Name, Hidden: g.Hidden, Children: children[g.ID]})
	}
	return children[""][0]
}

// AnswerFromRecord answers questions as the live cluster would have, of which the state is a whole record.
func (s *State) AnswerFromRecord(questions map[Question]bool) {
	in := NewInquiry(s)
	for q := range questions {
		s.Answered[q] = true
		if q.Topic != AskPolicy && q.Topic != AskProbe && q.Topic != AskComponent {
			continue
		}
		// NiFi does not say what a label or a funnel without a policy lies in. Without that, nothing can be planned on it.
		if component := q.Policy.Resource.Component(); component != "" && !OnProcessGroup(component) && !s.Locations[component].hasGroup {
			s.Locations[component] = Location{Missing: true}
		}
		s.Answered[Question{Topic: AskPolicy, Policy: q.Policy}] = true
		for key := range SelfAndAncestors(q.Policy, in.storedParent) {
			if in.ByKey[key] == nil {
				continue
			}
			if key != q.Policy {
				s.InheritsFrom[q.Policy] = key
			}
			break
		}
	}
}
