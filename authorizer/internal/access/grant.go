package access

import (
	"fmt"
	"strings"

	"github.com/nifikit/nifikit/nifi"
)

// A Grant names a policy as people do: its resource may say "root", and a path
// may descend from there. It converts to and from the public Grant.
type Grant struct {
	Resource nifi.Resource
	Path     []string
	Name     string
	Action   nifi.Action
}

// Key returns the grant's resource and action, with "root" and the path unresolved.
func (g Grant) Key() PolicyKey { return PolicyKey{g.Resource, NormalizeAction(g.Action)} }

// Describe returns the grant as plans and messages spell it.
func (g Grant) Describe() string {
	if len(g.Path) == 0 {
		return fmt.Sprintf("%s %s", g.Action, g.Resource)
	}
	return fmt.Sprintf("%s %s (%s)", g.Action, g.Resource, strings.Join(g.Path, " > "))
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
