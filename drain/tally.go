package drain

import (
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

// Moved is how much a node has handed over. NiFi counts no such thing, so it is
// the most that the node was seen to hold during its offload, less what it holds
// now. That leaves out what arrived or left between two looks.
type Moved struct {
	Target Target `json:"target"`
	nifi.Queue
}

// A Tally works out from statuses how much each node has handed over. Its zero
// value is ready. It is not safe for concurrent use.
type Tally struct{ nodes []tallied }

type tallied struct {
	target     Target
	most, last nifi.Queue
}

// Observe takes in the statuses of one step, as [Options.OnProgress] gets them.
func (t *Tally) Observe(statuses []Status) {
	for _, s := range statuses {
		left := s.Progress.Left
		if left == nil {
			continue
		}
		i := slices.IndexFunc(t.nodes, func(n tallied) bool { return n.target == s.Target })
		// Until the offload, a node's own processors empty its queues.
		if i < 0 && s.Member != nifi.Offloading {
			continue
		}
		if i < 0 {
			i, t.nodes = len(t.nodes), append(t.nodes, tallied{target: s.Target})
		}
		node := &t.nodes[i]
		node.last = *left
		if left.FlowFiles > node.most.FlowFiles {
			node.most = *left
		}
	}
}

// Moved lists the nodes whose offload was seen, in the order in which they began.
func (t *Tally) Moved() []Moved {
	var moved []Moved
	for _, n := range t.nodes {
		moved = append(moved, Moved{n.target, nifi.Queue{FlowFiles: n.most.FlowFiles - n.last.FlowFiles, Bytes: max(n.most.Bytes-n.last.Bytes, 0)}})
	}
	return moved
}
