//go:debug randseednop=0

package scale_test

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	globalrand "math/rand"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
	"github.com/nifikit/nifikit/scale"
)

const (
	machines = 5
	// settleTimeout covers the slowest recovery: a drain whose owner crashed.
	settleTimeout = time.Hour
)

var firstSeed = flag.Uint64("seed", 0, "the first seed of TestSimulation")

// A simulation is one run in which two callers scale a cluster while things go
// wrong. The seed fixes the faults, and the timing of every call.
type simulation struct {
	*world
	seed uint64
	flow string // the id of the root group at the start
	// falsify makes each node's own answers read as empty and offloaded.
	falsify bool

	mu         sync.Mutex
	wanted     []scale.Instance
	calm       bool
	tally      map[string]int
	violations []string
}

func TestSimulation(t *testing.T) {
	runs := uint64(1000)
	if testing.Short() || raceDetector {
		runs = 100
	}
	defer debug.SetGCPercent(debug.SetGCPercent(800)) // the heap is tiny, and the garbage is not
	tally := make(map[string]int)
	for i := range runs {
		s := simulate(t, *firstSeed+i, false)
		if len(s.violations) > 0 {
			t.Errorf("seed %d: %s\nprovider calls: %s", s.seed, strings.Join(s.violations, "\n"), strings.Join(s.Calls(), ", "))
		}
		for kind, count := range s.tally {
			tally[kind] += count
		}
	}
	t.Logf("%d runs: %v", runs, tally)
	for _, kind := range []string{
		"crash before", "crash after", "lost reply", "delay", "death", "election", "new list", "outdated",
		"stop empty", "stop with data", string(scale.PhaseReaped), "reconnect", "rescue",
	} {
		if tally[kind] == 0 {
			t.Errorf("%q never happened, so the runs show nothing about it", kind)
		}
	}
}

// The simulation proves something only if it can fail. Here the evidence that a
// node is empty is made worthless, which must show as lost data.
func TestSimulationNoticesFalseEvidence(t *testing.T) {
	for seed := range uint64(100) {
		for _, violation := range simulate(t, seed, true).violations {
			if strings.Contains(violation, "FlowFiles were lost") {
				t.Logf("seed %d: %s", seed, violation)
				return
			}
		}
	}
	t.Error("no run lost a FlowFile, although every node was made to look empty")
}

func simulate(t *testing.T, seed uint64, falsify bool) (s *simulation) {
	// The client's pauses between retries come from the global source, and one
	// thread runs the goroutines that a step starts together in a fixed order.
	globalrand.Seed(int64(seed)) //nolint:staticcheck // nothing else reaches that source
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	synctest.Test(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(seed, 0))
		size := 1 + rng.IntN(machines-1)
		version := []string{"1.28.1", "2.6.0", "2.11.0"}[rng.IntN(3)]
		s = &simulation{
			world: newWorld(t, nifitest.Config{Version: version, Nodes: nifitest.Names(size)}),
			seed:  seed, falsify: falsify, tally: make(map[string]int),
		}
		s.flow = s.cluster.RootGroupID()
		s.prepare(rng, size)
		s.run(rng)
	})
	return s
}

func (s *simulation) prepare(rng *rand.Rand, size int) {
	for i, name := range nifitest.Names(machines) {
		s.configure(name, func(c *nifitest.NodeConfig) {
			c.JoinDelay = time.Duration(1+rng.IntN(8)) * time.Second
			c.IngestRate = float64(rng.IntN(3) * 20)
			c.OffloadRate = float64(500 + rng.IntN(2000))
			c.LostReports = rng.IntN(5) / 4
		})
		if i < size {
			s.cluster.Node(name).Enqueue(rng.Int64N(5000))
		}
	}
	s.wantAnother(rng)
}

func (s *simulation) run(rng *rand.Rand) {
	ctx, cancel := context.WithCancel(s.Context())
	var callers sync.WaitGroup
	for caller := range uint64(2) {
		callers.Go(func() { s.keepCalling(ctx, rand.New(rand.NewPCG(s.seed, 1+caller))) })
	}
	for range 2 + rng.IntN(5) {
		time.Sleep(upTo(rng, 8*time.Second))
		s.disturb(ctx, rng, &callers)
	}
	s.locked(func() { s.calm = true })
	s.settle()
	cancel()
	callers.Wait()
	if lost := s.cluster.Ledger().Lost; lost > 0 {
		s.violate("%d FlowFiles were lost on nodes that were reported empty", lost)
	}
	// Nothing can help a new node that is about to join when all the others die.
	if s.cluster.RootGroupID() != s.flow {
		s.count("flow erased")
		if s.tally["death"] == 0 {
			s.violate("the flow was erased, although no node died")
		}
	}
}

// rescues reports whether this run must also leave no data on a stopped machine.
func (s *simulation) rescues() bool { return s.seed%2 == 1 }

// strandedData says where a run with rescue has left FlowFiles behind, if it has.
func (s *simulation) strandedData() string {
	listed, _ := s.List(context.Background()) // only the context can fail it
	for _, instance := range listed {
		if node := s.cluster.Node(instance.Name).Status(); s.rescues() && instance.MayHoldData && !node.Running && node.FlowFiles > 0 {
			return fmt.Sprintf("%s is stopped with %d FlowFiles", node.Name, node.FlowFiles)
		}
	}
	return ""
}

func (s *simulation) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

func (s *simulation) count(kind string) { s.locked(func() { s.tally[kind]++ }) }

func (s *simulation) violate(format string, args ...any) {
	s.locked(func() { s.violations = append(s.violations, fmt.Sprintf(format, args...)) })
}

func (s *simulation) wantAnother(rng *rand.Rand) {
	s.locked(func() { s.wanted = instances(rng.Perm(machines)[:1+rng.IntN(machines)]...) })
}

func (s *simulation) disturb(ctx context.Context, rng *rand.Rand, background *sync.WaitGroup) {
	running := slices.DeleteFunc(s.cluster.Nodes(), func(n nifitest.NodeStatus) bool { return !n.Running })
	kind := []string{"new list", "new list", "new list", "death", "death", "election", "outdated"}[rng.IntN(7)]
	if len(running) == 0 {
		kind = "new list"
	}
	s.count(kind)
	if kind == "new list" {
		s.wantAnother(rng)
		return
	}
	victim := running[rng.IntN(len(running))].Name
	switch kind {
	case "election":
		_ = s.cluster.Node(victim).Elect() // refused unless it is connected
	case "outdated":
		s.editIfRunning(victim, func(i *scale.Instance) { i.Outdated = true })
	default:
		state := []scale.State{scale.Running, scale.Failed, scale.Stopped}[rng.IntN(3)]
		s.editIfRunning(victim, func(i *scale.Instance) {
			s.cluster.Node(victim).Kill()
			i.State = state
		})
		pause := upTo(rng, 20*time.Second)
		background.Go(func() {
			sleep(ctx, pause)
			s.editIfRunning(victim, s.relaunch)
		})
	}
}

func (s *simulation) editIfRunning(name string, change func(*scale.Instance)) {
	s.Edit(name, func(listed *scale.Instance) {
		if listed.State == scale.Running {
			change(listed)
		}
	})
}

// relaunch is the platform restarting a process that has ended.
func (s *simulation) relaunch(i *scale.Instance) {
	if node := s.cluster.Node(i.Name); !node.Status().Running {
		i.State, i.Since = scale.Running, time.Now()
		if err := node.Start(); err != nil {
			s.violate("relaunch %s: %v", i.Name, err)
		}
	}
}

// settle waits until the members equal the wanted list, and stay so.
func (s *simulation) settle() {
	problem, steady := "", 0
	for end := time.Now().Add(settleTimeout); time.Now().Before(end); time.Sleep(5 * time.Second) {
		if problem = cmp.Or(unsettled(s.cluster, s.wanted), s.strandedData()); problem != "" {
			steady = 0
			s.reviveDeadCluster()
			s.restoreErasedUsers()
		} else if steady++; steady == 2 {
			return
		}
	}
	s.violate("wanted %v, but %s: %+v", names(s.wanted), problem, s.cluster.Nodes())
}

// restoreErasedUsers is left to a person. A death that costs the cluster its flow
// costs it the nodes' rights too, and then NiFi turns every caller away.
func (s *simulation) restoreErasedUsers() {
	if s.cluster.RootGroupID() == s.flow {
		return
	}
	for i := range machines {
		s.cluster.Grant(instance(i).Identity, nifi.ResourceProxy, nifi.Write)
	}
}

// reviveDeadCluster is left to a person too. When deaths have taken
// every connected node and none of them is wanted, only a node that the scaler
// was told not to run can bring the flow back.
func (s *simulation) reviveDeadCluster() {
	nodes := s.cluster.Nodes()
	if slices.ContainsFunc(nodes, func(n nifitest.NodeStatus) bool { return n.Running && inCluster(n) }) {
		return
	}
	all, _ := s.List(context.Background()) // only the context can fail it
	var dead []scale.Instance
	for _, listed := range all {
		switch name := listed.Name; {
		case listed.State == scale.Running && time.Since(listed.Since) < time.Minute:
			return // it may yet form a cluster
		case !listed.HasFlow || s.cluster.Node(name).Status().Running:
		case slices.Contains(names(s.wanted), name):
			return // the scaler's job
		default:
			dead = append(dead, listed)
		}
	}
	if len(dead) > 0 {
		s.count("revived by hand")
		s.Edit(dead[0].Name, s.relaunch)
	}
}

func inCluster(n nifitest.NodeStatus) bool {
	return n.State.InCluster()
}

// upTo is exact to the nanosecond, because goroutines that wake at the same
// instant run in a random order.
func upTo(rng *rand.Rand, limit time.Duration) time.Duration {
	return time.Duration(rng.Int64N(int64(limit)))
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
