package drain

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func TestRunDrainsAnyNodeOfAnyVersion(t *testing.T) {
	for _, version := range []string{"1.28.1", "2.6.0", "2.11.0"} {
		for _, name := range []string{"nifi-0", "nifi-2"} {
			t.Run(version+"/"+name, func(t *testing.T) {
				simulate(t, nifitest.Config{Version: version}, func(w *world) {
					w.Node(name).Configure(generator)
					w.drain(name)
					time.Sleep(time.Minute)
					w.wantGone(name)
					if ledger := w.Ledger(); ledger.Lost != 0 || ledger.Generated <= 3000 {
						t.Errorf("ledger = %+v, want more than 3000 made and none lost", ledger)
					}
				})
			})
		}
	}
}

func TestRunWritesAndReportsEachStepOnce(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		w.drain("nifi-2")
		w.wantWrites("nifi-2 DISCONNECTING", "nifi-2 OFFLOADING", "nifi-2 DELETE")
		w.wantEvents("disconnecting disconnect", "offloading offload", "drained delete")

		w.run(Request{Target: w.target("nifi-2")}, time.Second, "drained")
		w.wantWrites("nifi-2 DISCONNECTING", "nifi-2 OFFLOADING", "nifi-2 DELETE")
		w.wantEvents("disconnecting disconnect", "offloading offload", "drained delete")
	})
}

func TestRunRepeatsAnOffloadWhoseReportIsLost(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		w.Node("nifi-2").Configure(func(c *nifitest.NodeConfig) { c.LostReports = 1 })
		w.drain("nifi-2")
		w.wantWrites("nifi-2 DISCONNECTING", "nifi-2 OFFLOADING", "nifi-2 DISCONNECTING", "nifi-2 OFFLOADING", "nifi-2 DELETE")
	})
}

// The caller dies, or a reply is lost, at each request in turn.
func TestRunSurvivesAFaultAtAnyRequest(t *testing.T) {
	faults := map[string]func(die func()) nifitest.Fault{
		"dies before": func(die func()) nifitest.Fault { return nifitest.Fault{Do: die, Drop: true} },
		"dies after":  func(die func()) nifitest.Fault { return nifitest.Fault{Do: die, Drop: true, After: true} },
		"reply lost":  func(func()) nifitest.Fault { return nifitest.Fault{Drop: true, After: true} },
	}
	stride := 1
	if testing.Short() {
		stride = 7
	}
	for name, fault := range faults {
		for version, node := range map[string]string{"2.6.0": "nifi-2", "1.28.1": "nifi-0"} {
			t.Run(name+"/"+version, func(t *testing.T) {
				t.Parallel()
				for nth, struck := 1, true; struck && !t.Failed(); nth += stride {
					simulate(t, nifitest.Config{Version: version}, func(w *world) { struck = w.drainWithFault(node, nth, fault) })
				}
			})
		}
	}
}

// drainWithFault reports whether the drain took as many as nth requests.
func (w *world) drainWithFault(name string, nth int, fault func(die func()) nifitest.Fault) bool {
	w.Node(name).Configure(generator)
	ctx, die := context.WithCancel(w.within(time.Minute))
	defer die()
	seen := 0
	remove := w.Intercept(func(nifitest.Request) nifitest.Fault {
		if seen++; seen == nth {
			return fault(die)
		}
		return nifitest.Fault{Delay: 200 * time.Millisecond} // fewer polls, so fewer runs
	})
	status, err := w.Drainer.Run(ctx, w.target(name))
	remove()
	if err != nil {
		w.restartCaller(Options{})
		status, err = w.Drainer.Run(w.within(time.Minute), w.target(name))
	}
	if err != nil || !status.SafeToStop() {
		w.Errorf("fault at request %d: Run() = %v, %v", nth, status, err)
	}
	w.wantGone(name)
	return seen >= nth
}

func TestRunReturnsOnTime(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		w.Node("nifi-2").Configure(offloadRate(1000.0 / 90))
		start := time.Now()
		status, err := w.Drainer.Run(w.within(30*time.Second), w.target("nifi-2"))
		if !errors.Is(err, context.DeadlineExceeded) || !errors.Is(err, ErrNotDrained) || time.Since(start) != 30*time.Second {
			t.Fatalf("Run() = %v after %s", err, time.Since(start))
		}
		progress := status.Progress
		if status.Phase != PhaseOffloading || !strings.Contains(err.Error(), fmt.Sprint(progress.Left.FlowFiles, " FlowFiles are left")) {
			t.Errorf("Run() = %v, %v; want the phase and what is left", status, err)
		}
		if progress.Left.Bytes != progress.Left.FlowFiles*1024 || progress.Rate < 10 || progress.Rate > 12 ||
			(progress.TimeLeft-63*time.Second).Abs() > 5*time.Second || !progress.MissesDeadline {
			t.Errorf("progress = %+v with %+v left", progress, progress.Left)
		}
		w.wantState("nifi-2", nifi.Offloading)
		w.wantEvents("disconnecting disconnect", "offloading offload", "offloading")
	})
}

func TestRunBacksOffAndEndsPromptly(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		w.Node("nifi-2").Configure(offloadRate(1000.0 / 300))
		w.run(Request{Target: w.target("nifi-2")}, time.Minute, "offloading")
		w.ClearRequests()
		w.run(Request{Target: w.target("nifi-2")}, 100*time.Second, "offloading")
		if polls := w.count("/controller/cluster"); polls < 95 || polls > 105 {
			t.Errorf("%d polls in 100 s, want about one a second", polls)
		}

		offloaded := make(chan time.Time, 1)
		go func() {
			for state := nifi.Offloading; state == nifi.Offloading && w.Context().Err() == nil; state = w.Node("nifi-2").Status().State {
				time.Sleep(10 * time.Millisecond)
			}
			offloaded <- time.Now()
		}()
		w.drain("nifi-2")
		done := time.Now()
		if gap := done.Sub(<-offloaded); gap > 150*time.Millisecond {
			t.Errorf("the DELETE came %s after OFFLOADED", gap)
		}
	})
}

func TestRunRidesOutAnOutage(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		w.stepUntil("nifi-2", nifi.Offloading)
		end := time.Now().Add(3 * time.Minute)
		w.answer(http.StatusServiceUnavailable, "no Cluster Coordinator elected", func(r nifitest.Request) bool { return r.Time.Before(end) })
		w.drain("nifi-2")
		w.wantEvents("disconnecting disconnect", "offloading offload", "drained delete")
	})
}

func TestRunRidesOutAnOutageBesideABadURL(t *testing.T) {
	for name, bad := range map[string]nifitest.Fault{
		"none":                   {},
		"a proxy's 404":          {Status: http.StatusNotFound, Body: "default backend - 404"},
		"a proxy's 401":          {Status: http.StatusUnauthorized},
		"a proxy's 403":          {Status: http.StatusForbidden},
		"a proxy's 405":          {Status: http.StatusMethodNotAllowed},
		"another service's page": {Status: http.StatusOK, Body: "OK"},
	} {
		for _, outage := range []nifitest.Fault{{Status: http.StatusServiceUnavailable, Body: "no Cluster Coordinator elected"}, {Drop: true}} {
			t.Run(name, func(t *testing.T) {
				simulate(t, nifitest.Config{Nodes: nifitest.Names(4)}, func(w *world) {
					var end time.Time
					w.Intercept(func(r nifitest.Request) nifitest.Fault {
						if r.Node == "nifi-0" && bad.Status != 0 {
							return bad
						} else if r.Time.Before(end) {
							return outage
						}
						return nifitest.Fault{}
					})
					w.stepUntil("nifi-2", nifi.Disconnected)
					end = time.Now().Add(90 * time.Second)
					w.drain("nifi-2")
				})
			})
		}
	}
}

func TestRunStopsWhenEveryURLIsBad(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		w.Node("nifi-0").Kill()
		w.answer(http.StatusNotFound, "default backend - 404", func(r nifitest.Request) bool { return r.Node != "nifi-0" })
		ctx := w.within(time.Hour)
		if _, err := w.Drainer.Run(ctx, w.target("nifi-2")); !errors.Is(err, nifi.ErrMisdirected) || ctx.Err() != nil {
			t.Errorf("Run() = %v", err)
		}
	})
}

func TestRunStopsWhenForbidden(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		w.Grant("CN=viewer", nifi.ResourceFlow, nifi.Read)
		w.Grant("CN=viewer", nifi.ResourceController, nifi.Read)
		client, err := w.ClientAs("CN=viewer")
		w.must(err)
		ctx := w.within(time.Hour)
		status, err := New(client, Options{}).Run(ctx, w.target("nifi-2"))
		if !errors.Is(err, nifi.ErrForbidden) || ctx.Err() != nil || status.summary() != "blocked requestFailed" {
			t.Errorf("Run() = %v, %v", status, err)
		}
	})
}

func TestRunThroughTheLeavingNodeAlone(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		transport, err := w.HTTPClient(nifitest.Admin)
		w.must(err)
		w.client, err = nifi.NewClient([]string{w.Node("nifi-2").Status().URL}, nifi.WithHTTPClient(transport))
		w.must(err)
		w.restartCaller(Options{})
		w.drain("nifi-2")
	})
}

func TestRunSurvivesTheCoordinatorsDeath(t *testing.T) {
	for name, after := range map[string]time.Duration{"before the order arrives": 0, "mid-offload": time.Second} {
		t.Run(name, func(t *testing.T) {
			simulate(t, nifitest.Config{}, func(w *world) {
				w.stepUntil("nifi-2", nifi.Offloading)
				time.Sleep(after)
				w.Node("nifi-0").Kill()
				w.run(Request{Target: w.target("nifi-2")}, 2*time.Minute, "drained delete")
				w.wantGone("nifi-2")
			})
		})
	}
}

func TestRunReportsProgress(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		w.Node("nifi-2").Configure(offloadRate(100))
		var left []int64
		w.restartCaller(Options{OnProgress: func(statuses []Status) {
			if queue := statuses[0].Progress.Left; queue != nil && statuses[0].Phase != PhaseDisconnecting {
				left = append(left, queue.FlowFiles)
			}
		}})
		w.drain("nifi-2")
		if len(left) < 10 || left[0] != 1000 || left[len(left)/2]%1000 == 0 || left[len(left)-1] != 0 {
			t.Errorf("FlowFiles left = %v, want them to fall from 1000 to 0", left)
		}
	})
}
