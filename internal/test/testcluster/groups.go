package testcluster

import (
	"net/http"
	"testing"
)

// Group returns the id of the process group at the end of path, a list of names
// below the root group, and creates those that are missing. With no path it
// returns the root group's id. It first lets the admin use the root group.
func (c *Cluster) Group(tb testing.TB, path ...string) string {
	tb.Helper()
	check(tb, c.openCanvas())
	id := c.root
	for _, name := range path {
		parent := id
		check(tb, c.await("the process group "+name, nil, func() (err error) {
			id, err = c.ensureGroup(parent, name)
			return err
		}))
	}
	return id
}

func (c *Cluster) ensureGroup(parent, name string) (string, error) {
	path := "/process-groups/" + parent + "/process-groups"
	var children struct {
		Groups []entity `json:"processGroups"`
	}
	if err := c.call(http.MethodGet, path, nil, &children); err != nil {
		return "", err
	}
	for _, child := range children.Groups {
		if child.Component.Name == name {
			return child.ID, nil
		}
	}
	var created ref
	err := c.call(http.MethodPost, path, creation(object{"name": name, "position": origin()}), &created)
	return created.ID, err
}

func (c *Cluster) rootID() (string, error) {
	if c.root != "" {
		return c.root, nil
	}
	var answer struct {
		Flow ref `json:"processGroupFlow"`
	}
	err := c.insist(http.MethodGet, "/flow/process-groups/root", nil, &answer)
	return answer.Flow.ID, err
}

func origin() object { return object{"x": 0, "y": 0} }
