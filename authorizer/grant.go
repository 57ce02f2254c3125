package authorizer

import (
	"fmt"
	"strings"

	"github.com/nifikit/nifikit/nifi"
)

// A grantRef names a policy as people do: its resource may say "root", and a path
// may descend from there. It converts to and from the public Grant.
type grantRef struct {
	Resource nifi.Resource
	Path     []string
	Action   nifi.Action
}

// key returns the grant's resource and action, with "root" and the path unresolved.
func (g grantRef) key() policyKey { return policyKey{g.Resource, normalizeAction(g.Action)} }

// describe returns the grant as plans and messages spell it.
func (g grantRef) describe() string {
	if len(g.Path) == 0 {
		return fmt.Sprintf("%s %s", g.Action, g.Resource)
	}
	return fmt.Sprintf("%s %s (%s)", g.Action, g.Resource, strings.Join(g.Path, " > "))
}

// everyAction returns a grant for each action that NiFi knows on these resources.
func everyAction(resources ...nifi.Resource) []grantRef {
	var grants []grantRef
	for _, resource := range resources {
		for _, action := range resource.Actions() {
			grants = append(grants, grantRef{Resource: resource, Action: action})
		}
	}
	return grants
}
