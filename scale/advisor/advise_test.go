package advisor_test

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/scale/advisor"
)

// In these tests one task finishes 10 FlowFiles a second.
func saturated(in float64) rates { return rates{in: in, out: 10, busy: 1} }

func keepingUp(in float64) rates { return rates{in: in, out: in, busy: in / 10} }

var defaults advisor.Options

func TestWhatGrowsTheCluster(t *testing.T) {
	for name, tt := range map[string]struct {
		from        int
		build       func(*script)
		rebalances  bool
		want        int
		reason      advisor.Reason
		at, balance string
	}{
		"inflow beyond capacity": {from: 3, want: 6, reason: advisor.ReasonSaturated, at: "work", build: func(s *script) {
			s.link("source", "work").set(saturated(12)).hold(100)
		}},
		"at most double": {from: 2, want: 4, reason: advisor.ReasonSaturated, build: func(s *script) {
			s.link("source", "work").set(saturated(100)).hold(100)
		}},
		"several tasks": {from: 3, want: 5, reason: advisor.ReasonSaturated, build: func(s *script) {
			s.link("source", "work").set(rates{in: 43, out: 40, busy: 4}).hold(500)
		}},
		"inflow hidden by back pressure": {from: 2, want: 4, reason: advisor.ReasonSaturated, build: func(s *script) {
			s.link("source", "work").set(saturated(10)).fill()
		}},
		"a full thread pool": {from: 2, want: 4, reason: advisor.ReasonSaturated, at: "a", build: func(s *script) {
			s.pool = 1
			s.link("source", "a").set(rates{in: 8, out: 5, busy: 0.5}).hold(100)
			s.link("a", "b").set(keepingUp(5))
		}},
		"busy, without a backlog": {from: 2, want: 2, reason: advisor.ReasonSteady, build: func(s *script) {
			s.link("source", "work").set(keepingUp(9)).hold(3)
		}},
		"a backlog that is going": {from: 2, want: 2, reason: advisor.ReasonCatchingUp, build: func(s *script) {
			s.link("source", "work").set(saturated(6)).hold(3000)
		}},
		"an old backlog": {from: 2, want: 2, reason: advisor.ReasonNeedsRebalance, build: func(s *script) {
			s.link("source", "work").set(saturated(0)).hold(50_000)
		}},
		"an old backlog beyond its limit": {from: 2, want: 2, reason: advisor.ReasonNeedsRebalance, build: func(s *script) {
			s.link("source", "work").set(saturated(0)).fill().hold(50_000)
		}},
		"an old backlog that will be dealt out": {from: 2, rebalances: true, want: 4, reason: advisor.ReasonSaturated, build: func(s *script) {
			s.link("source", "work").set(saturated(0)).hold(50_000)
		}},
		"an old backlog beside idle nodes": {from: 4, rebalances: true, want: 4, reason: advisor.ReasonNeedsRebalance, build: func(s *script) {
			s.link("source", "work").set(saturated(1), keepingUp(1)).hold(20_000, 0)
		}},
		"a funnel": {from: 2, want: 2, reason: advisor.ReasonParked, at: "funnel", build: func(s *script) {
			s.link("source", "funnel").set(rates{in: 100}).hold(1e6)
		}},
		"a stopped consumer": {from: 2, want: 2, reason: advisor.ReasonStopped, build: func(s *script) {
			s.stopped = "work"
			s.link("source", "work").set(rates{in: 100})
		}},
		"a consumer that yields": {from: 2, want: 2, reason: advisor.ReasonStalled, build: func(s *script) {
			s.link("source", "work").set(rates{in: 10, busy: 0.01})
		}},
		"a consumer that times out and rolls back": {from: 2, want: 2, reason: advisor.ReasonStalled, build: func(s *script) {
			s.link("source", "work").set(rates{in: 10, busy: 1})
		}},
		"a consumer that retries in a loop": {from: 2, want: 2, reason: advisor.ReasonStalled, build: func(s *script) {
			s.link("source", "work").set(rates{in: 10, out: 5, busy: 1})
			s.link("work", "work").set(rates{in: 10, out: 5})
		}},
		"a consumer on a schedule": {from: 2, want: 2, reason: advisor.ReasonThrottled, build: func(s *script) {
			s.link("source", "work").set(rates{in: 10, out: 1, busy: 0.1})
		}},
		"penalized FlowFiles": {from: 2, want: 2, reason: advisor.ReasonSteady, build: func(s *script) {
			s.link("source", "work").set(rates{in: 12, out: 8, busy: 0.8}).penalized = true
		}},
		"a busy processor held back by a stopped one": {from: 2, want: 2, reason: advisor.ReasonStopped, at: "last", build: func(s *script) {
			s.stopped = "last"
			s.link("source", "work").set(saturated(20))
			s.link("work", "funnel").fill()
			s.link("funnel", "last").fill()
		}},
		"an idle processor held back by a busy one": {from: 2, want: 4, reason: advisor.ReasonSaturated, at: "last", build: func(s *script) {
			s.link("source", "work").set(rates{in: 20, out: 10, busy: 0.1})
			s.link("work", "last").set(saturated(10)).fill()
		}},
		"full queues in a circle": {from: 2, want: 2, reason: advisor.ReasonStalled, at: "a", build: func(s *script) {
			s.link("a", "b").fill()
			s.link("b", "a").fill()
		}},
		"a primary-only source": {from: 2, want: 2, reason: advisor.ReasonPrimaryOnly, at: "work", balance: "list>fetch", build: func(s *script) {
			s.primaryOnly = "list"
			s.link("unused", "fetch")
			s.link("list", "fetch").set(rates{in: 50, out: 50, busy: 0.1}, rates{})
			s.link("fetch", "work").set(saturated(50), rates{})
		}},
		"a primary-only source on the only node": {from: 1, want: 1, reason: advisor.ReasonPrimaryOnly, balance: "list>work", build: func(s *script) {
			s.primaryOnly = "list"
			s.link("list", "work").set(saturated(50))
		}},
		"a primary-only source whose backlog was dealt out": {from: 2, rebalances: true, want: 2, reason: advisor.ReasonPrimaryOnly, build: func(s *script) {
			s.primaryOnly = "list"
			s.link("list", "work").set(saturated(50), saturated(0)).hold(50_000)
		}},
		"a balanced primary-only source on the only node": {from: 1, want: 2, reason: advisor.ReasonSaturated, build: func(s *script) {
			s.primaryOnly = "list"
			s.link("list", "work").set(saturated(50)).balanced = true
		}},
		"a balanced primary-only source, on a NiFi that does not say so": {from: 2, want: 4, reason: advisor.ReasonSaturated, build: func(s *script) {
			s.primaryOnly = "list"
			s.link("list", "work").set(rates{in: 30, moved: -15, out: 10, busy: 1}, rates{moved: 15, out: 10, busy: 1})
		}},
		"a single-node connection": {from: 2, want: 2, reason: advisor.ReasonUnbalanced, at: "work", balance: "source>first", build: func(s *script) {
			s.link("source", "first").set(rates{in: 20, moved: 20, out: 40, busy: 0.1}, rates{in: 20, moved: -20}).balanced = true
			s.link("first", "work").set(saturated(40), rates{})
		}},
		"senders who prefer one node": {from: 2, want: 2, reason: advisor.ReasonUnbalanced, balance: "source>work", build: func(s *script) {
			s.link("source", "work").set(saturated(12), keepingUp(6))
		}},
		"a busy processor beside more parked data": {from: 2, want: 4, reason: advisor.ReasonSaturated, at: "work", build: func(s *script) {
			s.link("source", "work").set(saturated(20))
			s.link("other", "funnel").hold(1e6)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			// A young flow's sums are a fraction of what they will be.
			for _, age := range []time.Duration{30 * time.Second, 6 * time.Minute} {
				s := newScript(tt.from)
				tt.build(s)
				s.pass(age)
				s.watch(time.Minute)
				opts := advisor.Options{Min: tt.from, Max: 8, Rebalances: func(advisor.Connection) bool { return tt.rebalances }}
				found := s.expect(t, opts, tt.want, tt.reason).Bottleneck
				if tt.at != "" && found.ID != tt.at {
					t.Errorf("the bottleneck is %+v, want %s", found, tt.at)
				}
				if tt.balance != "" && (found.Balance.ID != tt.balance || !strings.Contains(found.Message, tt.balance)) {
					t.Errorf("%s (%v), want it to name %s", found.Message, found.Balance, tt.balance)
				}
			}
		})
	}
}

func TestMeasuresAStepWithinAWindow(t *testing.T) {
	s := newScript(2)
	work := s.link("source", "work").set(keepingUp(4))
	s.pass(10 * time.Minute)
	work.set(saturated(14))
	s.pass(15 * time.Second)
	s.watch(time.Minute)
	found := s.expect(t, defaults, 4, advisor.ReasonSaturated).Bottleneck
	if math.Abs(found.Inflow-28) > 0.5 || math.Abs(found.NodeCapacity-10) > 0.5 {
		t.Errorf("measured %+v, want an inflow of 28 and a capacity of 10", found)
	}
}

func TestConsumerThatHangsIsNotBusyForFiveMoreMinutes(t *testing.T) {
	s := newScript(2)
	work := s.link("source", "work").set(keepingUp(9.5))
	s.watch(10 * time.Minute)
	work.set(rates{in: 9.5, hung: 1})
	for range 40 {
		s.watch(sampleEvery)
		if advice, _ := advisor.Advise(s.samples, advisor.Options{Min: 1, Max: 8}); advice.Nodes != 2 {
			t.Fatalf("after %d s: %v", s.seconds, advice)
		}
	}
	s.watch(time.Hour) // nor does it shrink, as the load is not known
	s.expect(t, defaults, 2, advisor.ReasonStalled)
}

func TestOneBatchIsNotARate(t *testing.T) {
	s := newScript(2)
	work := s.link("source", "work").set(saturated(0)).hold(4500)
	s.pass(5 * time.Minute)
	s.watch(30 * time.Second)
	work.set(saturated(1500))
	s.pass(time.Second)
	work.set(saturated(0))
	s.watch(30 * time.Second)
	s.expect(t, defaults, 2, advisor.ReasonCatchingUp)
}

func TestStopsGrowingWithoutGain(t *testing.T) {
	for name, tt := range map[string]struct {
		after  rates
		nodes  int
		reason advisor.Reason
	}{
		"a shared database":  {rates{in: 25, out: 5.2, busy: 1}, 4, advisor.ReasonNoGain},
		"nodes that do help": {saturated(25), 8, advisor.ReasonSaturated},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScript(2)
			work := s.link("source", "work").set(saturated(50))
			s.watch(6 * time.Minute)
			s.expect(t, defaults, 4, advisor.ReasonSaturated)
			s.nodes = 4
			work.set(tt.after)
			s.watch(6 * time.Minute)
			s.expect(t, defaults, tt.nodes, tt.reason)
			s.watch(time.Hour)
			s.expect(t, defaults, tt.nodes, tt.reason)

			work.set(keepingUp(9)).hold(0)
			s.watch(20 * time.Minute)
			work.set(saturated(25))
			s.watch(2 * time.Minute)
			s.expect(t, defaults, 8, advisor.ReasonSaturated)
		})
	}
}

func TestSaysNothingNewAroundAChange(t *testing.T) {
	s := newScript(2)
	work := s.link("source", "work").set(saturated(20)).hold(100)
	s.watch(45 * time.Second)
	s.expect(t, defaults, 2, advisor.ReasonMeasuring)
	s.watch(15 * time.Second)
	s.expect(t, defaults, 4, advisor.ReasonSaturated)

	work.set(keepingUp(8)).hold(0)
	s.watch(2 * time.Minute)
	s.expect(t, defaults, 4, advisor.ReasonAwaitingNodes)

	s.nodes = 3
	s.watch(sampleEvery)
	s.samples[len(s.samples)-1].Members[2].State = nifi.Connecting
	s.expect(t, defaults, 4, advisor.ReasonChanging)
	s.watch(4 * time.Minute)
	s.expect(t, defaults, 4, advisor.ReasonSettling)

	// The fourth node never comes.
	s.watch(10 * time.Minute)
	s.expect(t, defaults, 3, advisor.ReasonSteady)

	s.nodes = 6
	s.watch(sampleEvery)
	s.expect(t, defaults, 6, advisor.ReasonSettling)
}

func TestDistrustsANodeThatJustStarted(t *testing.T) {
	s := newScript(2)
	s.link("source", "work").set(saturated(20)).hold(100)
	s.watch(time.Minute)
	member := &s.samples[len(s.samples)-1].Members[1]
	member.Started, member.Heartbeat = time.Unix(5000, 0), time.Unix(5100, 0)
	s.expect(t, defaults, 2, advisor.ReasonSettling)
	s.expect(t, advisor.Options{Settle: time.Minute}, 4, advisor.ReasonSaturated)
}

func TestShrinksLateAndOneNodeAtATime(t *testing.T) {
	s := newScript(4)
	work := s.link("source", "work").set(keepingUp(1))
	s.watch(14 * time.Minute)
	s.expect(t, defaults, 4, advisor.ReasonShrinkPending)

	work.set(keepingUp(9))
	s.watch(2 * time.Minute)
	work.set(keepingUp(1))
	s.watch(14 * time.Minute)
	s.expect(t, defaults, 4, advisor.ReasonShrinkPending)
	s.watch(time.Hour)
	s.expect(t, defaults, 3, advisor.ReasonUnderused)

	s.nodes = 3
	s.watch(19 * time.Minute)
	s.expect(t, defaults, 3, advisor.ReasonShrinkPending)
	s.watch(2 * time.Minute)
	s.expect(t, defaults, 2, advisor.ReasonUnderused)
	s.expect(t, advisor.Options{Min: 3, Max: 8}, 3, advisor.ReasonSteady)

	s.pass(time.Hour) // in which anything may have happened
	s.watch(2 * time.Minute)
	s.expect(t, defaults, 3, advisor.ReasonShrinkPending)
}

func TestWhatShrinksTheCluster(t *testing.T) {
	for name, tt := range map[string]struct {
		build  func(*script)
		want   int
		reason advisor.Reason
	}{
		"no flow": {func(*script) {}, 2, advisor.ReasonUnderused},
		"survivors under the target": {func(s *script) {
			s.link("source", "work").set(keepingUp(4.5))
		}, 2, advisor.ReasonUnderused},
		"survivors over the target": {func(s *script) {
			s.link("source", "work").set(keepingUp(4.8))
		}, 3, advisor.ReasonSteady},
		"tasks that were seen to be spare": {func(s *script) {
			work := s.link("source", "work").set(keepingUp(80))
			s.watch(2 * time.Minute)
			work.set(keepingUp(20))
		}, 2, advisor.ReasonUnderused},
		"too few threads": {func(s *script) {
			s.pool = 1
			s.link("source", "a").set(keepingUp(3))
			s.link("a", "b").set(keepingUp(3))
		}, 3, advisor.ReasonSteady},
		"parked data that fits": {func(s *script) {
			s.freeDisk = 700_000
			s.link("source", "funnel").hold(1000, 0)
		}, 2, advisor.ReasonUnderused},
		"parked data that does not fit": {func(s *script) {
			s.freeDisk = 600_000
			s.link("source", "funnel").hold(1000, 0)
		}, 3, advisor.ReasonNoSpace},
		"disks that cannot be read": {func(s *script) {
			s.freeDisk = -1
			s.link("source", "funnel").hold(1)
		}, 3, advisor.ReasonNoSpace},
		"a throttled consumer that falls behind": {func(s *script) {
			s.link("source", "work").set(rates{in: 2, out: 1, busy: 0.1})
		}, 3, advisor.ReasonThrottled},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScript(3)
			tt.build(s)
			s.watch(30 * time.Minute)
			s.expect(t, defaults, tt.want, tt.reason)
		})
	}
}

func TestBounds(t *testing.T) {
	s := newScript(3)
	s.link("source", "work").set(saturated(20)).hold(100)
	s.watch(0)
	s.expect(t, advisor.Options{Min: 4, Max: 5}, 4, advisor.ReasonBelowMin)
	s.watch(time.Minute)
	s.expect(t, advisor.Options{Min: 4, Max: 5}, 5, advisor.ReasonSaturated)
	s.expect(t, advisor.Options{Min: 1, Max: 3}, 3, advisor.ReasonAtMax)
	s.expect(t, advisor.Options{Min: 1, Max: 2}, 2, advisor.ReasonAboveMax)
}

func TestRefusesNonsense(t *testing.T) {
	s := newScript(2)
	s.watch(time.Minute)
	fine := advisor.Options{Min: 1, Max: 2}
	for want, tt := range map[string]struct {
		opts    advisor.Options
		samples []advisor.Sample
	}{
		"minimum is 0":             {advisor.Options{Max: 2}, s.samples},
		"minimum is -1":            {advisor.Options{Min: -1, Max: 2}, s.samples},
		"2 nodes is below":         {advisor.Options{Min: 3, Max: 2}, s.samples},
		"target use is 70":         {advisor.Options{Min: 1, Max: 2, TargetUse: 70}, s.samples},
		"target use is NaN":        {advisor.Options{Min: 1, Max: 2, TargetUse: math.NaN()}, s.samples},
		"window is 1ms":            {advisor.Options{Min: 1, Max: 2, Window: time.Millisecond}, s.samples},
		"settle is negative":       {advisor.Options{Min: 1, Max: 2, Settle: -1}, s.samples},
		"catch up is negative":     {advisor.Options{Min: 1, Max: 2, CatchUp: -1}, s.samples},
		"shrinking is negative":    {advisor.Options{Min: 1, Max: 2, ShrinkAfter: -1}, s.samples},
		"no samples":               {fine, nil},
		"sample 0 lists no member": {fine, []advisor.Sample{{}}},
		"sample 1 is not later":    {fine, []advisor.Sample{s.samples[1], s.samples[0]}},
	} {
		if _, err := advisor.Advise(tt.samples, tt.opts); !errors.Is(err, nifi.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want ErrInvalid with %q", err, want)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	s := newScript(2)
	s.link("source", "100%d\x1b[2J\nwork").set(rates{in: 1}).hold(10)
	s.watch(time.Minute)
	advice := s.expect(t, defaults, 2, advisor.ReasonStalled)
	if want := `"100%d\x1b[2J\nwork"`; !strings.Contains(advice.String(), want) {
		t.Errorf("got %q, want it to hold %s", advice, want)
	}
}
