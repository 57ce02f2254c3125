package authorizer

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

// A flow is what access control needs of the canvas: what lies inside what.
type flow struct {
	root   *processGroup
	groups map[string]*processGroup
	// parentIDs maps a component's id to the id of its group, or to "" at the
	// controller level. It is nil on a live cluster, which shows only groups.
	parentIDs map[string]string
	// kinds maps a component's id to the start of its resource, where files tell that.
	kinds map[string]nifi.Resource
}

type processGroup struct {
	id, name string
	hidden   bool // the name may not be read
	parent   *processGroup
	depth    int
	children map[string][]*processGroup // by name; hidden ones are under ""
}

func newFlow(tree nifi.ProcessGroupTree, holders map[string]string) *flow {
	f := &flow{groups: map[string]*processGroup{}, parentIDs: holders}
	f.root = f.add(tree, nil)
	return f
}

func (f *flow) add(tree nifi.ProcessGroupTree, parent *processGroup) *processGroup {
	g := &processGroup{id: tree.ID, hidden: tree.Hidden, parent: parent}
	if !tree.Hidden {
		g.name = tree.Name
	}
	if parent != nil {
		g.depth = parent.depth + 1
	}
	f.groups[g.id] = g
	if len(tree.Children) > 0 {
		g.children = make(map[string][]*processGroup, len(tree.Children))
	}
	for _, subtree := range tree.Children {
		child := f.add(subtree, g)
		g.children[child.name] = append(g.children[child.name], child)
	}
	return g
}

// rootID is empty if there is no flow.
func (f *flow) rootID() string {
	if f == nil {
		return ""
	}
	return f.root.id
}

// group returns the process group that r names, or nil.
func (f *flow) group(r nifi.Resource) *processGroup {
	if f == nil || !onProcessGroup(r) {
		return nil
	}
	return f.groups[r.ComponentID()]
}

// path returns the names that lead from the root to g, or nil if they do not
// lead to g alone.
func (g *processGroup) path() []string {
	if g == nil || g.parent == nil {
		return nil
	}
	path := make([]string, 0, g.depth)
	for ; g.parent != nil; g = g.parent {
		if g.name == "" || len(g.parent.children[g.name]) > 1 {
			return nil
		}
		path = append(path, g.name)
	}
	slices.Reverse(path)
	return path
}

// label names a policy for people: by its real resource, and its path from the root.
func (f *flow) label(key policyKey) grantRef {
	return grantRef{key.resource, f.group(key.resource).path(), key.action}
}

func (f *flow) describe(key policyKey) string { return f.label(key).describe() }

var (
	errPending    = errors.New("a question is open")
	errNoFlow     = errors.New("the flow is not known: it needs a NiFi home that has started once, or a live cluster")
	errNameHidden = errors.New("the names of some process groups are hidden: the caller needs read on them, or on /resources")
)

// resolve turns "root" and a path into the id of a process group.
func (in *inquiry) resolve(g grantRef) (policyKey, error) {
	key := g.key()
	id := g.Resource.ComponentID()
	if id != nifi.RootGroup && len(g.Path) == 0 {
		return key, nil
	}
	switch {
	case len(g.Path) > 0 && in.requestTopic(askTree), in.requestTopic(askRoot):
		return key, errPending
	case in.flow == nil:
		return key, errNoFlow
	case id == nifi.RootGroup:
		id = in.flow.root.id
	}
	group := in.flow.groups[id]
	if group == nil {
		return key, fmt.Errorf("process group %q: %w", id, nifi.ErrNotFound)
	}
	for _, name := range g.Path {
		var err error
		if group, err = in.child(group, name); err != nil {
			return key, err
		}
	}
	key.resource = key.resource.WithComponentID(group.id)
	return key, nil
}

func (in *inquiry) child(parent *processGroup, name string) (*processGroup, error) {
	hidden := slices.ContainsFunc(parent.children[""], func(g *processGroup) bool { return g.hidden })
	switch matches := parent.children[name]; {
	case hidden && in.requestTopic(askResources):
		return nil, errPending
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return nil, fmt.Errorf("%w: %d process groups side by side are named %q: rename one, or give its id", nifi.ErrAmbiguous, len(matches), name)
	case hidden:
		return nil, errNameHidden
	}
	return nil, fmt.Errorf("process group %q: %w%s", name, nifi.ErrNotFound, parent.nearMissHint(name))
}

// parentStatus says what is known about a resource's place in the chain of inheritance.
type parentStatus int

const (
	hasParent     parentStatus = iota
	hasNoParent                // it is at the top
	notInFlow                  // its component does not exist
	parentUnknown              // the group that holds its component cannot be seen
)

// parent returns the next policy key up the chain, whether or not a policy has it.
func (in *inquiry) parent(key policyKey) (policyKey, parentStatus) {
	holder, found := in.enclosingGroup(key.resource)
	if found != hasParent {
		return policyKey{}, found
	}
	parent, ok := key.resource.Parent(holder)
	if !ok {
		return policyKey{}, hasNoParent
	}
	return policyKey{parent, key.action}, hasParent
}

func (in *inquiry) enclosingGroup(r nifi.Resource) (string, parentStatus) {
	if in.isMissing(r) {
		return "", notInFlow
	}
	if _, inherits := r.Parent(nifi.RootGroup); !r.InGroup() || !inherits {
		return "", hasParent
	}
	id, isGroup := r.ComponentID(), onProcessGroup(r)
	switch {
	case id == in.flow.rootID():
		return "", hasParent
	case isGroup && in.requestTopic(askTree), in.flow == nil, !isGroup && in.flow.parentIDs == nil:
		return "", parentUnknown
	case isGroup && in.flow.groups[id] != nil:
		return in.flow.groups[id].parent.id, hasParent
	}
	if holder, ok := in.flow.parentIDs[id]; ok {
		return holder, hasParent
	}
	return "", notInFlow
}

// selfAndAncestors yields key and then each key above it, nearest first, for as
// long as parentOf knows one. It asks for a parent only when the caller goes on,
// because on a live cluster that may queue a question.
func selfAndAncestors(key policyKey, parentOf func(policyKey) (policyKey, parentStatus)) iter.Seq[policyKey] {
	return func(yield func(policyKey) bool) {
		for next, found := key, hasParent; found == hasParent; next, found = parentOf(next) {
			if !yield(next) {
				return
			}
		}
	}
}
