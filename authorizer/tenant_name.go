package authorizer

import (
	"strconv"
	"strings"
)

// tenantName names a user or a group. The two may share a name.
type tenantName struct {
	name    string
	isGroup bool
}

func userName(identity string) tenantName { return tenantName{name: identity} }

func groupName(name string) tenantName { return tenantName{name: name, isGroup: true} }

// withName returns another name of the same kind.
func (n tenantName) withName(name string) tenantName {
	return tenantName{name: name, isGroup: n.isGroup}
}

func (n tenantName) kind() string {
	if n.isGroup {
		return "group"
	}
	return "user"
}

func (n tenantName) String() string { return n.kind() + " " + strconv.Quote(n.name) }

// compare orders users before groups, and then by name.
func (n tenantName) compare(other tenantName) int {
	switch {
	case n.isGroup == other.isGroup:
		return strings.Compare(n.name, other.name)
	case n.isGroup:
		return 1
	}
	return -1
}

// userOrGroup returns the group if one is named, and otherwise the user.
func userOrGroup(identity, group string) tenantName {
	if group != "" {
		return groupName(group)
	}
	return userName(identity)
}
