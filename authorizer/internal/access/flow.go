package access

import (
	"errors"
	"fmt"
	"math"
	"slices"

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

// Label names a policy for people: by its real resource, and its path from the root.
func (f *Flow) Label(key PolicyKey) Grant {
	return Grant{Resource: key.Resource, Path: f.Group(key.Resource).Path(), Action: key.Action}
}

// Describe returns the text of [Flow.Label].
func (f *Flow) Describe(key PolicyKey) string { return f.Label(key).Describe() }

var (
	errPending = errors.New("not read from the cluster yet")
	errNoFlow  = errors.New("the flow is not known: it needs a NiFi home that has started once, or a live cluster")
	// ErrNameHidden means that a path may lead through a group whose name the caller may not read.
	ErrNameHidden = errors.New("the names of some process groups are hidden: the caller needs read on them, or on /resources")
)

// Resolve turns "root" and a path into the id of a process group.
func (in *Inquiry) Resolve(g Grant) (PolicyKey, error) {
	key := g.Key()
	id := g.Resource.ComponentID()
	if id != nifi.RootGroup && len(g.Path) == 0 {
		return key, nil
	}
	switch {
	case len(g.Path) > 0 && in.RequestTopic(AskTree), in.RequestTopic(AskRoot):
		return key, errPending
	case in.Flow == nil:
		return key, errNoFlow
	case id == nifi.RootGroup:
		id = in.Flow.root.id
	}
	group := in.Flow.Groups[id]
	if group == nil {
		return key, fmt.Errorf("process group %q: %w", id, nifi.ErrNotFound)
	}
	for _, name := range g.Path {
		var err error
		if group, err = in.child(group, name); err != nil {
			return key, err
		}
	}
	key.Resource = key.Resource.WithComponentID(group.id)
	return key, nil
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
