package drain

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

const leaver = "nifi-2"

// withWork gives the leaving node nothing but 1,000 FlowFiles in a flow that would
// never run dry by itself, and that works them off in 20 s once its source stops.
func withWork(t *testing.T, workOff time.Duration, test func(w *world, queue *nifitest.Queue)) {
	t.Helper()
	simulate(t, nifitest.Config{}, func(w *world) {
		queue, err := w.AddQueue("work", nifitest.QueueConfig{Inflow: 150, ConsumerRate: 50})
		w.must(err)
		w.Node(leaver).Enqueue(-1000)
		queue.Enqueue(w.Node(leaver), 1000)
		w.restartCaller(Options{WorkOff: workOff})
		test(w, queue)
	})
}

// offloadedAt reports what the leaving node holds, and the time, when it is ordered to offload.
func (w *world) offloadedAt() (held *int64, after *time.Duration) {
	began := time.Now()
	held, after = new(int64(-1)), new(time.Duration)
	w.Intercept(func(r nifitest.Request) nifitest.Fault {
		if strings.Contains(r.Body, string(nifi.Offloading)) && *held < 0 {
			*held, *after = w.Node(leaver).Status().FlowFiles, time.Since(began)
		}
		return nifitest.Fault{}
	})
	return held, after
}

// wantClusterUnchanged checks that the source runs on every connected node.
func (w *world) wantClusterUnchanged(queue *nifitest.Queue) {
	w.Helper()
	before := queue.Status().In
	time.Sleep(time.Second)
	if taken := queue.Status().In - before; taken != 150 {
		w.Errorf("the cluster took in %d FlowFiles in a second, want 150", taken)
	}
}

func (w *world) stepUntilPhase(phase Phase) {
	w.Helper()
	for ctx := w.within(time.Minute); ; {
		status, err := w.Step(ctx, w.target(leaver))
		if w.must(err); status.Phase == phase {
			return
		}
		time.Sleep(status.RetryAfter)
	}
}

func TestWorkOffLeavesNothingToOffload(t *testing.T) {
	withWork(t, 5*time.Minute, func(w *world, queue *nifitest.Queue) {
		held, after := w.offloadedAt()
		w.drain(leaver)
		if *held != 0 || *after > 30*time.Second {
			t.Errorf("offloaded %d FlowFiles after %s, want none, and no wait for the time to pass", *held, *after)
		}
		w.wantEvents("disconnecting disconnect", "workingOff stopSources", "offloading offload", "drained delete")
		w.wantClusterUnchanged(queue)
	})
}

func TestWorkOffEnds(t *testing.T) {
	for name, tt := range map[string]struct {
		workOff, deadline time.Duration
		forgets           bool
		want              time.Duration
	}{
		"in time":                      {workOff: time.Minute, deadline: time.Hour, want: time.Minute},
		"halfway to the deadline":      {workOff: time.Hour, deadline: 2 * time.Minute, want: time.Minute},
		"past the deadline":            {workOff: time.Hour, deadline: -time.Second},
		"although the caller forgets":  {workOff: time.Minute, deadline: time.Hour, forgets: true, want: time.Minute},
		"halfway, and it also forgets": {workOff: time.Hour, deadline: 2 * time.Minute, forgets: true, want: time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			withWork(t, tt.workOff, func(w *world, _ *nifitest.Queue) {
				w.Node(leaver).Enqueue(500) // which nothing consumes
				_, after := w.offloadedAt()
				request, ctx := Request{Target: w.target(leaver), Deadline: time.Now().Add(tt.deadline)}, w.within(10*time.Minute)
				for status := (Status{}); !status.Done(); time.Sleep(max(status.RetryAfter, time.Second)) {
					if tt.forgets {
						w.restartCaller(Options{WorkOff: tt.workOff})
					}
					statuses, err := w.StepAll(ctx, request)
					w.must(err)
					status = statuses[0]
				}
				w.wantGone(leaver)
				if *after < tt.want || *after > tt.want+8*time.Second {
					t.Errorf("offloaded after %s, want about %s", *after, tt.want)
				}
			})
		})
	}
}

func TestWorkOffAfterALongHold(t *testing.T) {
	withWork(t, time.Minute, func(w *world, _ *nifitest.Queue) {
		w.run(Request{Target: w.target(leaver), Hold: true}, time.Minute, "held")
		time.Sleep(time.Hour / 2)
		held, _ := w.offloadedAt()
		if w.drain(leaver); *held != 0 {
			t.Errorf("offloaded %d FlowFiles, want the time to count from the stop of the sources", *held)
		}
	})
}

func TestCancelRestartsTheSources(t *testing.T) {
	withWork(t, time.Hour, func(w *world, queue *nifitest.Queue) {
		w.stepUntilPhase(PhaseWorkingOff)
		for status := (Status{}); status.Phase != PhaseCanceled; time.Sleep(time.Second) {
			var err error
			status, err = w.Cancel(w.within(time.Minute), w.target(leaver))
			w.must(err)
		}
		before := queue.Status().Held[leaver]
		time.Sleep(5 * time.Second)
		if held := queue.Status().Held[leaver]; held != before {
			t.Errorf("the node went from %d to %d FlowFiles, want its source to keep up with its consumer", before, held)
		}
		held, _ := w.offloadedAt()
		if w.drain(leaver); *held != 0 {
			t.Errorf("a second drain offloaded %d FlowFiles, want it to stop the sources again", *held)
		}
	})
}

// TestWorkOffNeverStopsTheClustersSources has the node rejoin before each request in turn.
func TestWorkOffNeverStopsTheClustersSources(t *testing.T) {
	for point, rejoined := 1, true; rejoined; point++ {
		withWork(t, time.Hour, func(w *world, queue *nifitest.Queue) {
			w.run(Request{Target: w.target(leaver), Hold: true}, time.Minute, "held")
			other, err := w.Client()
			w.must(err)
			seen := 0
			rejoined = false
			w.Intercept(func(r nifitest.Request) nifitest.Fault {
				if r.Node == leaver {
					seen++
				}
				if seen != point || rejoined {
					return nifitest.Fault{}
				}
				rejoined = true
				return nifitest.Fault{Do: func() {
					_, err := other.ConnectNode(w.Context(), w.target(leaver).ID)
					w.must(err)
					time.Sleep(2 * time.Second)
				}}
			})
			_, err = w.Step(w.Context(), w.target(leaver))
			w.must(err)
			rejoined, seen = rejoined && seen >= point, point+1
			w.wantClusterUnchanged(queue)
		})
	}
}

func TestWorkOffGoesOnWithoutTheRightToStopSources(t *testing.T) {
	withWork(t, time.Minute, func(w *world, _ *nifitest.Queue) {
		w.answer(http.StatusForbidden, "", func(r nifitest.Request) bool { return strings.HasSuffix(r.Path, "/run-status") })
		status := w.run(Request{Target: w.target(leaver)}, time.Hour, "drained delete")
		if !strings.Contains(status.Warning, `source "work source" goes on taking data in`) || w.count("/run-status") != 1 {
			t.Errorf("warning %q after %d orders, want the source named after one", status.Warning, w.count("/run-status"))
		}
		w.wantGone(leaver)
	})
}

func TestPlanStopsNoSource(t *testing.T) {
	withWork(t, time.Minute, func(w *world, _ *nifitest.Queue) {
		w.run(Request{Target: w.target(leaver), Hold: true}, time.Minute, "held")
		statuses, err := w.Plan(w.Context(), Request{Target: w.target(leaver)})
		if w.must(err); statuses[0].summary() != "workingOff stopSources" || w.count("/run-status") > 0 {
			t.Errorf("Plan() = %+v after %d orders", statuses, w.count("/run-status"))
		}
	})
}

func TestWorkOffInAFlowThatOutlastsEachStep(t *testing.T) {
	for sources, wantWarning := range map[int]bool{50: false, 300: true} {
		withWork(t, time.Minute, func(w *world, _ *nifitest.Queue) {
			for i := range sources {
				_, err := w.AddQueue(strconv.Itoa(i), nifitest.QueueConfig{Inflow: 1e-9})
				w.must(err)
			}
			w.Intercept(func(r nifitest.Request) nifitest.Fault {
				if strings.HasSuffix(r.Path, "/run-status") {
					return nifitest.Fault{Delay: 10 * time.Millisecond}
				}
				return nifitest.Fault{}
			})
			var status Status
			for steps := 0; !status.Done() && steps < 100; steps++ {
				status, _ = w.Step(w.within(505*time.Millisecond), w.target(leaver))
				time.Sleep(3 * time.Second)
			}
			if !status.SafeToStop() || (status.Warning != "") != wantWarning {
				t.Errorf("with %d more sources: %v, with the warning %q", sources, status, status.Warning)
			}
		})
	}
}
