package nifi_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jarcoal/httpmock"

	"github.com/nifikit/nifikit/nifi"
)

const noCoordinator = "Cannot replicate: no Cluster Coordinator elected"

func TestATroubledNodeCostsABoundedDelayOnce(t *testing.T) {
	for name, trouble := range map[string]httpmock.Responder{
		"dead":              refuse,
		"starting":          hang,
		"disconnected":      ok(detached),
		"outdated policies": fail(403, denied),
		"wrong host":        fail(421, ""),
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newScript(t, "a", "b")
				s.on("a GET "+summaryPath, trouble)
				s.on("a GET "+clusterPath, trouble)
				s.on("b GET /tenants/users", ok(noUsers))
				c := s.client()
				var waited time.Duration
				for range 5 {
					began := time.Now()
					must(c.Users(t.Context()))(t)
					waited += time.Since(began)
					time.Sleep(time.Minute)
				}
				if waited > 5*time.Second {
					t.Errorf("the calls waited %v", waited)
				}
				s.wantCount("a GET "+summaryPath, 1)
			})
		})
	}
}

func TestShortDeadlinesStillGetPastAHangingNode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScript(t, "a", "b")
		s.on("a GET "+summaryPath, hang)
		s.on("b GET /tenants/users", ok(noUsers))
		c := s.client()
		for _, want := range []error{context.DeadlineExceeded, nil} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			wantIs(t, errOf(c.Users(ctx)), want)
			cancel()
		}
	})
}

func TestANodeThatLeavesIsNotTrustedForLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScript(t, "a", "b")
		s.on("a GET "+summaryPath, ok(connected), ok(detached))
		s.on("a GET /tenants/users", ok(noUsers))
		s.on("b GET /tenants/users", ok(`{"users":[`+user("new")+`]}`))
		c := s.client()
		for range 4 { // stale 200s must not renew the trust
			must(c.Users(t.Context()))(t)
			time.Sleep(500 * time.Millisecond)
		}
		wantEqual(t, len(must(c.Users(t.Context()))(t)), 1)
	})
}

func TestConcurrentCallsShareOneProbe(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScript(t, "a")
		s.on("a GET "+summaryPath, ok(connected).Delay(time.Second))
		s.on("a GET /tenants/users", ok(noUsers))
		c := s.client()
		concurrently(t, 20, func(int) error { return errOf(c.Users(t.Context())) })
		s.wantCount(summaryPath, 1)
	})
}

func concurrently(t *testing.T, n int, call func(i int) error) {
	t.Helper()
	errs := make([]error, n)
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { errs[i] = call(i) })
	}
	wg.Wait()
	wantIs(t, errors.Join(errs...), nil)
}

func TestAnElectionIsWaitedOutAndCreatesNothingTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScript(t, "a")
		s.on("a POST /tenants/users", fail(503, noCoordinator), fail(503, noCoordinator), fail(201, user("u")))
		wantEqual(t, must(s.client().CreateUser(t.Context(), "bob"))(t).ID, "u")
		s.wantCount("POST", 3)
	})
}

func TestASilentNodeDoesNotSlowTheWaitForAnElection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScript(t, "a", "b")
		s.on("a GET "+summaryPath, hang)
		s.on("b GET /tenants/users", fail(503, noCoordinator), fail(503, noCoordinator), fail(503, noCoordinator), ok(noUsers))
		must(s.client().Users(t.Context()))(t)
		if probes := len(s.matching("a GET")); probes > 2 {
			t.Errorf("the silent node was asked %d times", probes)
		}
	})
}

func TestRetriesEnd(t *testing.T) {
	for name, tt := range map[string]struct {
		respond  httpmock.Responder
		deadline time.Duration
		want     []error
		min, max time.Duration
	}{
		"unavailable":  {fail(503, noCoordinator), time.Hour, []error{nifi.ErrUnavailable}, 55 * time.Second, time.Minute},
		"nobody there": {refuse, time.Hour, []error{nifi.ErrUnreachable}, 0, 3 * time.Second},
		"denied":       {fail(403, denied), time.Hour, []error{nifi.ErrForbidden}, 0, 0},
		"deadline":     {fail(503, noCoordinator), 3 * time.Second, []error{nifi.ErrUnavailable, context.DeadlineExceeded}, 0, 3 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newScript(t, "a")
				s.on("a GET /tenants/users", tt.respond)
				ctx, cancel := context.WithTimeout(t.Context(), tt.deadline)
				defer cancel()
				began := time.Now()
				_, err := s.client().Users(ctx)
				for _, want := range tt.want {
					wantIs(t, err, want)
				}
				if took := time.Since(began); took < tt.min || took > tt.max {
					t.Errorf("gave up after %v, want %v to %v", took, tt.min, tt.max)
				}
			})
		})
	}
}

func TestOurOwnTimeoutIsNotTheCallersDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScript(t, "a")
		s.on("a GET "+summaryPath, hang)
		_, err := s.client().Users(t.Context())
		wantIs(t, err, nifi.ErrUnreachable, "timed out")
		wantEqual(t, errors.Is(err, context.DeadlineExceeded), false)
	})
}

func TestAnEndedContextSendsNothing(t *testing.T) {
	s := newScript(t, "a")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	wantIs(t, errOf(s.client().CreateUser(ctx, "bob")), context.Canceled)
	s.wantCount("", 0)
}

func TestAnUntrustedForwarderIsPassedOver(t *testing.T) {
	s := newScript(t, "a", "b")
	s.on("a POST /tenants/users", fail(403, "Authentication Proxy Server not trusted"))
	s.on("b POST /tenants/users", fail(201, user("u")))
	must(s.client().CreateUser(t.Context(), "bob"))(t)
}

func TestWithoutReadOnFlow(t *testing.T) {
	s := newScript(t, "a")
	s.on("a GET "+summaryPath, fail(403, denied))
	s.on("a GET /tenants/users", ok(noUsers))
	s.on("a POST /tenants/users", fail(201, user("u")))

	s.on("a GET "+clusterPath, ok(cluster("a CONNECTED")))
	must(s.client().Users(t.Context()))(t)

	s.on("a GET "+clusterPath, fail(403, denied))
	wantIs(t, errOf(s.client().Users(t.Context())), nifi.ErrForbidden, "read on /flow")
	must(s.client().CreateUser(t.Context(), "bob"))(t)
	s.wantCount("GET /tenants/users", 1)
}

func TestAClientGivenOnlyTheLeavingNodeFindsTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScript(t, "a")
		s.on("a GET "+summaryPath, ok(connected), hang)
		s.on("a GET "+clusterPath, ok(cluster("a CONNECTED", "b CONNECTED")))
		s.on("b GET "+summaryPath, ok(connected))
		s.on("b GET "+clusterPath, ok(cluster("a DISCONNECTED", "b CONNECTED")))
		c := s.client()
		for _, want := range []nifi.NodeState{nifi.Connected, nifi.Disconnected, nifi.Disconnected} {
			wantEqual(t, must(c.Nodes(t.Context()))(t)[0].State, want)
			time.Sleep(time.Minute)
		}
		s.wantCount("a GET "+summaryPath, 2)
	})
}

func TestANodeIsAvoidedBeforeItLearnsOfItsDisconnection(t *testing.T) {
	s := newScript(t, "a", "b")
	s.on("a PUT "+clusterPath+"/nodes/id-a", ok(`{"node":`+member("a DISCONNECTED")+`}`))
	s.on("b GET /tenants/users", ok(noUsers))
	c := s.client()
	must(c.DisconnectNode(t.Context(), "id-a"))(t)
	must(c.Users(t.Context()))(t)
}

func TestStandalone(t *testing.T) {
	s := newScript(t, "a")
	s.on("a GET "+summaryPath, ok(standalone))
	s.on("a GET /tenants/users", ok(noUsers))
	c := s.client()
	must(c.Users(t.Context()))(t)
	wantEqual(t, must(c.Summary(t.Context()))(t), nifi.Summary{})
	wantIs(t, errOf(c.Nodes(t.Context())), nifi.ErrNotClustered)
	wantIs(t, errOf(c.Load(t.Context())), nifi.ErrNotClustered)
	wantIs(t, c.DeleteNode(t.Context(), "x"), nifi.ErrNotClustered)
}
