package nifitest_test

import (
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi/nifitest"
)

const (
	rootStatus = "/flow/process-groups/root/status?nodewise=true"
	list       = "GET /controller/cluster"
)

func TestFalseZeroLastsUntilTheNodeIsTold(t *testing.T) {
	simulate(t, nifitest.Config{}, func(t *testing.T, r *rig) {
		victim := r.Node("nifi-2")
		victim.Enqueue(600)
		victim.Configure(func(c *nifitest.NodeConfig) { c.ProtocolBlocked = true })
		r.put("nifi-0", "nifi-2", "DISCONNECTING", 200, `"status":"DISCONNECTED"`)
		time.Sleep(time.Hour)
		r.expect("nifi-2", "GET /flow/status", "", 200, `"flowFilesQueued":0`)
		r.expect("nifi-2", "GET /flow/cluster/summary", "", 200, `"connectedToCluster":true`)
		if answer := r.expect("nifi-2", "GET "+rootStatus, "", 200, "nodeSnapshots"); strings.Contains(answer, victim.Status().ID) {
			t.Errorf("the merged status includes the disconnected node: %s", answer)
		}

		victim.Configure(func(c *nifitest.NodeConfig) { c.ProtocolBlocked = false })
		time.Sleep(time.Second)
		r.expect("nifi-2", "GET /flow/status", "", 200, `"flowFilesQueued":600`)
		r.expect("nifi-2", list, "", 404, "Only a node connected")
	})
}

func TestLastNodeCannotBeDisconnected(t *testing.T) {
	newRig(t, nifitest.Config{Nodes: nifitest.Names(1)}).put("nifi-0", "nifi-0", "DISCONNECTING", 409, "only node currently connected")
}

func TestDeadFollower(t *testing.T) {
	for version, text := range map[string]string{"1.28.1": "java.net.ConnectException", "2.6.0": "Request execution failed"} {
		simulate(t, nifitest.Config{Version: version}, func(_ *testing.T, r *rig) {
			r.Node("nifi-2").Kill()
			time.Sleep(39 * time.Second)
			r.is("nifi-2", "CONNECTED", 0)
			r.expect("nifi-1", list, "", 200)
			r.expect("nifi-1", "GET /flow/status", "", 500, text)
			r.expect("nifi-1", "POST /tenants/users", creation(`{"identity":"bob"}`), 409, "Unexpected Response Code 500")
			time.Sleep(time.Second)
			r.is("nifi-2", "DISCONNECTED", 0)
			r.expect("nifi-1", list, "", 200, `"WARNING"`, "Have not received a heartbeat")
			r.expect("nifi-1", "GET /flow/status", "", 200)
		})
	}
}

func TestQuickRestartIsNotTimedOut(t *testing.T) {
	simulate(t, nifitest.Config{}, func(t *testing.T, r *rig) {
		r.Node("nifi-2").Kill()
		must(t, r.Node("nifi-2").Start())
		time.Sleep(time.Minute)
		r.is("nifi-2", "CONNECTED", 0)
	})
}

func TestNodeThatDiesWhileConnectingStaysSo(t *testing.T) {
	simulate(t, nifitest.Config{}, func(t *testing.T, r *rig) {
		for _, name := range []string{"a", "b"} {
			must(t, r.Node(name).Start())
			time.Sleep(2 * time.Second)
			r.Node(name).Kill()
		}
		time.Sleep(time.Hour)
		r.expect("nifi-0", "POST /tenants/users", creation(`{"identity":"bob"}`), 409, "2 Nodes are currently connecting")
		r.put("nifi-0", "a", "DISCONNECTING", 200)
		r.put("nifi-0", "b", "DISCONNECTING", 200)
		r.createBob()
	})
}

func TestCoordinatorIsSucceeded(t *testing.T) {
	for name, tt := range map[string]struct {
		leave  func(*rig)
		status int
		text   string
		gap    time.Duration
	}{
		"disconnected": {func(r *rig) { r.put("nifi-1", "nifi-0", "DISCONNECTING", 200, "Cluster Coordinator") }, 409, "node is not connected", time.Second},
		"stopped":      {func(r *rig) { r.Node("nifi-0").Stop() }, 503, "no Cluster Coordinator elected", time.Second},
		"killed":       {func(r *rig) { r.Node("nifi-0").Kill() }, 500, "Request execution failed", 10 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, nifitest.Config{}, func(t *testing.T, r *rig) {
				tt.leave(r)
				time.Sleep(tt.gap - 1)
				r.expect("nifi-2", list, "", tt.status, tt.text)
				time.Sleep(time.Nanosecond)
				r.expect("nifi-2", list, "", 200)
				if got := r.Node("nifi-1").Status(); !got.Coordinator || !got.Primary {
					t.Errorf("the successor is %+v, want both roles", got)
				}
			})
		})
	}
}

func TestHeartbeatFiguresAreOldAndVanishWithTheCoordinator(t *testing.T) {
	simulate(t, nifitest.Config{}, func(t *testing.T, r *rig) {
		r.Node("nifi-2").Configure(func(c *nifitest.NodeConfig) { c.IngestRate = 250 })
		time.Sleep(9 * time.Second)
		r.is("nifi-2", "CONNECTED", 2250)
		r.expect("nifi-0", list, "", 200, `"queued":"1,250 / 1.22 MB"`)
		must(t, r.Node("nifi-1").Elect())
		if answer := r.expect("nifi-0", list, "", 200); strings.Contains(answer, "queued") {
			t.Errorf("a new coordinator has figures: %s", answer)
		}
	})
}

func TestJoin(t *testing.T) {
	simulate(t, nifitest.Config{}, func(t *testing.T, r *rig) {
		node := r.Node("new")
		node.Configure(func(c *nifitest.NodeConfig) { c.JoinDelay = 10 * time.Minute })
		if _, _, err := r.send("new", "GET /flow/about", ""); err == nil {
			t.Error("a stopped node answered")
		}
		if err := node.Elect(); err == nil {
			t.Error("a stopped node was elected")
		}
		must(t, node.Start())
		time.Sleep(9 * time.Minute)
		must(t, node.Start())
		r.is("new", "", 0)
		r.expect("new", "GET /flow/about", "", 200)
		r.expect("new", "GET /flow/status", "", 409, "initializing the Data Flow")
		r.expect("new", list, "", 404)
		r.as("stranger").expect("new", list, "", 403)
		time.Sleep(time.Minute)
		r.is("new", "CONNECTING", 0)
		r.expect("nifi-0", "POST /tenants/users", creation(`{"identity":"bob"}`), 409, "new:8443 is currently connecting")
		time.Sleep(time.Second)
		r.is("new", "CONNECTED", 0)

		// Nobody admitted it.
		r.expect("new", list, "", 403, "Proxy Server not trusted")
		r.expect("nifi-1", list, "", 200)
		must(t, node.Elect())
		r.expect("nifi-1", list, "", 403, "Proxy Server not trusted")
		r.expect("nifi-1", "POST /tenants/users", creation(`{"identity":"CN=new"}`), 403, "unable to fulfill", "Proxy Server not trusted")
		r.Grant("CN=new", "/proxy", "write")
		r.expect("new", list, "", 200)
	})
}

func TestRestartRejoinsAfterDeletion(t *testing.T) {
	simulate(t, nifitest.Config{}, func(t *testing.T, r *rig) {
		node := r.Node("nifi-2")
		node.Enqueue(5)
		id := node.Status().ID
		r.put("nifi-0", "nifi-2", "DISCONNECTING", 200)
		r.remove("nifi-0", "nifi-2", 200)
		time.Sleep(time.Hour)
		node.Stop()
		r.is("nifi-2", "", 5)
		must(t, node.Start())
		time.Sleep(3 * time.Second)
		r.is("nifi-2", "CONNECTED", 5)

		node.Wipe()
		must(t, node.Start())
		if got := node.Status().ID; got != id {
			t.Errorf("before the wiped node joins, the member is %s, want %s", got, id)
		}
		time.Sleep(time.Minute)
		r.is("nifi-2", "CONNECTED", 0)
		if strings.Contains(r.expect("nifi-0", list, "", 200), id) || r.Ledger().Lost != 5 {
			t.Errorf("after a wipe, the old id is listed or the ledger is wrong: %+v", r.Ledger())
		}
	})
}

func TestReconnectingADeadNodeFails(t *testing.T) {
	simulate(t, nifitest.Config{}, func(_ *testing.T, r *rig) {
		r.Node("nifi-2").Stop()
		r.put("nifi-0", "nifi-2", "CONNECTING", 200)
		time.Sleep(49 * time.Second)
		r.is("nifi-2", "CONNECTING", 0)
		time.Sleep(2 * time.Second)
		r.is("nifi-2", "DISCONNECTED", 0)
	})
}

func TestNodeThatMissedAWriteMustRestart(t *testing.T) {
	simulate(t, nifitest.Config{}, func(t *testing.T, r *rig) {
		r.put("nifi-0", "nifi-2", "DISCONNECTING", 200)
		r.Grant("behind the API's back", "/flow", "read")
		r.put("nifi-0", "nifi-2", "CONNECTING", 200)
		time.Sleep(2 * time.Second)
		r.is("nifi-2", "CONNECTED", 0)

		r.put("nifi-0", "nifi-2", "DISCONNECTING", 200)
		time.Sleep(time.Second)
		id := r.createBob()
		r.expect("nifi-2", "GET /tenants/users/"+id, "", 404)
		r.put("nifi-0", "nifi-2", "CONNECTING", 200)
		time.Sleep(time.Minute)
		r.is("nifi-2", "DISCONNECTED", 0)

		r.Node("nifi-2").Stop()
		must(t, r.Node("nifi-2").Start())
		time.Sleep(3 * time.Second)
		r.expect("nifi-2", "GET /tenants/users/"+id, "", 200)
	})
}

func TestNodeWithoutAFlowErasesTheClusterOnlyIfAlone(t *testing.T) {
	for _, alone := range []bool{true, false} {
		simulate(t, nifitest.Config{}, func(t *testing.T, r *rig) {
			root := r.RootGroupID()
			r.Grant("alice", "/flow", "read")
			for _, name := range nifitest.Names(3) {
				r.Node(name).Stop()
			}
			time.Sleep(time.Minute)
			must(t, r.Node("new").Start())
			if !alone {
				must(t, r.Node("nifi-1").Start())
			}
			time.Sleep(time.Minute)
			r.is("new", "CONNECTED", 0)
			if erased := r.RootGroupID() != root; erased != alone || r.Allowed("alice", "/flow", "read") == alone {
				t.Errorf("alone = %t: flow erased = %t, access = %+v", alone, erased, r.Access())
			}
		})
	}
}
