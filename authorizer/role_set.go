package authorizer

import (
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/nifi"
)

// A roleSet is the roles that one spec can use: its own, and then the built-in ones.
type roleSet struct {
	own      []RoleDefinition
	indexOf  map[Role]int // in own; of two with one name, the first
	contents map[Role]*roleContent
}

// A roleContent is all that a role gives, with the roles that it includes.
type roleContent struct {
	grants     []roleGrant
	onContexts []nifi.Action
	isNode     bool
	// hasBuiltIn is set if the role is or includes one of NiFi's.
	hasBuiltIn bool
}

// A roleGrant is a grant and its place in the spec, which is nil in a built-in role.
type roleGrant struct {
	Grant
	place place
}

func newRoleSet(own []RoleDefinition) *roleSet {
	set := &roleSet{own: own, indexOf: make(map[Role]int, len(own)), contents: map[Role]*roleContent{}}
	for i, definition := range slices.Backward(own) {
		if !definition.Name.isReserved() {
			set.indexOf[definition.Name] = i
		}
	}
	return set
}

func (s *roleSet) has(r Role) bool {
	if _, isOwn := s.indexOf[r]; isOwn {
		return true
	}
	return len(s.contentOf(r).grants) > 0
}

// contentOf takes in each included role once, so it ends even on a cycle. An unknown role gives nothing.
func (s *roleSet) contentOf(r Role) *roleContent {
	if known := s.contents[r]; known != nil {
		return known
	}
	content, seen := &roleContent{}, map[Role]bool{}
	for pending := []Role{r}; len(pending) > 0; pending = pending[1:] {
		if next := pending[0]; !seen[next] {
			seen[next] = true
			pending = append(pending, s.addTo(content, next)...)
		}
	}
	s.contents[r] = content
	return content
}

// addTo adds what a role itself gives, and returns the roles that it includes.
func (s *roleSet) addTo(content *roleContent, r Role) []Role {
	definition := r.builtIn()
	index, isOwn := s.indexOf[r]
	if isOwn {
		definition = s.own[index]
	}
	content.isNode, content.hasBuiltIn = content.isNode || r == RoleNode, content.hasBuiltIn || !isOwn
	for i, grant := range definition.Grants {
		held := roleGrant{Grant: grant}
		if isOwn {
			held.place = slices.Concat(item("roles", index), item("grants", i))
		}
		content.grants = append(content.grants, held)
	}
	for _, action := range definition.OnParameterContexts {
		if action = access.NormalizeAction(action); !slices.Contains(content.onContexts, action) {
			content.onContexts = append(content.onContexts, action)
		}
	}
	return definition.Includes
}
