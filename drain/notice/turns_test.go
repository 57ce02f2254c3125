package notice_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/internal/test/fakeaws"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func (w *world) retire(node string, in time.Duration) {
	w.queue.Send(fakeaws.Health("i-"+node, fakeaws.Retirement, "upcoming", time.Now(), time.Now().Add(in)))
}

// mostAtOnce watches until the queue is empty, and returns the most nodes that
// were offloading together. No node among doomed may ever gain data.
func (w *world) mostAtOnce(doomed ...string) (most int) {
	w.Helper()
	w.until(10*time.Minute, "every message is acknowledged", func() bool {
		offloading := 0
		for _, name := range doomed {
			status := w.cluster.Node(name).Status()
			if status.State == nifi.Offloading {
				offloading++
			}
			if status.FlowFiles > perNode {
				w.Fatalf("%s inherited data: it holds %d FlowFiles", name, status.FlowFiles)
			}
		}
		most = max(most, offloading)
		return w.queue.Len() == 0
	})
	return most
}

func TestOneAtATimeEarliestDeadlineFirst(t *testing.T) {
	inWorld(t, 5, func(w *world) {
		w.scaleIn("nifi-0") // no deadline
		w.retire("nifi-1", 3*time.Hour)
		w.retire("nifi-2", 2*time.Hour)
		w.start(notice.Options{})
		w.want("most offloads at once", w.mostAtOnce("nifi-0", "nifi-1", "nifi-2"), 1)
		var order []string
		for _, write := range w.allWrites() {
			if write.verb == "OFFLOADING" {
				order = append(order, write.node)
			}
		}
		w.want("order", order, []string{"nifi-2", "nifi-1", "nifi-0"})
		w.wantDrained("nifi-0", "nifi-1", "nifi-2")
	})
}

func TestConcurrency(t *testing.T) {
	inWorld(t, 5, func(w *world) {
		w.start(notice.Options{Concurrency: 2})
		w.scaleIn("nifi-1", "nifi-2", "nifi-3")
		w.want("most offloads at once", w.mostAtOnce("nifi-1", "nifi-2", "nifi-3"), 2)
	})
}

func TestNodeWithASlowLookupInheritsNothing(t *testing.T) {
	inWorld(t, 4, func(w *world) {
		w.locate = func(ctx context.Context, machine string) (notice.Machine, error) {
			if machine == "i-nifi-2" {
				time.Sleep(4 * time.Second)
			}
			return locateByName(ctx, machine)
		}
		w.start(notice.Options{})
		w.scaleIn("nifi-1", "nifi-2")
		w.want("most offloads at once", w.mostAtOnce("nifi-1", "nifi-2"), 1)
	})
}

func TestOutageDoesNotStartAllOffloadsAtOnce(t *testing.T) {
	inWorld(t, 5, func(w *world) {
		w.slow("nifi-1", 5*time.Minute)
		w.start(notice.Options{})
		w.scaleIn("nifi-1", "nifi-2", "nifi-3")
		w.untilState(15*time.Second, "nifi-1", nifi.Offloading)
		end := w.outage()
		w.pass(3 * time.Minute)
		end()
		w.want("most offloads at once", w.mostAtOnce("nifi-1", "nifi-2", "nifi-3"), 1)
		w.want("recoveries", len(w.eventsOf(notice.EventRecovered)), len(w.eventsOf(notice.EventFailed)))
	})
}

func TestSpotNoticeDoesNotWaitForAnotherOffload(t *testing.T) {
	for name, delay := range map[string]func(*world){
		"slow":    func(w *world) { w.slow("nifi-1", time.Hour/10) },
		"hanging": func(w *world) { w.blockOffload("nifi-1", true) },
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, 4, func(w *world) {
				delay(w)
				w.start(notice.Options{})
				w.scaleIn("nifi-1")
				w.untilState(10*time.Second, "nifi-1", nifi.Offloading)
				w.queue.Send(fakeaws.Spot("i-nifi-2", time.Now()))
				w.untilState(10*time.Second, "nifi-2", "")
				w.wantDrained("nifi-2")
			})
		})
	}
}

func TestStuckNodeKeepsNobodyWaiting(t *testing.T) {
	refuse := func(refused string) func(*world) {
		return func(w *world) {
			w.cluster.Intercept(func(r nifitest.Request) nifitest.Fault {
				if verb, node := w.verb(r); verb == refused && node == "nifi-1" {
					return nifitest.Fault{Status: http.StatusBadRequest, Body: "refused"}
				}
				return nifitest.Fault{}
			})
		}
	}
	for name, stick := range map[string]func(*world){
		"offload hangs":      func(w *world) { w.blockOffload("nifi-1", true) },
		"offload refused":    refuse("OFFLOADING"),
		"disconnect refused": refuse("DISCONNECTING"),
		"dead":               func(w *world) { w.cluster.Node("nifi-1").Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, 4, func(w *world) {
				stick(w)
				w.start(notice.Options{})
				w.scaleIn("nifi-1")
				w.pass(5 * time.Second)
				w.scaleIn("nifi-2")
				w.untilState(time.Minute, "nifi-2", "")
				w.wantDrained("nifi-2")
				w.want("result of the stuck node's hook", w.hook("nifi-1").Result, "")
			})
		})
	}
}

// room leaves space for so many FlowFiles on each of the nodes.
func (w *world) room(flowFiles int64, nodes ...string) {
	for _, node := range nodes {
		w.cluster.Node(node).Configure(func(c *nifitest.NodeConfig) { c.FreeDisk = flowFiles * 1024 })
	}
}

func TestNodeTooLargeToMoveKeepsNobodyWaiting(t *testing.T) {
	spot := func(w *world, node string) { w.queue.Send(fakeaws.Spot("i-"+node, time.Now())) }
	scaleIn := func(w *world, node string) { w.scaleIn(node) }
	for name, tt := range map[string]struct {
		notify func(*world, string)
		delay  time.Duration
	}{
		"spot, later":        {spot, 10 * time.Second},
		"spot, together":     {spot, 0},
		"scale-in, later":    {scaleIn, 10 * time.Second},
		"scale-in, together": {scaleIn, 0},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, 5, func(w *world) {
				w.room(100*perNode, "nifi-0", "nifi-1")
				w.start(notice.Options{})
				for _, large := range []string{"nifi-2", "nifi-3"} {
					w.cluster.Node(large).Enqueue(1000 * perNode)
					tt.notify(w, large)
				}
				time.Sleep(tt.delay)
				tt.notify(w, "nifi-4")
				w.untilState(30*time.Second, "nifi-4", "")
				w.wantDrained("nifi-4")

				w.pass(10 * time.Second)
				events := len(w.eventsOf(notice.EventProgress))
				w.pass(time.Minute)
				w.want("progress events while nothing changes", len(w.eventsOf(notice.EventProgress)), events)
				w.wantWrites("nifi-2", "DISCONNECTING")
			})
		})
	}
}

func TestStuckNodesResumeOneAtATime(t *testing.T) {
	for name, stick := range map[string]func(*world) (end func()){
		"no space": func(w *world) func() {
			w.room(1, "nifi-0")
			return func() { w.room(1000*perNode, "nifi-0") }
		},
		"offloads refused": func(w *world) func() {
			return w.cluster.Intercept(func(r nifitest.Request) nifitest.Fault {
				if verb, _ := w.verb(r); verb == "OFFLOADING" {
					return nifitest.Fault{Status: http.StatusBadRequest, Body: "refused"}
				}
				return nifitest.Fault{}
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, 5, func(w *world) {
				leaving := []string{"nifi-2", "nifi-3", "nifi-4"}
				for _, node := range leaving {
					w.slow(node, time.Minute)
				}
				end := stick(w)
				w.start(notice.Options{})
				w.scaleIn(leaving...)
				w.pass(time.Minute)
				end()
				w.want("most offloads at once", w.mostAtOnce(leaving...), 1)
			})
		})
	}
}

func TestNothingMovesWithoutASurvivor(t *testing.T) {
	inWorld(t, 2, func(w *world) {
		w.scaleIn("nifi-0", "nifi-1")
		w.start(notice.Options{})
		w.pass(10 * time.Minute)
		for _, write := range w.allWrites() {
			w.want("write while all are doomed", write.verb, "DISCONNECTING")
		}
		w.want("the lack of a survivor is reported", slices.ContainsFunc(w.eventsOf(notice.EventProgress), func(e notice.Event) bool {
			return e.Nodes[0].Reason == drain.ReasonNoSurvivor
		}), true)

		w.startNew("nifi-2")
		w.want("most offloads at once", w.mostAtOnce("nifi-0", "nifi-1"), 1)
		w.want("FlowFiles on the survivor", w.cluster.Node("nifi-2").Status().FlowFiles, int64(3*perNode))
	})
}

func TestGoodDrainStartsPromptlyAfterAThousandFailed(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		const failures = 1000
		w.locate = func(_ context.Context, machine string) (notice.Machine, error) {
			if machine == "i-nifi-1" {
				return notice.Machine{Names: []string{"nifi-1"}}, nil
			}
			return notice.Machine{Names: []string{"nifi-2"}}, nil
		}
		w.blockOffload("nifi-2", true)
		w.start(notice.Options{ReleaseOverdue: true})
		for i := range failures {
			w.queue.Send(fakeaws.Spot(fmt.Sprint("i-failing-", i), time.Now().Add(-118*time.Second)))
			w.pass(4 * time.Second)
		}
		w.untilAcknowledged(10 * time.Second)
		stats := w.handler.Stats()
		w.want("outcomes", stats.Outcomes, map[notice.Outcome]int64{notice.OutcomeUndrained: failures})
		if stats.Machines+stats.Messages > 0 || stats.Remembered >= failures {
			w.Errorf("the handler keeps too much: %+v", stats)
		}

		sent := time.Now()
		w.scaleIn("nifi-1")
		w.untilAcknowledged(10 * time.Second)
		w.want("delay of the disconnect", w.when("nifi-1", "DISCONNECTING").Sub(sent), time.Duration(0))
		w.wantDrained("nifi-1")
	})
}
