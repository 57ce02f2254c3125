package nifitest

import (
	"net/http"
	"slices"
	"strings"
)

type decision int

const (
	noPolicy decision = iota
	denied
	approved
)

// splitAspect separates a resource such as /data/processors/ID into the aspect
// /data and the component's own resource.
func splitAspect(resource string) (aspect, base string) {
	for _, aspect := range []string{"/policies", "/data", "/data-transfer", "/provenance-data", "/operation"} {
		if base, ok := strings.CutPrefix(resource, aspect); ok && strings.HasPrefix(base, "/") {
			return aspect, base
		}
	}
	return "", resource
}

// globalResource returns how NiFi lists a resource that belongs to no
// component, and what its messages call it.
func globalResource(resource string) (name, description string) {
	switch resource {
	case "/flow":
		return "NiFi Flow", "the user interface"
	case "/system":
		return "System", "system diagnostics"
	case "/controller":
		return "Controller", "the controller"
	case "/counters":
		return "Counters", "counters"
	case "/provenance":
		return "Provenance", "provenance"
	case "/policies":
		return "Access Policies", "policies"
	case "/tenants":
		return "Tenant", "users/user groups"
	case "/proxy":
		return "Proxy User Requests", "proxy requests on behalf of users"
	case "/resources":
		return "NiFi Resources", "resources"
	case "/site-to-site":
		return "Site to Site", "site-to-site details"
	case "/parameter-contexts":
		return "Parameter Contexts", "parameter contexts"
	case "/restricted-components":
		return "Restricted Components", "restricted components"
	case "/connectors":
		return "Connectors", "connectors"
	}
	if kind, ok := strings.CutPrefix(resource, "/restricted-components/"); ok && slices.Contains(restrictions(), kind) {
		name = strings.ReplaceAll(kind, "-", " ")
		return name, "Components requiring additional permission: " + name
	}
	return "", ""
}

func (v version) restrictsComponents() bool { return v.isOne() || v.minor < 10 }

func restrictions() []string {
	return []string{
		"read-filesystem", "write-filesystem", "read-distributed-filesystem", "write-distributed-filesystem",
		"execute-code", "access-keytab", "access-ticket-cache", "access-environment-credentials",
		"export-nifi-details", "reference-remote-resources",
	}
}

// describe returns what NiFi's messages call a resource without an aspect, or
// nothing if it does not exist.
func (c *Cluster) describe(base string) string {
	if found := c.components[base]; found != nil {
		label, _ := kindOf(found.kind)
		return label + " with ID " + found.id
	}
	_, description := globalResource(base)
	return description
}

// parent returns the resource from which this one inherits, if any.
func (c *Cluster) parent(resource string) string {
	aspect, base := splitAspect(resource)
	if aspect == "/data-transfer" || c.describe(base) == "" {
		return ""
	}
	var above string
	switch found := c.components[base]; {
	case found != nil && found.group != nil:
		above = found.group.resource()
	case found != nil:
		_, above = kindOf(found.kind)
	case base == "/parameter-contexts":
		above = "/controller"
	case strings.HasPrefix(base, "/restricted-components/"):
		above = "/restricted-components"
	}
	if above == "" && aspect != "/policies" {
		return ""
	}
	return aspect + above
}

// guard returns the resource that controls access to a resource's policies.
func (c *Cluster) guard(resource string) string {
	_, base := splitAspect(c.resolveRoot(resource))
	if base == "/policies" || c.describe(base) == "" {
		return "/policies"
	}
	return "/policies" + base
}

// decide also asks for read on all that a parameter context takes parameters from.
func (c *Cluster) decide(t *tenancy, identity, resource, action string, claimedGroups ...string) decision {
	outcome := c.decideAlone(t, identity, resource, action, claimedGroups)
	if found := c.components[resource]; found != nil && action == read {
		for _, source := range found.sources {
			if outcome == approved {
				outcome = c.decide(t, identity, source.resource(), read, claimedGroups...)
			}
		}
	}
	return outcome
}

// decideAlone walks up from a resource. The nearest policy settles the matter,
// except where a policy adds to the inherited one.
func (c *Cluster) decideAlone(t *tenancy, identity, resource, action string, claimedGroups []string) decision {
	x, outcome := t.index(), noPolicy
	adds := strings.HasPrefix(resource, "/policies/") || strings.HasPrefix(resource, "/restricted-components/")
	for ; resource != ""; resource = c.parent(resource) {
		policy := x.policiesByKey[policyKey{resource, action}]
		if policy == nil {
			continue
		}
		user := x.usersByIdentity[identity]
		stored := user != nil && slices.Contains(x.grantsOf(user.ID), policy)
		if stored || x.holdsGroupNamed(policy, claimedGroups) {
			return approved
		}
		if outcome = denied; !adds {
			break
		}
	}
	return outcome
}

// grantsOf returns the policies that name a tenant, or one of its groups.
func (x *index) grantsOf(id string) []*Policy {
	policies := slices.Clip(x.policiesOf[id])
	for _, group := range x.groupsOf[id] {
		for _, policy := range x.policiesOf[group.ID] {
			if !slices.Contains(policies, policy) {
				policies = append(policies, policy)
			}
		}
	}
	return policies
}

type permissions struct {
	CanRead  bool `json:"canRead"`
	CanWrite bool `json:"canWrite"`
}

func (r *call) may(action, resource string) bool {
	return r.decide(r.seen(), r.user, resource, action, r.claimedGroups()...) == approved
}

// permissions are remembered for the call, since a list asks for each entry.
func (r *call) permissions(resource string) permissions {
	p, ok := r.known[resource]
	if !ok {
		p = permissions{r.may(read, resource), r.may(write, resource)}
		if r.known == nil {
			r.known = map[string]permissions{}
		}
		r.known[resource] = p
	}
	return p
}

// deny returns NiFi's refusal, or nil if the caller is allowed.
func (r *call) deny(action, resource string) *reply {
	switch r.decide(r.seen(), r.user, resource, action, r.claimedGroups()...) {
	case approved:
		return nil
	case noPolicy:
		return failure(http.StatusForbidden, "No applicable policies could be found. Contact the system administrator.")
	case denied:
	}
	verb := "view"
	if action == write {
		verb = "modify"
	}
	aspect, base := splitAspect(resource)
	what := r.describe(base)
	if aspect == "/policies" {
		what = "the policies for " + what
	}
	return failure(http.StatusForbidden, "Unable to %s %s. Contact the system administrator.", verb, what)
}
