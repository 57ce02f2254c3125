package home

import (
	"fmt"
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/startup"
)

// A chain follows the references between providers as this release does.
type chain struct {
	*authorizers
	inOrder bool // see Home.loadsInOrder
}

// find returns the provider that from refers to. from is nil for nifi.properties.
func (c chain) find(from *provider, k kind, id string) (*provider, error) {
	named := c.byID[k][id]
	switch {
	case len(named) == 0:
		return nil, fmt.Errorf("no <%s> has the identifier %q: correct the name, or take the element out of its comment", k, id)
	case len(named) > 1 && !c.inOrder:
		return nil, fmt.Errorf("more than one <%s> has the identifier %q: remove all but one", k, id)
	}
	for _, p := range slices.Backward(named) {
		if from == nil || !c.comesTooLate(p, from) {
			return p, nil
		}
	}
	return named[0], nil
}

func (c chain) comesTooLate(p, from *provider) bool {
	return c.inOrder && p.kind == from.kind && p.position >= from.position
}

// policiesOf returns the provider that keeps an authorizer's policies in a file.
func (c chain) policiesOf(authorizer *provider) (p *provider, err error) {
	if p = authorizer; p.role() == roleManaged {
		if p, err = c.find(p, kindPolicies, p.get(policiesProperty)); err != nil {
			return nil, err
		}
	}
	if !p.keepsPolicies() {
		return nil, fmt.Errorf("NiFi uses %q (%q), which keeps no policies in a file: "+
			"set nifi.security.user.authorizer to a managed authorizer with a FileAccessPolicyProvider", p.id, p.class)
	}
	return p, nil
}

// parts returns the identifiers of the providers of tenants that p refers to,
// the configurable one first.
func (p *provider) parts() []string {
	switch p.role() {
	case rolePoliciesFile:
		return []string{p.get(tenantsProperty)}
	case roleComposite:
		return p.numbered(tenantsProperty)
	case roleConfigurable:
		return distinct(append([]string{p.get(configurableProperty)}, p.numbered(tenantsProperty)...)...)
	default:
		return nil
	}
}

// sources is where a provider of policies gets its tenants from.
type sources struct {
	files, others []*provider
	circular      *provider // a composite that contains itself
	configurable  bool      // NiFi can edit the first of files
}

func (c chain) sourcesOf(policies *provider) (s sources, err error) {
	if policies.role() == roleFileAuthorizer {
		return sources{files: []*provider{policies}, configurable: true}, nil
	}
	entered, left := map[*provider]bool{}, map[*provider]bool{}
	var walk func(from *provider) error
	walk = func(from *provider) error {
		for _, id := range from.parts() {
			p, err := c.find(from, kindTenants, id)
			if err != nil {
				return err
			}
			if from == policies {
				s.configurable = p.role() != roleComposite
			}
			switch {
			case left[p]:
				continue
			case entered[p]:
				s.circular = p
				continue
			case p.role() == roleUsersFile:
				s.files = append(s.files, p)
			case p.role() == roleOther:
				s.others = append(s.others, p)
			}
			entered[p] = true
			if err := walk(p); err != nil {
				return err
			}
			left[p] = true
		}
		return nil
	}
	return s, walk(policies)
}

// startOrder returns the providers as NiFi configures them: all of them, used
// or not, and the selected authorizer last.
func (c chain) startOrder(selected *provider) []*provider {
	order := slices.Concat(c.all[kindTenants], c.all[kindPolicies], c.all[kindAuthorizer])
	return append(slices.DeleteFunc(order, func(p *provider) bool { return p == selected }), selected)
}

// follow finds the files of the authorizer called id. It fails only if they
// cannot be told; whatever else NiFi would refuse becomes a problem.
func (h *Home) follow(config *authorizers, id string) error {
	c := chain{config, h.loadsInOrder()}
	authorizer, err := c.find(nil, kindAuthorizer, id)
	if err != nil {
		return err
	}
	policies, err := c.policiesOf(authorizer)
	if err != nil {
		return err
	}
	tenants, err := c.sourcesOf(policies)
	if err != nil {
		return err
	}
	if err := h.useFiles(policies, tenants); err != nil {
		return err
	}
	for _, p := range c.startOrder(authorizer) {
		h.checkProvider(c, p)
		h.addFilesOf(c, p)
	}
	h.chooseSeed()
	return nil
}

// useFiles takes the first users file for the one to edit. Others are only read.
func (h *Home) useFiles(policies *provider, tenants sources) error {
	if h.AuthorizationsFile = h.path(policies.get(policiesFileProperty)); h.AuthorizationsFile == "" {
		return fmt.Errorf("%s has no %s: set it to ./conf/authorizations.xml", policies, policiesFileProperty)
	}
	for _, p := range tenants.files {
		switch path := h.path(p.get(usersFileProperty)); {
		case path == "":
			return fmt.Errorf("%s has no %s: set it to ./conf/users.xml", p, usersFileProperty)
		case sameFile(path, h.AuthorizationsFile):
			return fmt.Errorf("%s is both the %s and the %s, so NiFi does not start: give each a file of its own", path, usersFileProperty, policiesFileProperty)
		case h.UsersFile == "":
			h.UsersFile = path
		case !sameFile(path, h.UsersFile):
			h.otherUsersFiles = append(h.otherUsersFiles, path)
		}
	}
	for _, p := range tenants.others {
		h.OtherProviders = append(h.OtherProviders, p.id)
	}
	if h.editsTenants = tenants.configurable; tenants.circular != nil {
		h.authorizerProblems.addAt(tenants.circular, startup.StopsStart, "take it out of its own parts", "contains itself")
	}
	return nil
}
