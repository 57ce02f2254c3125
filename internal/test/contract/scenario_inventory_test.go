package contract

import (
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

// inventory covers the list of components, which gives everybody their groups
// and only their readers their names.
func inventory(s *session) {
	const stranger = "CN=inventory stranger"
	s.do("grant", stranger, "read", "/flow")
	group := s.do("canvas", "inventory")
	var named, hidden []nifi.ComponentInfo
	for _, kind := range []string{"controller-services", "input-ports", "output-ports", "processors"} {
		name := "one of the " + kind
		resource := nifi.Resource("/" + kind + "/" + s.do("place", kind, name))
		named = append(named, nifi.ComponentInfo{Resource: resource, Name: name, GroupID: group})
		hidden = append(hidden, nifi.ComponentInfo{Resource: resource, Hidden: true, GroupID: group})
	}
	listFor := func(identity string) []nifi.ComponentInfo {
		all, err := s.client(s.first, identity).Components(s.ctx)
		s.ok(err)
		return slices.DeleteFunc(all, func(c nifi.ComponentInfo) bool { return c.GroupID != group })
	}
	s.equal(listFor(admin), named)
	s.equal(listFor(stranger), hidden)
}
