package authorizer

import (
	"strconv"
	"strings"
)

// tenantName names a user or a group. The two may share a name.
type tenantName struct {
	name  string
	group bool
}

func userName(identity string) tenantName { return tenantName{name: identity} }
func groupName(name string) tenantName    { return tenantName{name: name, group: true} }

// called returns another name of the same kind.
func (n tenantName) called(name string) tenantName { return tenantName{name: name, group: n.group} }

func (n tenantName) kind() string {
	if n.group {
		return "group"
	}
	return "user"
}

func (n tenantName) String() string { return n.kind() + " " + strconv.Quote(n.name) }

// compare orders users before groups, and then by name.
func (n tenantName) compare(other tenantName) int {
	switch {
	case n.group == other.group:
		return strings.Compare(n.name, other.name)
	case n.group:
		return 1
	}
	return -1
}
