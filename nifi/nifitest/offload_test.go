package nifitest_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi/nifitest"
)

// offload queues 1,000 FlowFiles on a node, and has nifi-1 start to offload it.
func (r *rig) offload(node string, configure func(*nifitest.NodeConfig)) *nifitest.Node {
	r.t.Helper()
	victim := r.Node(node)
	victim.Enqueue(1000)
	victim.Configure(configure)
	r.put("nifi-1", node, "DISCONNECTING", 200)
	time.Sleep(time.Second)
	r.put("nifi-1", node, "OFFLOADING", 200, `"status":"OFFLOADING"`, "Offload requested due to")
	return victim
}

func slowly(c *nifitest.NodeConfig) { c.OffloadRate = 10 }

func TestOffloadMovesDataAtItsRate(t *testing.T) {
	simulate(t, nifitest.Config{}, func(t *testing.T, r *rig) {
		r.offload("nifi-2", slowly)
		time.Sleep(time.Second)
		r.is("nifi-2", "OFFLOADING", 1000)
		r.expect("nifi-0", list, "", 200, "Node was offloaded due to")
		r.remove("nifi-0", "nifi-2", 409, "current state = OFFLOADING")
		time.Sleep(50*time.Second + 200*time.Millisecond)
		r.is("nifi-2", "OFFLOADING", 500)
		time.Sleep(50 * time.Second)
		r.is("nifi-2", "OFFLOADED", 0)
		if held := r.Ledger().Held; held["nifi-0"]+held["nifi-1"] != 1000 || min(held["nifi-0"], held["nifi-1"]) < 300 {
			t.Errorf("the survivors hold %v, want shares of 1,000", held)
		}
	})
}

func TestOnlyAnOffloadStopsTheGenerator(t *testing.T) {
	simulate(t, nifitest.Config{}, func(t *testing.T, r *rig) {
		r.offload("nifi-2", func(c *nifitest.NodeConfig) { c.IngestRate, c.OffloadRate = 10, math.Inf(1) })
		r.is("nifi-2", "OFFLOADING", 1010)
		time.Sleep(time.Minute)
		r.is("nifi-2", "OFFLOADED", 0)
		r.expect("nifi-2", "GET /flow/status", "", 200, `"runningCount":0`)
		r.put("nifi-0", "nifi-2", "CONNECTING", 200)
		time.Sleep(2100 * time.Millisecond)
		r.is("nifi-2", "CONNECTED", 10)
		if got := r.Ledger().Generated; got != 1021 {
			t.Errorf("generated %d FlowFiles, want 1021", got)
		}
	})
}

func TestBlockedOffloadResumes(t *testing.T) {
	simulate(t, nifitest.Config{}, func(_ *testing.T, r *rig) {
		victim := r.offload("nifi-2", func(c *nifitest.NodeConfig) { c.OffloadBlocked = true })
		time.Sleep(time.Hour)
		r.is("nifi-2", "OFFLOADING", 1000)
		victim.Configure(func(c *nifitest.NodeConfig) { c.OffloadBlocked = false })
		time.Sleep(time.Second)
		r.is("nifi-2", "OFFLOADED", 0)
	})
}

func TestLostReportNeedsASecondOffload(t *testing.T) {
	for _, tt := range []struct {
		version, node string
		reports       int
	}{{"2.6.0", "nifi-2", 1}, {"1.28.1", "nifi-0", 0}} {
		simulate(t, nifitest.Config{Version: tt.version}, func(_ *testing.T, r *rig) {
			r.offload(tt.node, func(c *nifitest.NodeConfig) { c.LostReports = tt.reports })
			time.Sleep(time.Hour)
			r.is(tt.node, "OFFLOADING", 0)
			r.offload(tt.node, func(*nifitest.NodeConfig) {})
			time.Sleep(2 * time.Second)
			r.is(tt.node, "OFFLOADED", 0)
		})
	}
}

func TestInterruptedOffload(t *testing.T) {
	for name, interrupt := range map[string]func(*rig, *nifitest.Node){
		"disconnect": func(r *rig, _ *nifitest.Node) {
			r.put("nifi-0", "nifi-2", "DISCONNECTING", 200)
			time.Sleep(time.Hour)
			r.is("nifi-2", "DISCONNECTED", 0)
		},
		"reconnect": func(r *rig, _ *nifitest.Node) {
			r.put("nifi-0", "nifi-2", "CONNECTING", 200)
			time.Sleep(50 * time.Second)
			r.is("nifi-2", "CONNECTING", 400)
			time.Sleep(time.Minute)
			r.is("nifi-2", "CONNECTED", 0)
		},
		"kill": func(r *rig, victim *nifitest.Node) {
			victim.Kill()
			time.Sleep(time.Hour)
			r.is("nifi-2", "OFFLOADING", 900)
		},
		"stop": func(r *rig, victim *nifitest.Node) {
			victim.Stop()
			if _, _, err := r.send("nifi-2", "GET /flow/about", ""); err == nil || !victim.Status().Running {
				r.t.Error("after SIGTERM, want the API closed and the process running")
			}
			time.Sleep(time.Hour)
			r.is("nifi-2", "DISCONNECTED", 0)
			r.expect("nifi-0", list, "", 200, "from OFFLOADED to DISCONNECTED due to Node was Shutdown")
		},
		"peer dies": func(r *rig, _ *nifitest.Node) {
			time.Sleep(85 * time.Second)
			r.Node("nifi-1").Kill()
			time.Sleep(39 * time.Second)
			r.is("nifi-2", "OFFLOADING", 1)
			time.Sleep(2 * time.Second)
			r.is("nifi-2", "OFFLOADED", 0)
		},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, nifitest.Config{}, func(_ *testing.T, r *rig) {
				victim := r.offload("nifi-2", slowly)
				time.Sleep(11200 * time.Millisecond)
				interrupt(r, victim)
			})
		})
	}
}

func TestDeadNodeIsListedAgainWhenItsOffloadFails(t *testing.T) {
	simulate(t, nifitest.Config{}, func(_ *testing.T, r *rig) {
		r.Node("nifi-2").Kill()
		r.offload("nifi-2", slowly)
		r.put("nifi-0", "nifi-2", "DISCONNECTING", 200)
		r.remove("nifi-0", "nifi-2", 200)
		time.Sleep(49 * time.Second)
		r.is("nifi-2", "", 1000)
		time.Sleep(2 * time.Second)
		r.is("nifi-2", "DISCONNECTED", 1000)
		r.expect("nifi-0", list, "", 200, "Failed to initiate node offload")
	})
}

func TestConnectorsStayBehind(t *testing.T) {
	if err := newRig(t, nifitest.Config{}).Node("nifi-0").EnqueueConnector("kafka", 1); err == nil {
		t.Error("NiFi 2.6.0 has a connector")
	}
	simulate(t, nifitest.Config{Version: "2.11.0"}, func(t *testing.T, r *rig) {
		must(t, r.Node("nifi-2").EnqueueConnector("kafka", 12))
		r.expect("nifi-0", "GET /flow/connectors", "", 200, `"name":"kafka"`, `"flowFilesQueued":0`)
		victim := r.offload("nifi-2", slowly)
		time.Sleep(time.Hour)
		r.is("nifi-2", "OFFLOADED", 12)
		r.expect("nifi-2", "GET /flow/status", "", 200, `"flowFilesQueued":0`)
		r.expect("nifi-2", "GET /flow/connectors", "", 200, `"flowFilesQueued":12`)
		must(t, victim.EnqueueConnector("kafka", -100))
		r.is("nifi-2", "OFFLOADED", 0)
	})
}

// TestChaos does anything in any order. The ledger must always balance, and
// restarting every node must always bring the cluster back.
func TestChaos(t *testing.T) {
	runs := uint64(200)
	if testing.Short() {
		runs = 20
	}
	for seed := range runs {
		simulate(t, nifitest.Config{Nodes: nifitest.Names(4), Version: []string{"1.28.1", "2.6.0"}[seed%2]}, func(t *testing.T, r *rig) {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 60 {
				r.disturb(random)
				time.Sleep(time.Duration(random.ExpFloat64() * float64(3*time.Second)))
				ledger := r.Ledger()
				for _, held := range ledger.Held {
					ledger.Generated -= max(held, 0)
				}
				if ledger.Generated != ledger.Lost {
					t.Fatalf("seed %d: the ledger does not balance: %+v", seed, r.Ledger())
				}
			}
			for _, name := range nifitest.Names(4) {
				r.Grant("CN="+name, "/proxy", "write")
				r.Node(name).Kill()
				must(t, r.Node(name).Start())
			}
			time.Sleep(2 * time.Minute)
			nodes := r.Nodes()
			if slices.ContainsFunc(nodes, func(n nifitest.NodeStatus) bool { return n.State != "CONNECTED" }) ||
				!slices.ContainsFunc(nodes, func(n nifitest.NodeStatus) bool { return n.Coordinator }) {
				t.Fatalf("seed %d: the cluster did not come back: %+v", seed, nodes)
			}
		})
	}
}

func (r *rig) disturb(random *rand.Rand) {
	names := nifitest.Names(4)
	node, via := r.Node(names[random.IntN(4)]), names[random.IntN(4)]
	path := " /controller/cluster/nodes/" + node.Status().ID
	switch n := random.IntN(16); n {
	case 0:
		node.Kill()
	case 1:
		node.Stop()
	case 2:
		node.Wipe()
	case 3, 4, 5, 6:
		must(r.t, node.Start())
	case 7:
		node.Enqueue(random.Int64N(5000) - 500)
		node.Configure(func(c *nifitest.NodeConfig) {
			c.IngestRate, c.ProtocolBlocked = random.Float64()*9, random.IntN(4) == 0
		})
	case 8:
		_, _, _ = r.send(via, "DELETE"+path, "")
	case 9:
		_, _, _ = r.send(via, "GET "+rootStatus, "")
		_, _, _ = r.send(via, "POST /tenants/users", creation(`{"identity":"`+via+`"}`))
		_, _, _ = r.send(via, "DELETE /tenants/users/nobody?version=1", "")
	default:
		state := []string{"DISCONNECTING", "OFFLOADING", "CONNECTING"}[n%3]
		_, _, _ = r.send(via, "PUT"+path, fmt.Sprintf(`{"node":{"nodeId":%q,"status":%q}}`, node.Status().ID, state))
	}
}
