package home

import (
	"slices"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/startup"
)

// checkProvider finds what NiFi refuses in a provider, whatever its files hold.
func (h *Home) checkProvider(c chain, p *provider) {
	h.checkClass(p)
	ps := &h.authorizerProblems
	if !c.inOrder && c.byID[p.kind][p.id][0] != p {
		ps.addAt(p, startup.StopsStart, "remove all but one", "has the identifier of an earlier one")
	}
	for _, name := range p.requiredProperties() {
		if p.get(name) == "" {
			ps.addAt(p, startup.StopsStart, "set it, or remove the element: NiFi configures even those that it does not use", "has no %s", name)
		}
	}
	switch p.role() {
	case roleManaged:
		h.checkReference(c, p, kindPolicies, p.get(policiesProperty))
	case roleComposite:
		if len(p.parts()) == 0 {
			ps.addAt(p, startup.StopsStart, "set "+tenantsProperty+" 1, or remove the element", "has no parts")
		}
	case roleConfigurable:
		h.checkConfigurable(c, p)
	default:
	}
	for _, id := range p.parts() {
		h.checkReference(c, p, kindTenants, id)
	}
	if p.class == ldapClass {
		h.checkLDAP(p)
	}
}

func (p *provider) requiredProperties() []string {
	return map[role][]string{
		roleUsersFile:      {usersFileProperty},
		roleConfigurable:   {configurableProperty},
		rolePoliciesFile:   {tenantsProperty, policiesFileProperty},
		roleManaged:        {policiesProperty},
		roleFileAuthorizer: {usersFileProperty, policiesFileProperty},
	}[p.role()]
}

func (h *Home) checkReference(c chain, from *provider, k kind, id string) {
	switch named := c.byID[k][id]; {
	case id == "": // reported as a missing property
	case len(named) == 0:
		h.authorizerProblems.addAt(from, startup.StopsStart, "correct the name, or remove the element: NiFi configures even those that it does not use",
			"refers to %q, but no <%s> has that identifier", id, k)
	case c.comesTooLate(named[0], from):
		h.authorizerProblems.addAt(from, startup.StopsStart, "move it below its parts", "comes before its part %q, which is not allowed as of NiFi 2.7", id)
	}
}

func (h *Home) checkConfigurable(c chain, p *provider) {
	id := p.get(configurableProperty)
	if slices.Contains(p.numbered(tenantsProperty), id) {
		h.authorizerProblems.addAt(p, startup.StopsStart, "name it only as the "+configurableProperty, "has the part %q twice", id)
	}
	part, err := c.find(p, kindTenants, id)
	if err != nil {
		return
	}
	if class, shipped := shippedClass(part.class); shipped && class.role != roleUsersFile && class.role != roleConfigurable {
		h.authorizerProblems.addAt(p, startup.StopsStart, "name a FileUserGroupProvider there, or use a CompositeUserGroupProvider",
			"has %q as its %s, which NiFi cannot edit", id, configurableProperty)
	}
}

// checkLDAP finds what was left blank or mistyped in the template that NiFi
// ships. It does not judge a property that is left out, nor ask the server.
func (h *Home) checkLDAP(p *provider) {
	const fix = "correct it, or remove the element: NiFi configures even those that it does not use"
	scopes := []string{"OBJECT", "ONE_LEVEL", "SUBTREE"}
	for _, choice := range []struct {
		name    string
		allowed []string
	}{
		{"Authentication Strategy", []string{"ANONYMOUS", "SIMPLE", "LDAPS", "START_TLS"}},
		{"Referral Strategy", []string{"FOLLOW", "IGNORE", "THROW"}},
		{"User Search Scope", scopes},
		{"Group Search Scope", scopes},
	} {
		if value, listed := p.properties[choice.name]; listed && !slices.Contains(choice.allowed, value) {
			h.authorizerProblems.addAt(p, startup.StopsStart, fix, "needs a %s of %s", choice.name, strings.Join(choice.allowed, ", "))
		}
	}
	for _, anyOf := range [][]string{{"Url"}, {"Sync Interval"}, {"User Search Base", "Group Search Base"}} {
		if !slices.ContainsFunc(anyOf, func(name string) bool { return !p.blank[name] }) {
			h.authorizerProblems.addAt(p, startup.StopsStart, fix, "has no %s", strings.Join(anyOf, " or "))
		}
	}
}
