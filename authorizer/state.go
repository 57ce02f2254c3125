package authorizer

import (
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/startup"
	"github.com/nifikit/nifikit/nifi"
)

// A record is tenants and policies as a store or a snapshot holds them, with
// any duplicates and dangling ids. Its JSON form is part of the snapshot format.
type record struct {
	Users    []tenantRecord `json:"users"`
	Groups   []tenantRecord `json:"groups"`
	Policies []policyRecord `json:"policies"`
}

type tenantRecord struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	External bool     `json:"external,omitempty"`
	Members  []string `json:"members,omitempty"`
}

type policyRecord struct {
	ID       string        `json:"id"`
	Resource nifi.Resource `json:"resource"`
	Action   nifi.Action   `json:"action"`
	Users    []string      `json:"users,omitempty"`
	Groups   []string      `json:"groups,omitempty"`

	// An unread policy is known only from the lists of tenants. Its Users and
	// Groups are proven members, and perhaps holds users that may have it
	// only through a group.
	unread          bool     `json:"-"`
	possibleMembers []string `json:"-"`
}

// hasTenants reports whether the store has tenants of its own, which switches their seeding off.
func (r *record) hasTenants() bool {
	own := func(t tenantRecord) bool { return !t.External }
	return slices.ContainsFunc(r.Users, own) || slices.ContainsFunc(r.Groups, own)
}

func (p *policyRecord) key() policyKey { return policyKey{p.Resource, p.Action} }

// A state is all that a decision may look at.
type state struct {
	stored  record
	flow    *flow        // nil if there is none yet, or it cannot be seen
	version nifi.Version // zero if unknown

	contexts contextSources

	// Files only.
	seed              seed
	start             startup.Facts
	mappings          []nifi.IdentityMapping
	externalProviders []string // other providers of tenants, which files do not show
	noUsersFile       bool     // there is no users file: all tenants come from directories
	// derivePolicyID derives ids as this home's NiFi does. Without a home it is nil.
	derivePolicyID func(nifi.Resource, nifi.Action) string

	// A live cluster only, which is read as far as questions were asked.
	answered          map[question]bool
	inheritsFrom      map[policyKey]policyKey // for a missing policy, the nearest stored one
	memberNames       map[tenantID]string     // names of tenants seen only as members
	hasHiddenPolicies bool                    // some policy may not be read
	hiddenFor         map[tenantID]bool       // the tenants that hold such a policy, directly or not
	locations         map[nifi.Resource]location
	caller            string
	resources         []nifi.NamedResource // nil if they may not be listed
	clusterNodes      nifi.Nodes           // nil if they may not be listed
}

func (s *state) isLive() bool { return s.answered != nil }

// A seed is what NiFi writes into files that have no entries.
type seed struct {
	tenants []tenantName
	members [][2]string // group, identity
	grants  []seedGrant
}

type seedGrant struct {
	policyKey
	to tenantName
}

// tenantID identifies a user or a group. The two may share an id.
type tenantID struct {
	id      string
	isGroup bool
}

// A question is something that a decision needs to know about a live cluster.
// Decisions stay pure by returning their questions; the store answers them,
// and the decision is made again. Files leave no question open.
type question struct {
	topic  topic
	tenant tenantName // for askTenant
	policy policyKey  // for askPolicy and askProbe, and its resource for askComponent
}

type topic int

const (
	askTenant     topic = iota // one tenant, by name
	askAllTenants              // both lists
	askPolicy                  // one policy with its members, or the one that it inherits
	askProbe                   // the same, but being refused is no failure
	askRoot                    // the root group's id
	askTree                    // all process groups
	askResources               // all resources, with the names of hidden process groups
	askComponent               // whether one component exists
	askContexts                // the parameter contexts, with their sources
	askVersion
	askCaller
	askNodes
)

// An inquiry is one attempt at a decision: a state, its model, and the questions
// that the state could not answer. Its Request methods queue a question and
// report whether it is pending. The outcome counts only if none is.
type inquiry struct {
	*state
	*model
	openQuestions map[question]bool
}

// newInquiry starts a decision with nothing planned and no question open.
func newInquiry(s *state) *inquiry { return &inquiry{state: s, model: newModel(s)} }

// request reports whether q is still to be answered, and if so asks it.
func (in *inquiry) request(q question) (pending bool) {
	if !in.isLive() || in.answered[q] {
		return false
	}
	if in.openQuestions == nil {
		in.openQuestions = map[question]bool{}
	}
	in.openQuestions[q] = true
	return true
}

func (in *inquiry) requestTopic(t topic) (pending bool) { return in.request(question{topic: t}) }

func (in *inquiry) requestPolicy(key policyKey) (pending bool) {
	return in.request(question{topic: askPolicy, policy: key})
}

// isWaiting reports whether a question is open, which makes the decision void.
func (in *inquiry) isWaiting() bool { return len(in.openQuestions) > 0 }

// requestTenantsAndPolicies asks for all tenants, and for the members of every policy that they hold.
func (in *inquiry) requestTenantsAndPolicies() (pending bool) {
	if in.requestTopic(askAllTenants) {
		return true
	}
	for i := range in.stored.Policies {
		if in.stored.Policies[i].unread {
			in.requestPolicy(in.stored.Policies[i].key())
		}
	}
	return in.isWaiting()
}

// requestProbe asks for a policy that the caller need not be allowed to read.
func (in *inquiry) requestProbe(key policyKey) (pending bool) {
	return !in.answered[question{topic: askPolicy, policy: key}] && in.request(question{topic: askProbe, policy: key})
}

// holdsHidden reports whether a tenant's own list shows a policy that may not be read.
func (s *state) holdsHidden(t *tenant) bool { return s.hiddenFor[tenantID{t.id, t.isGroup}] }
