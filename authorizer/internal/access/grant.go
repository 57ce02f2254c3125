package access

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/nifi"
)

// A Grant names a policy as people do: its resource may say "root", and a path
// may descend from there, or a name may stand for a component's id. It
// converts to and from the public Grant.
type Grant struct {
	Resource nifi.Resource
	Path     []string
	Name     string
	Action   nifi.Action
}

// unresolvedID stands for the id of a component that is given by name.
const unresolvedID = "ID"

// Key returns the grant's resource and action, with "root", the path and the name unresolved.
func (g Grant) Key() PolicyKey {
	if g.Name != "" {
		return PolicyKey{g.Resource + "/" + unresolvedID, NormalizeAction(g.Action)}
	}
	return PolicyKey{g.Resource, NormalizeAction(g.Action)}
}

// Describe returns the grant as plans and messages spell it.
func (g Grant) Describe() string {
	names := g.Path
	if g.Name != "" {
		names = append(slices.Clip(names), g.Name)
	}
	if len(names) == 0 {
		return fmt.Sprintf("%s %s", g.Action, g.Resource)
	}
	return fmt.Sprintf("%s %s (%s)", g.Action, g.Resource, strings.Join(names, " > "))
}

// EveryAction returns a grant for each action that NiFi knows on these resources.
func EveryAction(resources ...nifi.Resource) []Grant {
	var grants []Grant
	for _, resource := range resources {
		for _, action := range resource.Actions() {
			grants = append(grants, Grant{Resource: resource, Action: action})
		}
	}
	return grants
}
