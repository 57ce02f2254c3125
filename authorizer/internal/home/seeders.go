package home

import (
	"errors"
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/startup"
	"github.com/nifikit/nifikit/internal/javaregexp"
	"github.com/nifikit/nifikit/nifi"
)

// A seeder is a provider's part in one file. At each start the first seeder of
// a file that has anything to give fills it, if it has no entries.
type seeder struct {
	*provider
	file     string
	policies bool // it is an authorizations file

	// After identity mapping.
	users, groups, nodes         []string
	admin, adminGroup, nodeGroup string

	legacyFile string // in the format of NiFi 0, which NiFi 1 converts
	unmapped   error  // why some name is missing above

	// Where the seeder of an authorizations file looks names up.
	usersFiles   []string
	hasDirectory bool
}

func (s *seeder) names() []string {
	return distinct(slices.Concat(s.users, s.groups, []string{s.admin, s.adminGroup}, s.nodes, []string{s.nodeGroup})...)
}

func (s *seeder) givesAnything() bool {
	return len(s.names()) > 0 || s.legacyFile != "" || s.unmapped != nil
}

// addFilesOf must be called in the order of NiFi's start.
func (h *Home) addFilesOf(c chain, p *provider) {
	if file := h.path(p.get(usersFileProperty)); p.keepsUsers() && file != "" {
		h.seeders = append(h.seeders, h.usersSeeder(p, file))
	}
	if file := h.path(p.get(policiesFileProperty)); p.keepsPolicies() && file != "" {
		h.seeders = append(h.seeders, h.policiesSeeder(c, p, file))
	}
}

func (h *Home) newSeeder(p *provider, file string) *seeder {
	s := &seeder{provider: p, file: file}
	if !h.exactVersion || h.Version.Major == 1 {
		s.legacyFile = h.path(p.get(legacyProperty))
	}
	return s
}

func (h *Home) usersSeeder(p *provider, file string) *seeder {
	s := h.newSeeder(p, file)
	if p.role() == roleFileAuthorizer {
		s.users = h.mapped(s, append([]string{p.get(adminProperty)}, p.numbered(nodeProperty)...)...)
		return s
	}
	if s.users = h.mapped(s, p.numbered("Initial User Identity")...); h.seedsGroups() {
		s.groups = h.mapped(s, p.numbered("Initial Group Identity")...)
	}
	return s
}

func (h *Home) policiesSeeder(c chain, p *provider, file string) *seeder {
	s := h.newSeeder(p, file)
	one := func(property string) string { return append(h.mapped(s, p.get(property)), "")[0] }
	s.policies, s.admin, s.nodes = true, one(adminProperty), h.mapped(s, p.numbered(nodeProperty)...)
	if p.role() != roleFileAuthorizer {
		// NiFi maps every name but the node group's.
		if s.nodeGroup = p.get(nodeGroupProperty); h.seedsGroups() {
			s.adminGroup = one(adminGroupProperty)
		}
	}
	tenants, err := c.sourcesOf(p)
	s.hasDirectory = len(tenants.others) > 0 || err != nil // a broken reference is a problem of its own
	for _, source := range tenants.files {
		s.usersFiles = append(s.usersFiles, h.path(source.get(usersFileProperty)))
	}
	return s
}

// mapped applies the identity mappings, and leaves out a name for which they cannot be run.
func (h *Home) mapped(s *seeder, names ...string) (results []string) {
	for _, name := range distinct(names...) {
		result, err := nifi.MapIdentity(name, h.IdentityMappings...)
		if errors.Is(err, javaregexp.ErrRejected) && s.unmapped == nil {
			h.authorizerProblems.addAt(s.provider, startup.StopsStart, "correct the mapping in "+propertiesName, "names %q: %v", name, err)
		}
		if results = append(results, result); err != nil {
			s.unmapped = err
		}
	}
	return distinct(results...)
}

// seederOf returns the seeder that would fill a file, or an idle one.
func (h *Home) seederOf(file string) *seeder {
	for _, s := range h.seeders {
		if s.givesAnything() && sameFile(s.file, file) {
			return s
		}
	}
	return &seeder{}
}

func (h *Home) chooseSeed() {
	users, policies := h.seederOf(h.UsersFile), h.seederOf(h.AuthorizationsFile)
	h.InitialUsers, h.InitialGroups = users.users, users.groups
	h.Admin, h.AdminGroup, h.Nodes, h.NodeGroup = policies.admin, policies.adminGroup, policies.nodes, policies.nodeGroup
}
