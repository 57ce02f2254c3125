package access

import "github.com/nifikit/nifikit/nifi"

// A Question is something that a decision needs to know about a live cluster.
// Decisions stay pure by returning their questions; the store answers them,
// and the decision is made again. Files leave no question open.
type Question struct {
	Topic  Topic
	Tenant TenantName // for AskTenant
	Policy PolicyKey  // for AskPolicy and AskProbe, and its resource for AskComponent
}

// A Topic is a kind of [Question].
type Topic int

// The topics.
const (
	AskTenant     Topic = iota // one tenant, by name
	AskAllTenants              // both lists
	AskPolicy                  // one policy with its members, or the one that it inherits
	AskProbe                   // the same, but being refused is no failure
	AskRoot                    // the root group's id
	AskTree                    // all process groups
	AskResources               // all resources, with the names of hidden process groups
	AskComponent               // whether one component exists
	AskComponents              // the components of all process groups, with their names
	AskContexts                // the parameter contexts, with their sources
	AskVersion                 // NiFi's release
	AskCaller                  // the caller's identity
	AskNodes                   // the cluster's members
)

// An Inquiry is one attempt at a decision: a state, its model, and the questions
// that the state could not answer. Its Request methods queue a question and
// report whether it is pending. The outcome counts only if none is.
type Inquiry struct {
	*State
	*Model
	OpenQuestions map[Question]bool
	// PlacesComponents lets [Inquiry.Parent] use what a live cluster has said
	// about the groups of components. It is for a decision that asks for those
	// itself, so that its outcome does not depend on what else was read.
	PlacesComponents bool
}

// NewInquiry starts a decision with nothing planned and no question open.
func NewInquiry(s *State) *Inquiry { return &Inquiry{State: s, Model: NewModel(s)} }

// Request reports whether q is still to be answered, and if so asks it.
func (in *Inquiry) Request(q Question) (pending bool) {
	if !in.IsLive() || in.Answered[q] {
		return false
	}
	if in.OpenQuestions == nil {
		in.OpenQuestions = map[Question]bool{}
	}
	in.OpenQuestions[q] = true
	return true
}

// RequestTopic asks about a topic that needs no tenant or policy.
func (in *Inquiry) RequestTopic(t Topic) (pending bool) { return in.Request(Question{Topic: t}) }

// RequestPolicy asks for a policy's members, or for the policy that it inherits if it is missing.
func (in *Inquiry) RequestPolicy(key PolicyKey) (pending bool) {
	return in.Request(Question{Topic: AskPolicy, Policy: key})
}

// RequestProbe asks for a policy that the caller need not be allowed to read.
func (in *Inquiry) RequestProbe(key PolicyKey) (pending bool) {
	return !in.Answered[Question{Topic: AskPolicy, Policy: key}] && in.Request(Question{Topic: AskProbe, Policy: key})
}

// IsWaiting reports whether a question is open. The decision must then be made again.
func (in *Inquiry) IsWaiting() bool { return len(in.OpenQuestions) > 0 }

// requestTenantsAndPolicies asks for all tenants, and for the members of every policy that they hold.
func (in *Inquiry) requestTenantsAndPolicies() (pending bool) {
	if in.RequestTopic(AskAllTenants) {
		return true
	}
	for i := range in.Stored.Policies {
		if in.Stored.Policies[i].Unread {
			in.RequestPolicy(in.Stored.Policies[i].Key())
		}
	}
	return in.IsWaiting()
}

// RequestEverything asks for all tenants and policies. It probes for those
// without members on process groups, and if asked on every component.
func (in *Inquiry) RequestEverything(components bool) (pending bool) {
	if !in.IsLive() {
		return false
	}
	in.RequestTopic(AskTree)
	in.RequestTopic(AskResources)
	if in.requestTenantsAndPolicies() {
		return true
	}
	resources := []nifi.Resource{nifi.ResourceParameterContexts}
	for id := range in.Flow.Groups {
		group := nifi.ProcessGroup(id)
		resources = append(resources, group, group.Data(), group.Policies(), group.ProvenanceData(), group.Operation())
	}
	for _, named := range in.Resources {
		if components || named.Resource.ComponentID() == "" {
			resources = append(resources, named.Resource)
		}
	}
	for _, grant := range EveryAction(resources...) {
		in.RequestProbe(PolicyKey{grant.Resource, grant.Action})
	}
	return in.IsWaiting()
}
