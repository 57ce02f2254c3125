package advisor

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// A Sample is a cluster at one moment. Samples may share their maps, so treat
// them as read-only.
type Sample struct {
	Time    time.Time  `json:"time"`
	Members nifi.Nodes `json:"members"`
	// Activity is empty unless all members are connected.
	Activity []nifi.NodeActivity `json:"activity,omitempty"`

	// The rest changes slowly, and is as it was last read: zero if it never was.
	Wiring     map[string]nifi.ConnectionEnds `json:"wiring,omitempty"`
	ThreadPool int                            `json:"threadPool,omitempty"`
	Disks      map[string]*nifi.Disk          `json:"disks,omitempty"`
}

// outsider returns a member that is not connected, if there is one.
func (s Sample) outsider() (nifi.Node, bool) {
	i := slices.IndexFunc(s.Members, func(n nifi.Node) bool { return n.State != nifi.Connected })
	if i < 0 {
		return nifi.Node{}, false
	}
	return s.Members[i], true
}

// inCluster counts the members that are connected or connecting.
func (s Sample) inCluster() (count int) {
	for _, member := range s.Members {
		if member.State.InCluster() {
			count++
		}
	}
	return count
}

// A Sampler takes samples of one cluster. It is not safe for concurrent use.
type Sampler struct {
	client *nifi.Client
	// slow holds what is read in turns, and turn says which part is next.
	slow Sample
	turn int
}

// NewSampler returns a Sampler for the cluster that client talks to. It sends no request.
func NewSampler(client *nifi.Client) *Sampler { return &Sampler{client: client} }

// Sample reads the members and their activity, and in turns the wiring, the thread
// pool or the disks, so the third sample is the first that has everything. With
// the client's check that its node is connected, that makes at most four requests
// unless one fails, whatever the size of the flow.
//
// It needs read on /flow and /controller. Without read on /system, Disks is nil.
func (s *Sampler) Sample(ctx context.Context) (Sample, error) {
	members, err := s.client.Nodes(ctx)
	if err != nil {
		return Sample{}, err
	}
	sample := Sample{Time: time.Now(), Members: members}
	if _, changing := sample.outsider(); changing {
		return sample, nil
	}
	if sample.Activity, err = s.client.Activity(ctx); err != nil {
		return Sample{}, err
	}
	sample.Time = time.Now()
	if err := s.readSlowPart(ctx); err != nil {
		return Sample{}, err
	}
	sample.Wiring, sample.ThreadPool, sample.Disks = s.slow.Wiring, s.slow.ThreadPool, s.slow.Disks
	return sample, nil
}

// readSlowPart keeps its turn after an error, so that no later sample lacks the part.
func (s *Sampler) readSlowPart(ctx context.Context) (err error) {
	switch s.turn {
	case 0:
		s.slow.Wiring, err = s.client.Wiring(ctx)
	case 1:
		s.slow.ThreadPool, err = s.client.ThreadPoolSize(ctx)
	default:
		if s.slow.Disks, err = s.client.Disks(ctx); errors.Is(err, nifi.ErrForbidden) {
			err = nil
		}
	}
	if err == nil {
		s.turn = (s.turn + 1) % 3
	}
	return err
}
