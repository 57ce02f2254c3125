package rebalance

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/internal/text"
	"github.com/nifikit/nifikit/nifi"
)

// A Selection names the connections whose FlowFiles may move. It must name
// something. One that does not fit the flow fails the pass before anything is
// switched, with [nifi.ErrNotFound] or [nifi.ErrAmbiguous].
type Selection struct {
	// Connections are ids. The caller must be allowed to change each.
	Connections []string `json:"connections,omitempty"`
	// Groups are ids of process groups, each with all connections in and below it.
	Groups []string `json:"groups,omitempty"`
	// Paths name process groups as Groups does, by the names that lead there from
	// the root group. An empty path is the root group.
	Paths [][]string `json:"paths,omitempty"`
}

func (s Selection) hasGroups() bool { return len(s.Groups)+len(s.Paths) > 0 }

func (s Selection) check() error {
	if len(s.Connections) == 0 && !s.hasGroups() {
		return errors.New("nothing is selected: name the connections or process groups whose FlowFiles may lose their order")
	}
	for _, id := range slices.Concat(s.Connections, s.Groups) {
		if err := text.CheckName(id); err != nil {
			return fmt.Errorf("a selected id: %w", err)
		}
	}
	return nil
}

func (s Selection) clone() Selection {
	paths := make([][]string, len(s.Paths))
	for i, path := range s.Paths {
		paths[i] = slices.Clone(path)
	}
	return Selection{Connections: slices.Clone(s.Connections), Groups: slices.Clone(s.Groups), Paths: paths}
}

// resolve returns the ids of the selected connections.
func (s Selection) resolve(root nifi.ProcessGroupTree, queues []nifi.ConnectionQueue, settings map[string]nifi.Connection) (map[string]bool, error) {
	groups, err := s.resolveGroups(root)
	if err != nil {
		return nil, err
	}
	selected := map[string]bool{}
	for _, queue := range queues {
		selected[queue.ID] = groups[queue.GroupID]
	}
	for _, id := range s.Connections {
		switch connection, exists := settings[id]; {
		case !exists:
			return nil, fmt.Errorf("connection %q: %w: check the id, which NiFi shows in the connection's settings", id, nifi.ErrNotFound)
		case !connection.Writable:
			return nil, fmt.Errorf("connection %q: %w: %s", id, nifi.ErrForbidden, needsRights)
		}
		selected[id] = true
	}
	return selected, nil
}

// resolveGroups returns the ids of the selected groups, and of all below them.
func (s Selection) resolveGroups(root nifi.ProcessGroupTree) (map[string]bool, error) {
	tops := slices.Clone(s.Groups)
	for _, path := range s.Paths {
		id, err := groupAt(root, path)
		if err != nil {
			return nil, fmt.Errorf("process group %q: %w", strings.Join(path, "/"), err)
		}
		tops = append(tops, id)
	}
	groups := map[string]bool{}
	var walk func(group nifi.ProcessGroupTree, inside bool)
	walk = func(group nifi.ProcessGroupTree, inside bool) {
		groups[group.ID] = inside || slices.Contains(tops, group.ID)
		for _, child := range group.Children {
			walk(child, groups[group.ID])
		}
	}
	walk(root, false)
	for _, id := range s.Groups {
		if !groups[id] {
			return nil, fmt.Errorf("process group %q: %w: check the id", id, nifi.ErrNotFound)
		}
	}
	return groups, nil
}

func groupAt(group nifi.ProcessGroupTree, path []string) (id string, err error) {
	for _, name := range path {
		named := slices.DeleteFunc(slices.Clone(group.Children), func(child nifi.ProcessGroupTree) bool { return child.Hidden || child.Name != name })
		hasHidden := slices.ContainsFunc(group.Children, func(child nifi.ProcessGroupTree) bool { return child.Hidden })
		switch {
		case len(named) > 1:
			return "", fmt.Errorf("%w: groups %s and %s are both named %q: select one by its id", nifi.ErrAmbiguous, named[0].ID, named[1].ID, name)
		case len(named) == 0 && hasHidden:
			return "", fmt.Errorf("%w: no group that the caller may read is named %q there: check the name, or grant read on the group", nifi.ErrNotFound, name)
		case len(named) == 0:
			return "", fmt.Errorf("%w: no group is named %q there: check the name, which must match exactly", nifi.ErrNotFound, name)
		}
		group = named[0]
	}
	return group.ID, nil
}
