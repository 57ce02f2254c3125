package drain

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func (w *world) wantOnSurvivors(flowFiles int64) {
	w.Helper()
	if held := w.Ledger().Held; held["nifi-0"]+held["nifi-1"] != flowFiles {
		w.Errorf("held = %v, want %d on the nodes that stay", held, flowFiles)
	}
}

// addRemotePort adds one in the root group, or so many groups below it.
func (w *world) addRemotePort(depth int) {
	group := w.RootGroupID()
	var err error
	for range depth {
		group, err = w.AddProcessGroup(group, "nested")
		w.must(err)
	}
	_, err = w.AddRemoteInputPort(group, "orders")
	w.must(err)
}

func (w *world) send(name string, flowFiles int64) (confirm func() bool) {
	confirm, err := w.Node(name).SendSiteToSite(flowFiles)
	w.must(err)
	return confirm
}

func TestThreadIsWaitedForAndItsDataOffloaded(t *testing.T) {
	for _, duration := range []time.Duration{9 * time.Second, 5 * time.Minute} {
		simulate(t, nifitest.Config{}, func(w *world) {
			w.Node("nifi-2").BeginTransaction(7, duration)
			w.drain("nifi-2")
			w.wantOnSurvivors(3007)
			w.wantWrites("nifi-2 DISCONNECTING", "nifi-2 OFFLOADING", "nifi-2 DISCONNECTING", "nifi-2 OFFLOADING", "nifi-2 DELETE")
		})
	}
}

func TestTerminatedThreadBlocksUntilItEnds(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		w.Node("nifi-2").Configure(func(c *nifitest.NodeConfig) { c.TerminatedThreads = 1 })
		if status := w.run(Request{Target: w.target("nifi-2")}, time.Minute, "blocked stalled"); !strings.Contains(status.Message, "1 terminated") {
			t.Errorf("status = %v", status)
		}
		w.wantEvents("disconnecting disconnect", "offloading offload", "offloading", "blocked stalled")
		if err := w.Forget(w.Context(), w.target("nifi-2")); !errors.Is(err, ErrNotDrained) {
			t.Errorf("Forget() = %v", err)
		}
		w.Node("nifi-2").Configure(func(c *nifitest.NodeConfig) { c.TerminatedThreads = 0 })
		w.drain("nifi-2")
	})
}

func TestRemoteGroupPortCountsAsRunning(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		target := w.target("nifi-2")
		w.Node("nifi-2").Enqueue(-1000)
		w.Node("nifi-2").Configure(func(c *nifitest.NodeConfig) { c.RemoteGroupPorts = 1 })
		w.run(Request{Target: target, Hold: true}, time.Minute, "held")
		w.must(w.client.DeleteNode(w.Context(), target.ID))
		w.run(Request{Target: target}, time.Minute, "notMember")
	})
}

func TestRunningConnectorBlocksAlthoughItIsEmpty(t *testing.T) {
	simulate(t, nifitest.Config{Version: "2.9.0"}, func(w *world) {
		w.must(w.Node("nifi-2").EnqueueConnector("orders", 0))
		w.SetConnectorRunning("orders", true)
		w.run(Request{Target: w.target("nifi-2")}, time.Minute, "blocked dataRemains")
		w.SetConnectorRunning("orders", false)
		w.drain("nifi-2")
	})
}

// Whenever the sender confirms, it is either refused or its data is moved.
func TestLateSenderLosesNothing(t *testing.T) {
	for depth, version := range []string{"1.28.1", "2.6.0", "2.6.0", "2.9.0"} {
		for _, delay := range []time.Duration{time.Second, 5 * time.Second, 30 * time.Second, 40 * time.Second} {
			simulate(t, nifitest.Config{Version: version}, func(w *world) {
				w.addRemotePort(depth)
				confirm, accepted := w.send("nifi-2", 1), make(chan bool, 1)
				time.AfterFunc(delay, func() { accepted <- confirm() })
				w.drain("nifi-2")
				if <-accepted {
					w.wantOnSurvivors(3001)
				}
				w.wantGone("nifi-2")
			})
		}
	}
}

func TestWaitForSendersStartsAgainWhenInDoubt(t *testing.T) {
	for name, interrupt := range map[string]func(w *world){
		"the drainer crashes": func(w *world) { w.restartCaller(Options{}) },
		"the node ran between two steps": func(w *world) {
			id := w.target("nifi-2").ID
			for _, change := range []func() (nifi.Node, error){
				func() (nifi.Node, error) { return w.client.ConnectNode(w.Context(), id) },
				func() (nifi.Node, error) { return w.client.DisconnectNode(w.Context(), id) },
				func() (nifi.Node, error) { return w.client.OffloadNode(w.Context(), id) },
			} {
				_, err := change()
				w.must(err)
				time.Sleep(3 * time.Second)
			}
		},
		"another deletes the member": func(w *world) {
			w.must(w.client.DeleteNode(w.Context(), w.target("nifi-2").ID))
			w.restartCaller(Options{})
		},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, nifitest.Config{}, func(w *world) {
				w.addRemotePort(1)
				request := Request{Target: w.target("nifi-2")}
				w.run(request, 25*time.Second, "offloading")
				interrupt(w)
				if status := w.run(request, 31*time.Second, "offloading"); status.Progress.TimeLeft == 0 {
					t.Errorf("status = %+v, want the time that is left", status)
				}
				if _, err := w.RunAll(w.within(5*time.Second), request); err != nil {
					t.Error(err)
				}
			})
		})
	}
}

func TestSiteToSiteTimeoutIsAnOption(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		w.addRemotePort(0)
		w.restartCaller(Options{SiteToSiteTimeout: 2 * time.Minute})
		w.run(Request{Target: w.target("nifi-2")}, 2*time.Minute, "offloading")
		w.run(Request{Target: w.target("nifi-2")}, 10*time.Second, "drained delete")
	})
}

func TestNiFisWordIsNotEnoughWhereDataCanComeLate(t *testing.T) {
	for want, build := range map[string]func(w *world){
		"site-to-site senders": func(w *world) { w.addRemotePort(2) },
		"stateless groups": func(w *world) {
			_, err := w.AddStatelessGroup(w.RootGroupID(), "transaction")
			w.must(err)
		},
	} {
		simulate(t, nifitest.Config{}, func(w *world) {
			build(w)
			w.Node("nifi-2").Configure(apiBlocked)
			if status := w.run(Request{Target: w.target("nifi-2")}, time.Minute, "blocked unreachable"); !strings.Contains(status.Message, want) {
				t.Errorf("status = %v, want it to name %s", status, want)
			}
		})
	}
}
