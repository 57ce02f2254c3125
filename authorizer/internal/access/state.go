package access

import (
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/startup"
	"github.com/nifikit/nifikit/nifi"
)

// A State is all that a decision may look at.
type State struct {
	Stored  Record
	Flow    *Flow        // nil if there is none yet, or it cannot be seen
	Version nifi.Version // zero if unknown

	// RootWithoutFlow is the root group's id, which a snapshot without a flow may still tell.
	RootWithoutFlow string
	// LeftOut says which entries of its store a snapshot could not hold.
	LeftOut []string

	Contexts ContextSources
	// Standalone is set if NiFi is known to be no cluster. A live one shows that with its nodes.
	Standalone bool

	// Files only.
	Seed              Seed
	Start             startup.Facts
	Mappings          []nifi.IdentityMapping
	ExternalProviders []string // other providers of tenants, which files do not show
	NoUsersFile       bool     // there is no users file: all tenants come from other providers
	// DerivePolicyID derives ids as this home's NiFi does. Without a home it is nil.
	DerivePolicyID func(nifi.Resource, nifi.Action) string

	// A live cluster only, which is read as far as questions were asked.
	Answered          map[Question]bool
	InheritsFrom      map[PolicyKey]PolicyKey // for a missing policy, the nearest stored one
	MemberNames       map[TenantID]string     // names of tenants seen only as members
	HasHiddenPolicies bool                    // some policy may not be read
	HiddenFor         map[TenantID]bool       // the tenants that hold such a policy, directly or not
	Locations         map[nifi.Resource]Location
	Caller            string
	Resources         []nifi.NamedResource // nil if they may not be listed
	ClusterNodes      nifi.Nodes           // nil if they may not be listed
}

// IsLive reports whether the state is that of a running NiFi.
func (s *State) IsLive() bool { return s.Answered != nil }

// A Seed is what NiFi writes into files that have no entries.
type Seed struct {
	Tenants []TenantName
	Members [][2]string // group, identity
	Grants  []SeedGrant
}

// A SeedGrant is one member of a policy that NiFi seeds.
type SeedGrant struct {
	PolicyKey
	To TenantName
}

// TenantID identifies a user or a group. The two may share an id.
type TenantID struct {
	ID      string
	IsGroup bool
}

// HoldsHidden reports whether a tenant's own list shows a policy that may not be read.
func (s *State) HoldsHidden(t *Tenant) bool { return s.HiddenFor[TenantID{t.ID, t.IsGroup}] }

// GapHiddenPolicies explains [State.HasHiddenPolicies].
const GapHiddenPolicies = "some policies are hidden: the caller needs read on /policies"

// Gaps says, for people, what [Inquiry.RequestEverything] may have missed.
func (s *State) Gaps() (gaps []string) {
	if s.HasHiddenPolicies {
		gaps = append(gaps, GapHiddenPolicies)
	}
	if s.IsLive() && s.Resources == nil {
		gaps = append(gaps, "policies without members, which deny, were looked for only on process groups: the caller needs read on /resources")
	}
	return gaps
}

// CheckSupported returns an error if the store's NiFi is known to be too old.
// A home without its lib folder shows at most the major version.
func (s *State) CheckSupported() error {
	if s.Version == (nifi.Version{Major: s.Version.Major}) {
		return nil
	}
	return s.Version.CheckSupported()
}

// MayExist reports whether t is a tenant, or an id that may belong to a provider
// that files do not show.
func (s *State) MayExist(t *Tenant) bool { return !t.IsDangling() || len(s.ExternalProviders) > 0 }

// MayLackTenants reports whether NiFi may know users and groups that the store
// does not show. Without a flow, nothing tells which providers there are.
func (s *State) MayLackTenants() bool {
	isBare := !s.IsLive() && s.Flow == nil
	return isBare || len(s.ExternalProviders) > 0
}

// HasExternalProvider reports whether NiFi is known to take tenants from LDAP or the like.
func (in *Inquiry) HasExternalProvider() bool {
	return len(in.ExternalProviders) > 0 || in.showsExternal
}

// Holders returns the tenants to which the seed gives access, directly or not.
func (s *Seed) Holders() (names []TenantName) {
	for _, pair := range s.Members {
		names = append(names, UserName(pair[1]))
	}
	for _, grant := range s.Grants {
		names = append(names, grant.To)
	}
	return slices.Compact(names)
}
