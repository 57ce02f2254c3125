package advisor_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/scale/advisor"
)

const sampleEvery = 15 * time.Second

// A script makes the samples of a flow whose rates a test dictates. It can show
// what package nifitest does not simulate, such as a consumer that hangs.
type script struct {
	nodes       int
	pool        int
	freeDisk    int64
	links       []*link
	primaryOnly string
	stopped     string

	seconds int
	samples []advisor.Sample
}

// A link is a connection, named "FROM>TO". The name "funnel" has no status.
type link struct {
	from, to  string
	balanced  bool
	penalized bool
	limit     float64
	parts     [8]part
}

// rates are per second, on one node. They hold until the test changes them.
type rates struct {
	in, out float64
	// moved is what load balancing adds to the node's part, or takes from it.
	moved float64
	// busy is how many threads of the destination finish tasks, and hung how many never do.
	busy float64
	hung int
}

type part struct {
	rates
	queued float64
	past   []rates
}

func newScript(nodes int) *script { return &script{nodes: nodes, pool: 10, freeDisk: 1 << 40} }

func (s *script) link(from, to string) *link {
	l := &link{from: from, to: to, limit: 1e9}
	s.links = append(s.links, l)
	return l
}

func (l *link) id() string { return l.from + ">" + l.to }

// set gives the nodes their rates in order, and the last to all the rest.
func (l *link) set(each ...rates) *link {
	for i := range l.parts {
		l.parts[i].rates = each[min(i, len(each)-1)]
	}
	return l
}

// hold is set for what is queued.
func (l *link) hold(each ...float64) *link {
	for i := range l.parts {
		l.parts[i].queued = each[min(i, len(each)-1)]
	}
	return l
}

// fill makes the link full on every node.
func (l *link) fill() *link {
	l.limit = 10_000
	return l.hold(l.limit)
}

// pass lets time pass without a sample.
func (s *script) pass(d time.Duration) {
	for range int(d.Seconds()) {
		s.seconds++
		for _, l := range s.links {
			for i := range s.nodes {
				p := &l.parts[i]
				p.queued = max(p.queued+p.in+p.moved-p.out, 0)
				p.past = append(p.past[max(len(p.past)-299, 0):], p.rates)
			}
		}
	}
}

// watch lets time pass, and takes samples.
func (s *script) watch(d time.Duration) {
	if len(s.samples) == 0 {
		s.sample()
	}
	for range d / sampleEvery {
		s.pass(sampleEvery)
		s.sample()
	}
}

func (s *script) sample() {
	sample := advisor.Sample{
		Time: time.Unix(1e9+int64(s.seconds), 0), ThreadPool: s.pool,
		Wiring: map[string]nifi.ConnectionEnds{}, Disks: map[string]*nifi.Disk{},
	}
	for i := range s.nodes {
		id := fmt.Sprint("node", i)
		sample.Members = append(sample.Members, nifi.Node{ID: id, Address: id + ":8443", State: nifi.Connected})
		sample.Activity = append(sample.Activity, s.activity(i, id))
		if s.freeDisk >= 0 {
			sample.Disks[id] = &nifi.Disk{FreeBytes: s.freeDisk}
		}
	}
	for _, l := range s.links {
		sample.Wiring[l.id()] = nifi.ConnectionEnds{Source: l.from, Destination: l.to}
	}
	s.samples = append(s.samples, sample)
}

func (s *script) activity(i int, id string) nifi.NodeActivity {
	node := nifi.NodeActivity{
		NodeID: id, Address: id + ":8443",
		Components: map[string]nifi.ComponentActivity{}, Connections: map[string]nifi.ConnectionActivity{},
	}
	for _, l := range s.links {
		p := l.parts[i]
		var total rates
		for _, second := range p.past {
			total.in, total.out, total.busy = total.in+second.in, total.out+second.out, total.busy+second.busy
		}
		queue := nifi.Queue{FlowFiles: int64(p.queued), Bytes: 1000 * int64(p.queued)}
		node.FlowFiles, node.Bytes = node.FlowFiles+queue.FlowFiles, node.Bytes+queue.Bytes
		node.Connections[l.id()] = nifi.ConnectionActivity{
			Source: l.from, Destination: l.to, Queue: queue, In: int64(total.in), Out: int64(total.out),
			BackPressure: int(min(100, 100*p.queued/l.limit)), Available: p.queued >= 1 && !l.penalized, Balanced: l.balanced,
		}
		for _, name := range []string{l.from, l.to} {
			c := node.Components[name]
			c.Name, c.Running, c.PrimaryOnly = name, name != s.stopped, name == s.primaryOnly
			if name == l.to {
				c.Busy += time.Duration(total.busy * float64(time.Second))
				c.ActiveThreads += int(p.busy) + p.hung
			}
			node.Components[name] = c
		}
	}
	delete(node.Components, "funnel")
	return node
}

// expect checks the advice after all samples so far. The bounds are 1 and 8 unless opts has any.
func (s *script) expect(t *testing.T, opts advisor.Options, nodes int, reason advisor.Reason) advisor.Advice {
	t.Helper()
	if opts.Max == 0 {
		opts.Min, opts.Max = 1, 8
	}
	advice, err := advisor.Advise(s.samples, opts)
	if err != nil {
		t.Fatal(err)
	}
	if advice.Nodes != nodes || advice.Reason != reason {
		t.Fatalf("after %d s: %v\nwant %d nodes and %s", s.seconds, advice, nodes, reason)
	}
	return advice
}
