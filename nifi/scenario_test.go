package nifi_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// onEachVersion runs a test on a simulated cluster of each kind, in virtual time.
func onEachVersion(t *testing.T, test func(t *testing.T, cluster *nifitest.Cluster)) {
	for _, version := range []string{"1.28.1", "2.6.0", "2.11.0"} {
		t.Run(version, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				config := nifitest.Config{Version: version, Passwords: map[string]string{nifitest.Admin: "secret"}, TokenLifetime: time.Minute}
				test(t, must(nifitest.New(config))(t))
			})
		})
	}
}

// everyWrite makes each kind of write once, and leaves only the user robert,
// who may read /counters through the group crew.
func everyWrite(ctx context.Context, c *nifi.Client, leavingID string) error {
	bob, bobErr := c.CreateUser(ctx, "bob")
	eve, eveErr := c.CreateUser(ctx, "eve")
	team, teamErr := c.CreateGroup(ctx, "team", eve)
	spare, spareErr := c.CreatePolicy(ctx, nifi.ResourceProvenance, nifi.Read, eve)
	return errors.Join(bobErr, eveErr, teamErr, spareErr,
		c.AddMembers(ctx, team, bob),
		c.RemoveMembers(ctx, team, eve),
		c.Grant(ctx, nifi.ResourceCounters, nifi.Read, team, eve),
		c.Revoke(ctx, nifi.ResourceCounters, nifi.Read, eve),
		errOf(c.ChangePolicy(ctx, spare, nifi.PolicyChange{Grant: []nifi.Tenant{bob}})),
		errOf(c.RenameUser(ctx, bob, "robert")),
		errOf(c.RenameGroup(ctx, team, "crew")),
		c.DeletePolicy(ctx, spare.ID),
		c.DeleteUser(ctx, eve),
		errOf(c.DisconnectNode(ctx, leavingID)),
		c.DeleteNode(ctx, leavingID),
	)
}

func TestAnyOneRequestMayFail(t *testing.T) {
	for name, fault := range map[string]nifitest.Fault{
		"dropped before": {Drop: true},
		"dropped after":  {Drop: true, After: true},
		"500 before":     {Status: http.StatusInternalServerError},
		"500 after":      {Status: http.StatusInternalServerError, After: true},
		"late reply":     {Delay: time.Hour, After: true},
	} {
		for target, struck := 1, true; struck; target++ {
			t.Run(fmt.Sprint(name, "/", target), func(t *testing.T) {
				struck = false
				synctest.Test(t, func(t *testing.T) { struck = writeEverythingDespite(t, fault, target) })
			})
		}
	}
}

func writeEverythingDespite(t *testing.T, fault nifitest.Fault, target int) (struck bool) {
	cluster := must(nifitest.New(nifitest.Config{}))(t)
	before, seen := cluster.Access(), 0
	cluster.Intercept(func(nifitest.Request) nifitest.Fault {
		if seen++; seen == target {
			return fault
		}
		return nifitest.Fault{}
	})
	wantIs(t, everyWrite(t.Context(), must(cluster.Client())(t), cluster.Node("nifi-2").Status().ID), nil)

	after := cluster.Access()
	added := []int{len(after.Users) - len(before.Users), len(after.Groups) - len(before.Groups), len(after.Policies) - len(before.Policies)}
	wantEqual(t, added, []int{1, 1, 1})
	wantEqual(t, cluster.Allowed("robert", nifi.ResourceCounters, nifi.Read), true)
	wantEqual(t, cluster.Node("nifi-2").Status().State, nifi.NodeState(""))
	return seen >= target
}

func TestALoginOutlivesNodesAndTokens(t *testing.T) {
	onEachVersion(t, func(t *testing.T, cluster *nifitest.Cluster) {
		c := must(cluster.ClientAs("", nifi.WithLogin(nifitest.Admin, "secret")))(t)
		must(c.CreateUser(t.Context(), "first"))(t)
		cluster.Node("nifi-0").Kill() // the coordinator, and the node in use
		must(c.CreateUser(t.Context(), "second"))(t)
		time.Sleep(time.Hour)
		must(c.FindUser(t.Context(), "second"))(t)
	})
}

func TestADisconnectedNodesStaleCopyIsNotRead(t *testing.T) {
	onEachVersion(t, func(t *testing.T, cluster *nifitest.Cluster) {
		reader, writer := must(cluster.Client())(t), must(cluster.Client())(t)
		must(reader.Users(t.Context()))(t)
		must(writer.DisconnectNode(t.Context(), cluster.Node("nifi-0").Status().ID))(t)
		must(writer.CreateUser(t.Context(), "bob"))(t)
		time.Sleep(2 * time.Second)
		must(reader.FindUser(t.Context(), "bob"))(t)
	})
}

func TestBacklogNeverShowsTheFalseZero(t *testing.T) {
	onEachVersion(t, func(t *testing.T, cluster *nifitest.Cluster) {
		c := must(cluster.Client())(t)
		cluster.Node("nifi-2").Enqueue(600)
		node := must(c.DisconnectNode(t.Context(), cluster.Node("nifi-2").Status().ID))(t)
		var known []bool
		for range 20 {
			backlog := must(c.Backlog(t.Context(), node))(t)
			if backlog.Known && backlog.FlowFiles != 600 {
				t.Fatalf("backlog = %+v", backlog)
			}
			known = append(known, backlog.Known)
			time.Sleep(100 * time.Millisecond)
		}
		wantEqual(t, slices.Compact(known), []bool{false, true})
	})
}

func TestRacingWritersLoseNothing(t *testing.T) {
	onEachVersion(t, func(t *testing.T, cluster *nifitest.Cluster) {
		c := must(cluster.Client())(t)
		team := must(c.CreateGroup(t.Context(), "team"))(t)
		cluster.Intercept(func(nifitest.Request) nifitest.Fault { return nifitest.Fault{Delay: 20 * time.Millisecond} })
		concurrently(t, 40, func(i int) error {
			user, err := c.CreateUser(t.Context(), fmt.Sprint("user-", i))
			return errors.Join(err, c.AddMembers(t.Context(), team, user), c.Grant(t.Context(), nifi.ResourceCounters, nifi.Read, user))
		})
		wantEqual(t, len(must(c.FindGroup(t.Context(), "team"))(t).Members), 40)
		wantEqual(t, len(must(c.Policy(t.Context(), nifi.ResourceCounters, nifi.Read))(t).Users), 40)
	})
}
