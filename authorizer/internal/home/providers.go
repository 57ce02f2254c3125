package home

import (
	"fmt"
	"slices"
	"strings"
)

const (
	usersFileProperty    = "Users File"
	policiesFileProperty = "Authorizations File"
	tenantsProperty      = "User Group Provider"
)

// follow finds the files and the seed of the authorizer called id. Providers
// are told by their properties, so that vendors' subclasses work too.
func (h *Home) follow(config *authorizers, id string) error {
	authorizer, err := find(config.Authorizers, "authorizer", id)
	if err != nil {
		return err
	}
	if authorizer.get(policiesFileProperty) != "" {
		// The FileAuthorizer of NiFi 1 is both providers in one.
		h.usePolicies(authorizer)
		h.UsersFile = h.path(authorizer.get(usersFileProperty))
		h.InitialUsers, h.AdminGroup, h.NodeGroup = append([]string{h.Admin}, h.Nodes...), "", ""
		if h.UsersFile == "" {
			return fmt.Errorf("the authorizer %q has no %s: set it to ./conf/users.xml", id, usersFileProperty)
		}
		return nil
	}
	name := authorizer.get("Access Policy Provider")
	if name == "" {
		return authorizer.keepsNoFiles()
	}
	policies, err := find(config.PolicyProviders, "accessPolicyProvider", name)
	if err != nil {
		return err
	}
	if policies.get(policiesFileProperty) == "" {
		return policies.keepsNoFiles()
	}
	h.usePolicies(policies)
	return h.followTenants(config.TenantProviders, policies.get(tenantsProperty), map[string]bool{})
}

func (h *Home) usePolicies(p *provider) {
	h.AuthorizationsFile = h.path(p.get(policiesFileProperty))
	h.Admin, h.Nodes, h.NodeGroup = p.get("Initial Admin Identity"), p.numbered("Node Identity"), p.get("Node Group")
	if h.seedsGroups() {
		h.AdminGroup = p.get("Initial Admin Group")
	}
}

// followTenants walks composite providers, the configurable part first. The
// first users file is the one to edit; every other source is only named.
func (h *Home) followTenants(providers []provider, id string, seen map[string]bool) error {
	if seen[id] {
		return nil
	}
	seen[id] = true
	p, err := find(providers, "userGroupProvider", id)
	if err != nil {
		return err
	}
	parts := distinct(append([]string{p.get("Configurable " + tenantsProperty)}, p.numbered(tenantsProperty)...))
	for _, part := range parts {
		if err := h.followTenants(providers, part, seen); err != nil {
			return err
		}
	}
	switch file := p.get(usersFileProperty); {
	case len(parts) > 0:
	case file != "" && h.UsersFile == "":
		h.UsersFile, h.InitialUsers = h.path(file), p.numbered("Initial User Identity")
		if h.seedsGroups() {
			h.InitialGroups = p.numbered("Initial Group Identity")
		}
	case file == "" && strings.HasSuffix(strings.TrimSpace(p.Class), ".FileUserGroupProvider"):
		return fmt.Errorf("the userGroupProvider %q has no %s: set it to ./conf/users.xml", id, usersFileProperty)
	default:
		h.OtherProviders = append(h.OtherProviders, id)
	}
	return nil
}

func find(providers []provider, kind, id string) (*provider, error) {
	named := func(p provider) bool { return p.ID == id }
	i := slices.IndexFunc(providers, named)
	if i < 0 {
		return nil, fmt.Errorf("no <%s> has the identifier %q: correct the name, or take the element out of its comment", kind, id)
	}
	if slices.ContainsFunc(providers[i+1:], named) {
		return nil, fmt.Errorf("more than one <%s> has the identifier %q: remove all but one", kind, id)
	}
	return &providers[i], nil
}

func (p *provider) keepsNoFiles() error {
	return fmt.Errorf("NiFi uses %q (%q), which keeps no policies in a file: "+
		"set nifi.security.user.authorizer to a managed authorizer with a FileAccessPolicyProvider", p.ID, p.Class)
}
