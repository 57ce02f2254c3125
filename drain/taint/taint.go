// Package taint provides the taints of Kubernetes machines to package [notice].
// It imports nothing from Kubernetes: the caller lists the machines. Notices name
// their machine as that list does.
//
// It suits pods whose data does not follow them, as on a local volume. A pod whose
// volume follows it restarts with its queues, and needs no drain.
//
// No taint carries a deadline. A removed taint withdraws its notice, and a tainted
// machine that is no longer listed is gone. Evictions follow some taints within
// seconds, so something must hold those back until the node is empty, as the webhook
// of examples/operator does.
package taint

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/nifikit/nifikit/drain/internal/shown"
	"github.com/nifikit/nifikit/drain/notice"
)

// deletedFor is how long a deleted machine is remembered. A handler forgets it sooner.
const deletedFor = 24 * time.Hour

// DefaultKinds returns what the well-known taints mean, in a new map. A cordon,
// node.kubernetes.io/unschedulable, is only an advisory, since it may last for days.
func DefaultKinds() map[string]notice.Kind {
	return map[string]notice.Kind{
		"ToBeDeletedByClusterAutoscaler":                         notice.KindTermination,
		"karpenter.sh/disrupted":                                 notice.KindTermination,
		"karpenter.sh/disruption":                                notice.KindTermination,
		"cloud.google.com/impending-node-termination":            notice.KindTermination,
		"remediator.kubernetes.azure.com/unschedulable":          notice.KindTermination,
		"aws-node-termination-handler/spot-itn":                  notice.KindTermination,
		"aws-node-termination-handler/asg-lifecycle-termination": notice.KindTermination,
		"aws-node-termination-handler/scheduled-maintenance":     notice.KindTermination,
		"aws-node-termination-handler/rebalance-recommendation":  notice.KindAdvisory,
		"node.kubernetes.io/unschedulable":                       notice.KindAdvisory,
	}
}

// NewSource returns a source named "taints", which calls list on each poll for the
// keys of each machine's taints, by the machine's name. kinds says what each key
// means, and other taints are ignored. Nil means [DefaultKinds].
func NewSource(list func(context.Context) (map[string][]string, error), kinds map[string]notice.Kind) notice.Source {
	if kinds == nil {
		kinds = DefaultKinds()
	}
	return &source{list: list, kinds: maps.Clone(kinds)}
}

type source struct {
	list  func(context.Context) (map[string][]string, error)
	kinds map[string]notice.Kind
	shown shown.Notices
	// heldBack are the withdrawals for the taints of deleted machines.
	heldBack []notice.Notice
}

func (*source) Name() string { return "taints" }

func (s *source) Poll(ctx context.Context) ([]notice.Message, error) {
	machines, err := s.list(ctx)
	if err != nil {
		return nil, err
	}
	var notices []notice.Notice
	for _, machine := range slices.Sorted(maps.Keys(machines)) {
		for _, key := range machines[machine] {
			if kind, known := s.kinds[key]; known {
				notices = append(notices, notice.Notice{Kind: kind, Machine: machine, ID: key, Cause: "taint " + key})
			}
		}
	}
	messages, now := s.shown.Update(notices, nil), time.Now()
	for _, message := range messages {
		for i, n := range message.Notices {
			if _, listed := machines[n.Machine]; !listed {
				n.Time = now
				s.heldBack = append(s.heldBack, n)
				message.Notices[i] = notice.Notice{Kind: notice.KindGone, Machine: n.Machine, ID: "deleted", Cause: "the machine was deleted", Time: now}
			}
		}
	}
	return append(s.withdrawFromReusedNames(machines, now), messages...), nil
}

// withdrawFromReusedNames ends the taints of a deleted machine once its name is listed
// again. A handler would otherwise take the new machine's for repeats, and ignore them.
func (s *source) withdrawFromReusedNames(machines map[string][]string, now time.Time) (messages []notice.Message) {
	s.heldBack = slices.DeleteFunc(s.heldBack, func(withdrawal notice.Notice) bool {
		_, listed := machines[withdrawal.Machine]
		if listed {
			messages = append(messages, notice.Message{Notices: []notice.Notice{withdrawal}})
		}
		return listed || now.Sub(withdrawal.Time) > deletedFor
	})
	return messages
}
