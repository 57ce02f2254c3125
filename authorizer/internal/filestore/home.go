package filestore

import (
	"errors"
	"fmt"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	flowfile "github.com/nifikit/nifikit/authorizer/internal/flow"
	"github.com/nifikit/nifikit/authorizer/internal/home"
	"github.com/nifikit/nifikit/nifi"
)

// readHome adds what a home knows beyond the two files.
func (v *View) readHome(h *home.Home) error {
	s := &v.known
	canvas, err := flowfile.Read(h.FlowFile())
	if err != nil {
		return err
	}
	if canvas != nil {
		s.Flow = access.NewFlow(canvas.Root, canvas.Parents)
		s.Flow.Kinds, s.Contexts = canvas.Kinds, sourcesInFile(canvas.Contexts)
		s.Flow.Components = componentsInFile(canvas)
	}
	s.Standalone = !h.IsClusterNode()
	s.Version, s.Mappings, s.DerivePolicyID = h.Version, h.IdentityMappings, h.PolicyID
	s.ExternalProviders, s.NoUsersFile = h.OtherProviders, h.UsersFile == ""

	// A damaged file is not empty: NiFi would not seed it.
	survey, err := h.Survey(home.Content{
		HasTenants:  v.tenants.HasEntries() || v.usersFile.damage != nil,
		HasPolicies: v.policies.HasEntries() || v.policiesFile.damage != nil,
		XMLFlow:     canvas != nil && canvas.XML,
	})
	if errors.Is(err, nifi.ErrInvalid) {
		return fmt.Errorf("%w: %w", access.ErrDamaged, err)
	} else if err != nil {
		return err
	}
	s.Start, v.otherTenants = survey.Facts, externalRecordOf(survey)
	v.addOtherTenants()
	groups := make([]string, len(v.tenants.Groups))
	for i, group := range v.tenants.Groups {
		groups[i] = group.Name
	}
	s.Seed = seedOf(h.Seed(s.Flow.RootID(), groups...))
	return nil
}

// externalRecordOf shows the tenants of further users files as external: NiFi reads them, but never writes them.
func externalRecordOf(survey home.Survey) (r access.Record) {
	for _, user := range survey.Users {
		r.Users = append(r.Users, access.TenantRecord{ID: user.ID, Name: user.Identity, External: true})
	}
	for _, group := range survey.Groups {
		r.Groups = append(r.Groups, access.TenantRecord{ID: group.ID, Name: group.Name, Members: group.Users, External: true})
	}
	return r
}

func (v *View) addOtherTenants() {
	v.known.Stored.Users = append(v.known.Stored.Users, v.otherTenants.Users...)
	v.known.Stored.Groups = append(v.known.Stored.Groups, v.otherTenants.Groups...)
}

func seedOf(seeded home.Seed) (s access.Seed) {
	for _, identity := range seeded.Users {
		s.Tenants = append(s.Tenants, access.UserName(identity))
	}
	for _, name := range seeded.Groups {
		s.Tenants = append(s.Tenants, access.GroupName(name))
	}
	for _, member := range seeded.Members {
		s.Members = append(s.Members, [2]string{member.Group, member.User})
	}
	for _, grant := range seeded.Grants {
		to := access.UserOrGroup(grant.User, grant.Group)
		s.Grants = append(s.Grants, access.SeedGrant{PolicyKey: access.PolicyKey{Resource: grant.Resource, Action: grant.Action}, To: to})
	}
	return s
}

func componentsInFile(canvas *flowfile.Flow) map[nifi.Resource]access.Component {
	all := make(map[nifi.Resource]access.Component, len(canvas.Names))
	for id, name := range canvas.Names {
		if resource := canvas.Kinds[id] + nifi.Resource(id); access.CanBeNamed(resource) {
			all[resource] = access.Component{Name: name, GroupID: canvas.Parents[id]}
		}
	}
	return all
}

func sourcesInFile(contexts []flowfile.Context) access.ContextSources {
	byName := map[string]nifi.Resource{}
	for _, c := range contexts {
		byName[c.Name] = nifi.ParameterContext(c.ID)
	}
	all := access.ContextSources{}
	for _, c := range contexts {
		var sources []nifi.Resource
		for _, name := range c.Inherits {
			if inherited, ok := byName[name]; ok {
				sources = append(sources, inherited)
			}
		}
		if c.Provider != "" {
			sources = append(sources, nifi.ParameterProvider(c.Provider))
		}
		all[nifi.ParameterContext(c.ID)] = sources
	}
	return all
}
