package authorizer

import (
	"errors"
	"fmt"

	flowfile "github.com/nifikit/nifikit/authorizer/internal/flow"
	"github.com/nifikit/nifikit/authorizer/internal/home"
	"github.com/nifikit/nifikit/nifi"
)

// readHome adds what a home knows beyond the two files.
func (v *fileView) readHome(h *home.Home) error {
	s := &v.known
	canvas, err := flowfile.Read(h.FlowFile())
	if err != nil {
		return err
	}
	if canvas != nil {
		s.flow = newFlow(canvas.Root, canvas.Parents)
		s.flow.kinds, s.contexts = canvas.Kinds, sourcesInFile(canvas.Contexts)
	}
	s.version, s.mappings, s.derivePolicyID = h.Version, h.IdentityMappings, h.PolicyID
	s.externalProviders, s.noUsersFile = h.OtherProviders, h.UsersFile == ""

	// A damaged file is not empty: NiFi would not seed it.
	survey, err := h.Survey(home.Content{
		HasTenants:  v.tenants.HasEntries() || v.usersFile.damage != nil,
		HasPolicies: v.policies.HasEntries() || v.policiesFile.damage != nil,
		XMLFlow:     canvas != nil && canvas.XML,
	})
	if errors.Is(err, nifi.ErrInvalid) {
		return fmt.Errorf("%w: %w", errDamaged, err)
	} else if err != nil {
		return err
	}
	s.start, v.otherTenants = survey.Facts, externalRecordOf(survey)
	v.addOtherTenants()
	groups := make([]string, len(v.tenants.Groups))
	for i, group := range v.tenants.Groups {
		groups[i] = group.Name
	}
	s.seed = seedOf(h.Seed(s.flow.rootID(), groups...))
	return nil
}

// externalRecordOf shows the tenants of further users files as external: NiFi reads them, but never writes them.
func externalRecordOf(survey home.Survey) (r record) {
	for _, user := range survey.Users {
		r.Users = append(r.Users, tenantRecord{ID: user.ID, Name: user.Identity, External: true})
	}
	for _, group := range survey.Groups {
		r.Groups = append(r.Groups, tenantRecord{ID: group.ID, Name: group.Name, Members: group.Users, External: true})
	}
	return r
}

func (v *fileView) addOtherTenants() {
	v.known.stored.Users = append(v.known.stored.Users, v.otherTenants.Users...)
	v.known.stored.Groups = append(v.known.stored.Groups, v.otherTenants.Groups...)
}

func seedOf(seeded home.Seed) (s seed) {
	for _, identity := range seeded.Users {
		s.tenants = append(s.tenants, userName(identity))
	}
	for _, name := range seeded.Groups {
		s.tenants = append(s.tenants, groupName(name))
	}
	for _, member := range seeded.Members {
		s.members = append(s.members, [2]string{member.Group, member.User})
	}
	for _, grant := range seeded.Grants {
		to := userOrGroup(grant.User, grant.Group)
		s.grants = append(s.grants, seedGrant{policyKey{grant.Resource, grant.Action}, to})
	}
	return s
}
