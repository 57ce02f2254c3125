package access

import (
	"strconv"
	"strings"
)

// TenantName names a user or a group. The two may share a name.
type TenantName struct {
	Name    string
	IsGroup bool
}

// UserName names the user with this identity.
func UserName(identity string) TenantName { return TenantName{Name: identity} }

// GroupName names a group.
func GroupName(name string) TenantName { return TenantName{Name: name, IsGroup: true} }

// WithName returns another name of the same kind.
func (n TenantName) WithName(name string) TenantName {
	return TenantName{Name: name, IsGroup: n.IsGroup}
}

// Kind returns "user" or "group".
func (n TenantName) Kind() string {
	if n.IsGroup {
		return "group"
	}
	return "user"
}

// String returns the kind and the quoted name.
func (n TenantName) String() string { return n.Kind() + " " + strconv.Quote(n.Name) }

// Compare orders users before groups, and then by name.
func (n TenantName) Compare(other TenantName) int {
	switch {
	case n.IsGroup == other.IsGroup:
		return strings.Compare(n.Name, other.Name)
	case n.IsGroup:
		return 1
	}
	return -1
}

// UserOrGroup returns the group if one is named, and otherwise the user.
func UserOrGroup(identity, group string) TenantName {
	if group != "" {
		return GroupName(group)
	}
	return UserName(identity)
}
