package access

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/nifi"
)

// A Flow is what access control needs of the canvas: what lies inside what.
type Flow struct {
	root   *ProcessGroup
	Groups map[string]*ProcessGroup
	// parentIDs maps a component's id to the id of its group, or to "" at the
	// controller level. It is nil on a live cluster, which shows only groups.
	parentIDs map[string]string
	// Kinds maps a component's id to the start of its resource, where files tell that.
	Kinds map[string]nifi.Resource
	// Components holds what a spec can name, under keys such as /processors/ID.
	// Of a live cluster it has what was asked for; see [Inquiry.RequestNames].
	Components map[nifi.Resource]Component

	// These index Components, and are built on first use.
	byName       map[componentName][]nifi.Resource
	byFoldedName map[componentName]string
}

// A ProcessGroup is one group of a [Flow]. The root has no Parent.
type ProcessGroup struct {
	id, name string
	hidden   bool // the name may not be read
	Parent   *ProcessGroup
	depth    int
	children map[string][]*ProcessGroup // by name; hidden ones are under ""
}

// NewFlow returns the flow of a tree. parentIDs maps each component's id to that
// of its group, and is nil for a live cluster.
func NewFlow(tree nifi.ProcessGroupTree, parentIDs map[string]string) *Flow {
	f := &Flow{Groups: map[string]*ProcessGroup{}, parentIDs: parentIDs}
	f.root = f.add(tree, nil)
	return f
}

func (f *Flow) add(tree nifi.ProcessGroupTree, parent *ProcessGroup) *ProcessGroup {
	g := &ProcessGroup{id: tree.ID, hidden: tree.Hidden, Parent: parent}
	if !tree.Hidden {
		g.name = tree.Name
	}
	if parent != nil {
		g.depth = parent.depth + 1
	}
	f.Groups[g.id] = g
	if len(tree.Children) > 0 {
		g.children = make(map[string][]*ProcessGroup, len(tree.Children))
	}
	for _, subtree := range tree.Children {
		child := f.add(subtree, g)
		g.children[child.name] = append(g.children[child.name], child)
	}
	return g
}

// RootID returns the root group's id, or "" if there is no flow.
func (f *Flow) RootID() string {
	if f == nil {
		return ""
	}
	return f.root.id
}

// Group returns the process group that r names, or nil.
func (f *Flow) Group(r nifi.Resource) *ProcessGroup {
	if f == nil || !OnProcessGroup(r) {
		return nil
	}
	return f.Groups[r.ComponentID()]
}

// Path returns the names that lead from the root to g, or nil if they do not
// lead to g alone.
func (g *ProcessGroup) Path() []string {
	if g == nil || g.Parent == nil {
		return nil
	}
	path := make([]string, 0, g.depth)
	for ; g.Parent != nil; g = g.Parent {
		if g.name == "" || len(g.Parent.children[g.name]) > 1 {
			return nil
		}
		path = append(path, g.name)
	}
	slices.Reverse(path)
	return path
}

// names is Path, whether or not the names lead to g alone.
func (g *ProcessGroup) names() []string {
	names := make([]string, g.depth)
	for ; g.Parent != nil; g = g.Parent {
		names[g.depth-1] = g.name
	}
	return names
}

func (g *ProcessGroup) liesAt(path []string) bool { return slices.Equal(g.names(), path) }

// Resource returns the group's own resource.
func (g *ProcessGroup) Resource() nifi.Resource { return nifi.ProcessGroup(g.id) }

// IsLeaf reports whether g holds no process group.
func (g *ProcessGroup) IsLeaf() bool { return len(g.children) == 0 }

// Subtree yields g and every process group below it, parents first.
func (g *ProcessGroup) Subtree(yield func(*ProcessGroup) bool) {
	for pending := []*ProcessGroup{g}; len(pending) > 0 && yield(pending[0]); pending = pending[1:] {
		for _, children := range pending[0].children {
			pending = append(pending, children...)
		}
	}
}

// Label names a policy for people: by its real resource, its path from the root,
// and the name of its component.
func (f *Flow) Label(key PolicyKey) Grant {
	label := Grant{Resource: key.Resource, Action: key.Action}
	if group := f.Group(key.Resource); group != nil || f == nil {
		label.Path = group.Path()
	} else if c := f.Components[key.Resource.Component()]; c.Name != "" {
		label.Path, label.Name = f.Groups[c.GroupID].Path(), c.Name
	}
	return label
}

// Describe returns the text of [Flow.Label].
func (f *Flow) Describe(key PolicyKey) string { return f.Label(key).Describe() }

var (
	errPending = errors.New("not read from the cluster yet")
	errNoFlow  = errors.New("the flow is not known: it needs a NiFi home that has started once, or a live cluster")
	// ErrNameHidden means that a path may lead through a group whose name the caller may not read.
	ErrNameHidden = errors.New("the names of some process groups are hidden: the caller needs read on them, or on /resources")
)

// Resolve turns "root", a path and a name into the id of a process group or a component.
func (in *Inquiry) Resolve(g Grant) (PolicyKey, error) {
	key := g.Key()
	id := g.Resource.ComponentID()
	if g.Name != "" {
		id = nifi.RootGroup
		in.requestKind(key.Resource)
	}
	if id != nifi.RootGroup && len(g.Path) == 0 {
		return key, nil
	}
	switch {
	case len(g.Path) > 0 && in.RequestTopic(AskTree), in.RequestTopic(AskRoot):
		return key, errPending
	case in.Flow == nil:
		return in.resolveWithoutFlow(g)
	case id == nifi.RootGroup:
		id = in.Flow.root.id
	}
	start := in.Flow.Groups[id]
	if start == nil {
		return key, fmt.Errorf("process group %q: %w", id, nifi.ErrNotFound)
	}
	return in.ResolveFrom(start, g)
}

func (s *State) resolveWithoutFlow(g Grant) (PolicyKey, error) {
	key := g.Key()
	switch {
	case s.RootWithoutFlow == "":
		return key, errNoFlow
	case len(g.Path) > 0 || g.Name != "":
		return key, errors.New("the snapshot does not hold the flow: take a new one")
	}
	key.Resource = key.Resource.WithComponentID(s.RootWithoutFlow)
	return key, nil
}

// ResolveFrom is Resolve with the path starting at this group, whichever the resource names.
func (in *Inquiry) ResolveFrom(start *ProcessGroup, g Grant) (PolicyKey, error) {
	key := g.Key()
	group, err := in.descend(start, g.Path)
	switch {
	case err != nil:
		return key, err
	case g.Name != "":
		return in.resolveName(group, g)
	}
	key.Resource = key.Resource.WithComponentID(group.id)
	return key, nil
}

// ErrOtherGroup means that a path and an id lead to different process groups.
var ErrOtherGroup = errors.New("the path and the id disagree")

// FindGroup returns the process group that a path leads to from the root. If id
// is given the group must have it, which also tells namesakes apart.
func (in *Inquiry) FindGroup(path []string, id string) (*ProcessGroup, error) {
	switch {
	case in.RequestTopic(AskTree):
		return nil, errPending
	case in.Flow == nil:
		return nil, errNoFlow
	}
	pinned := in.Flow.Groups[id]
	if pinned != nil && pinned.liesAt(path) {
		return pinned, nil
	}
	group, err := in.descend(in.Flow.root, path)
	switch {
	case id == "", errors.Is(err, errPending), errors.Is(err, ErrNameHidden):
		return group, err
	case err == nil:
		return nil, fmt.Errorf("%w: the group there has the id %q, not %q. See who renamed or replaced it, and correct one of the two", ErrOtherGroup, group.id, id)
	case pinned != nil:
		return nil, fmt.Errorf("%w: the group with the id %q is now %q. See who renamed or moved it, and correct one of the two", ErrOtherGroup, id, strings.Join(pinned.names(), " > "))
	}
	return nil, err
}

func (in *Inquiry) descend(group *ProcessGroup, path []string) (_ *ProcessGroup, err error) {
	for _, name := range path {
		if group, err = in.child(group, name); err != nil {
			return nil, err
		}
	}
	return group, nil
}

func (in *Inquiry) child(parent *ProcessGroup, name string) (*ProcessGroup, error) {
	hidden := slices.ContainsFunc(parent.children[""], func(g *ProcessGroup) bool { return g.hidden })
	switch matches := parent.children[name]; {
	case hidden && in.RequestTopic(AskResources):
		return nil, errPending
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return nil, fmt.Errorf("%w: %d process groups side by side are named %q: rename one, or give its id", nifi.ErrAmbiguous, len(matches), name)
	case hidden:
		return nil, ErrNameHidden
	}
	return nil, fmt.Errorf("process group %q: %w%s", name, nifi.ErrNotFound, parent.nearMissHint(name))
}

// depth is larger for a key than for any key that it inherits from.
func (f *Flow) depth(key PolicyKey) int {
	switch group := f.Group(key.Resource); {
	case group != nil:
		return 2 + group.depth
	case key.Resource.ComponentID() != "":
		return math.MaxInt
	}
	if _, inherits := key.Resource.Parent(""); inherits {
		return 1
	}
	return 0
}
