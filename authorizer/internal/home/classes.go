package home

import (
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/startup"
)

// A role is what a provider does.
type role int

const (
	roleOther          role = iota // a directory of tenants, or an authorizer without files
	roleUsersFile                  // FileUserGroupProvider
	roleComposite                  // CompositeUserGroupProvider
	roleConfigurable               // CompositeConfigurableUserGroupProvider
	rolePoliciesFile               // FileAccessPolicyProvider
	roleManaged                    // StandardManagedAuthorizer
	roleFileAuthorizer             // NiFi 1's, which is both file providers in one
)

const (
	nifiPackage = "org.apache.nifi."
	ldapClass   = nifiPackage + "ldap.tenants.LdapUserGroupProvider"
)

// A class is a provider that Apache NiFi ships, or once did.
type class struct {
	kind kind
	role role
	// instead is set for a class that is gone in NiFi 2.
	instead string
}

func shippedClass(name string) (class, bool) {
	const managed = "move to a StandardManagedAuthorizer with a FileAccessPolicyProvider and a FileUserGroupProvider"
	c, ok := map[string]class{
		nifiPackage + "authorization.FileUserGroupProvider":                  {kindTenants, roleUsersFile, ""},
		nifiPackage + "authorization.CompositeUserGroupProvider":             {kindTenants, roleComposite, ""},
		nifiPackage + "authorization.CompositeConfigurableUserGroupProvider": {kindTenants, roleConfigurable, ""},
		nifiPackage + "authorization.azure.AzureGraphUserGroupProvider":      {kindTenants, roleOther, ""},
		nifiPackage + "authorization.ShellUserGroupProvider":                 {kindTenants, roleOther, "take the tenants from a file or from LDAP"},
		ldapClass: {kindTenants, roleOther, ""},
		nifiPackage + "authorization.FileAccessPolicyProvider":         {kindPolicies, rolePoliciesFile, ""},
		nifiPackage + "authorization.StandardManagedAuthorizer":        {kindAuthorizer, roleManaged, ""},
		nifiPackage + "authorization.single.user.SingleUserAuthorizer": {kindAuthorizer, roleOther, ""},
		nifiPackage + "authorization.FileAuthorizer":                   {kindAuthorizer, roleFileAuthorizer, managed + ", which read the same two files"},
		nifiPackage + "ranger.authorization.RangerNiFiAuthorizer":      {kindAuthorizer, roleOther, managed},
		nifiPackage + "ranger.authorization.ManagedRangerAuthorizer":   {kindAuthorizer, roleOther, managed},
	}[name]
	return c, ok
}

// role goes by the class where NiFi ships it, and otherwise by the properties,
// so that vendors' subclasses work too.
func (p *provider) role() role {
	if c, ok := shippedClass(strings.TrimSpace(p.class)); ok && c.kind == p.kind {
		return c.role
	}
	has := func(k kind, property string) bool { return p.kind == k && p.get(property) != "" }
	switch {
	case has(kindTenants, configurableProperty):
		return roleConfigurable
	case p.kind == kindTenants && len(p.numbered(tenantsProperty)) > 0:
		return roleComposite
	case has(kindTenants, usersFileProperty), p.kind == kindTenants && strings.HasSuffix(p.class, ".FileUserGroupProvider"):
		return roleUsersFile
	case has(kindPolicies, policiesFileProperty):
		return rolePoliciesFile
	case has(kindAuthorizer, policiesFileProperty):
		return roleFileAuthorizer
	case has(kindAuthorizer, policiesProperty):
		return roleManaged
	}
	return roleOther
}

func (p *provider) keepsUsers() bool {
	return p.role() == roleUsersFile || p.role() == roleFileAuthorizer
}

func (p *provider) keepsPolicies() bool {
	return p.role() == rolePoliciesFile || p.role() == roleFileAuthorizer
}

// checkClass applies to every provider, since NiFi loads the unused ones too.
func (h *Home) checkClass(p *provider) {
	ps := &h.authorizerProblems
	c, shipped := shippedClass(strings.TrimSpace(p.class))
	// The milestones of 2.0 dropped these classes one by one, FileAuthorizer first.
	stillInMilestone := h.milestone && c.role != roleFileAuthorizer
	gone := c.instead != "" && h.exactVersion && h.since(0) && !stillInMilestone
	switch {
	case p.class == "": // the schema demands one
	case p.class != strings.TrimSpace(p.class):
		ps.addAt(p, startup.StopsStart, "write the class without spaces or line breaks around it", "has the unknown class %q", p.class)
	case shipped && c.kind != p.kind:
		ps.addAt(p, startup.StopsStart, "correct the class or the element", "has the class %s, which belongs in a <%s>", p.class, c.kind)
	case gone:
		ps.addAt(p, startup.StopsStart, c.instead+", and remove this element", "has the class %s, which is gone in NiFi 2", p.class)
	case shipped:
	case strings.HasPrefix(p.class, nifiPackage) && !h.extended:
		ps.addAt(p, startup.StopsStart, "correct the class, or install the extension that has it", "has the class %q, which NiFi does not have", p.class)
	default:
		ps.addAt(p, startup.MayStopStart, "see that the extension with this class is installed", "has the class %q, which Apache NiFi does not ship", p.class)
	}
}
