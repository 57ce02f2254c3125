package authorizer

import (
	"context"
	"fmt"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/authorizer/internal/flow"
	"github.com/nifikit/nifikit/nifi"
)

// OpenSnapshot returns a store that holds what a snapshot does, for planning and
// auditing with no access to NiFi. A plan made from it has the digest that the
// snapshot's own store gives in the same state. Changing it fails with [ErrReadOnly].
//
// A snapshot from the first release, or of bare files, does not hold the flow:
// grants by path or by name are then deferred. No snapshot knows the caller who
// will apply a plan, so the lock-out guard may yet refuse that.
func OpenSnapshot(snapshot *Snapshot) (*Store, error) {
	if err := snapshot.checkUsable(); err != nil {
		return nil, fmt.Errorf("open a snapshot: %w", err)
	}
	return &Store{snapshot: snapshot}, nil
}

// WithoutFlow returns a smaller snapshot, with only what [Restore] needs. The
// names of a large flow may not fit where a snapshot is kept, as in a Secret.
func (s *Snapshot) WithoutFlow() *Snapshot {
	smaller := *s
	smaller.stored.Flow = nil
	return &smaller
}

// storeFacts is what a plan depends on beside the tenants, the policies and the flow.
type storeFacts struct {
	Live              bool     `json:"live,omitempty"`
	Version           string   `json:"nifiVersion,omitempty"`
	ListedResources   bool     `json:"listedResources,omitempty"`
	Standalone        bool     `json:"standalone,omitempty"`
	Nodes             []string `json:"nodes,omitempty"` // as host:port
	ExternalProviders []string `json:"externalProviders,omitempty"`
	NoUsersFile       bool     `json:"noUsersFile,omitempty"`
	HTTPOnly          bool     `json:"httpOnly,omitempty"`
}

func factsOf(s *access.State) storeFacts {
	facts := storeFacts{
		Live: s.IsLive(), ListedResources: s.Resources != nil, Standalone: s.Standalone,
		ExternalProviders: s.ExternalProviders, NoUsersFile: s.NoUsersFile, HTTPOnly: s.Start.HTTPOnly,
	}
	if s.Version != (nifi.Version{}) {
		facts.Version = s.Version.String()
	}
	for _, node := range s.ClusterNodes {
		facts.Nodes = append(facts.Nodes, node.Address)
	}
	return facts
}

func (s *snapshotJSON) checkFlowAndFacts() error {
	if _, err := nifi.ParseVersion(s.Store.Version); s.Store.Version != "" && err != nil {
		return at("store", at("nifiVersion", err))
	}
	if s.Flow == nil {
		return nil
	}
	return at("flow", s.Flow.Check(flow.MaxDepth+1))
}

// state has the form of the store that was read, so that a plan takes the same turns as there.
func (s *snapshotJSON) state() *access.State {
	facts := &s.Store
	state := &access.State{
		Stored: s.Record, RootWithoutFlow: s.RootID, Standalone: facts.Standalone,
		ExternalProviders: facts.ExternalProviders, NoUsersFile: facts.NoUsersFile,
	}
	state.Version, _ = nifi.ParseVersion(facts.Version) // zero if there is none
	state.Start.HTTPOnly = facts.HTTPOnly
	for _, gap := range s.Gaps { // the first release recorded these only in words
		if strings.HasPrefix(gap, "some policies are hidden") {
			state.HasHiddenPolicies = true
		} else if strings.HasPrefix(gap, gapLeftOut) {
			state.LeftOut = append(state.LeftOut, "in the snapshot, "+gap)
		}
	}
	for _, address := range facts.Nodes {
		state.ClusterNodes = append(state.ClusterNodes, nifi.Node{Address: address})
	}
	if s.Flow == nil {
		return state
	}
	if facts.Live {
		state.Answered, state.InheritsFrom = map[access.Question]bool{{Topic: access.AskTree}: true}, map[access.PolicyKey]access.PolicyKey{}
	}
	if facts.ListedResources {
		state.Resources = []nifi.NamedResource{} // what they told is in the flow
	}
	s.Flow.Fill(state)
	return state
}

func (s *Snapshot) open(why access.Purpose) (access.View, error) {
	if why == access.ForWriting {
		return nil, fmt.Errorf("%w: plan with it, and apply to the NiFi that it was taken of", ErrReadOnly)
	}
	return snapshotView{s.stored.state()}, nil
}

type snapshotView struct{ state *access.State }

func (v snapshotView) State() *access.State { return v.state }

func (v snapshotView) Answer(ctx context.Context, questions map[access.Question]bool) error {
	v.state.AnswerFromRecord(questions)
	return ctx.Err()
}

func (snapshotView) Apply(context.Context, *access.Model, []access.Step, func([]access.Step)) ([]string, error) {
	return nil, ErrReadOnly
}

func (snapshotView) Close() {}
