package scale_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
	"github.com/nifikit/nifikit/scale"
)

func TestIdleStepMakesTheSameRequestsAtAnySize(t *testing.T) {
	for _, size := range []int{3, 300} {
		inWorld(t, size, func(w *world) {
			wanted, err := w.List(w.Context())
			w.must(err)
			lists := 0
			s := w.scalerOn(overridden{list: func(ctx context.Context) ([]scale.Instance, error) {
				lists++
				return w.List(ctx)
			}}, scale.Options{})
			for step := 1; step <= 3; step++ {
				w.cluster.ClearRequests()
				status, err := s.Step(w.Context(), wanted)
				if err != nil || !status.Done() || len(status.Nodes) != size || lists != step {
					w.Fatalf("%d nodes: Step() = %q, %v after %d listings", size, status, err, lists)
				}
				var requests []string
				for _, request := range w.cluster.Requests() {
					requests = append(requests, request.Method+" "+request.Path)
				}
				expect(w, "requests", requests, "GET /flow/cluster/summary", "GET /controller/cluster")
				time.Sleep(status.RetryAfter)
			}
			expect(w, "events", w.events)
		})
	}
}

func TestBadWantedListIsRefused(t *testing.T) {
	for cause, wanted := range map[string][]scale.Instance{
		"it is empty":       nil,
		"blank":             {{Name: " "}},
		"control character": {{Name: "a\nb"}},
		"twice":             instances(0, 0),
		"both have":         {instance(0), {Name: "twin", Address: "NIFI-0:8443"}},
		`"nifi-0" of`:       {{Name: "a", Address: "nifi-0"}},
		`:8443" of "a"`:     {{Name: "a", Address: "https://nifi-0:8443"}},
		`:http" of "a"`:     {{Name: "a", Address: "nifi-0:http"}},
		`" nifi-0:1" of`:    {{Name: "a", Address: " nifi-0:1"}},
	} {
		inWorld(t, 2, func(w *world) {
			status, err := w.scaler(scale.Options{}).Run(w.within(time.Hour), wanted)
			if !errors.Is(err, nifi.ErrInvalid) || !strings.Contains(err.Error(), cause) || status.Done() || status.RetryAfter <= 0 {
				w.Errorf("Run() = %+v, %v, want ErrInvalid that says %q", status, err, cause)
			}
			expect(w, "requests", w.cluster.Requests())
		})
	}
}

func TestOutageCausesNoEventAndNoStop(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		s := w.scaler(scale.Options{AbandonAfter: time.Second, ReconnectAfter: time.Second})
		w.converge(s, instances(0, 1, 2))
		remove := w.cluster.Intercept(func(nifitest.Request) nifitest.Fault { return nifitest.Fault{Drop: true} })
		status, err := s.Step(w.Context(), instances(0, 1))
		if !errors.Is(err, nifi.ErrUnreachable) {
			w.Errorf("Step() = %v, want ErrUnreachable", err)
		}
		w.expectNode(status, "nifi-0", scale.PhaseUnknown, "")
		w.expectNode(w.stepFor(30*time.Minute, s, instances(0, 1)), "nifi-2", scale.PhaseUnknown, "")
		remove()
		w.converge(s, instances(0, 1, 2))
		expect(w, "calls", w.Calls())
		expect(w, "events", w.events)
	})
}

func TestWriteThatHangsDoesNotHoldUpGrowth(t *testing.T) {
	inWorld(t, 2, func(w *world) {
		w.cluster.Intercept(func(r nifitest.Request) nifitest.Fault {
			if r.Method == http.MethodPut {
				return nifitest.Fault{Delay: time.Hour}
			}
			return nifitest.Fault{}
		})
		began := time.Now()
		status, err := w.scaler(scale.Options{}).Step(w.Context(), instances(0, 2))
		if took := time.Since(began); err == nil || took > 20*time.Second {
			w.Errorf("Step() = %v after %s, want an error within 20s", err, took)
		}
		w.expectNode(status, "nifi-1", scale.PhaseBlocked, scale.ReasonRequestFailed)
		expect(w, "calls", w.Calls(), "admit CN=nifi-2", "start nifi-2")
	})
}

func TestStepIsBoundedBesideADeadPeer(t *testing.T) {
	inWorld(t, 4, func(w *world) {
		w.cluster.Node("nifi-2").Enqueue(100)
		w.disconnect("nifi-2")
		w.Edit("nifi-1", func(i *scale.Instance) { i.Outdated = true })
		w.kill("nifi-3", scale.Running)
		s := w.scaler(scale.Options{})
		for end := time.Now().Add(time.Minute); time.Now().Before(end); time.Sleep(time.Second) {
			began := time.Now()
			status, _ := s.Step(w.Context(), instances(0, 1, 3))
			if took := time.Since(began); took > 25*time.Second {
				w.Errorf("Step() = %q after %s", status, took)
			}
		}
		expect(w, "calls", w.Calls(), "stop nifi-2 empty")
	})
}

func TestCanceledStepBlamesNoNode(t *testing.T) {
	inWorld(t, 1, func(w *world) {
		ctx, cancel := context.WithCancel(w.Context())
		defer cancel()
		s := w.scaler(scale.Options{Admit: func(ctx context.Context, identity string) error {
			cancel()
			return w.Admit(ctx, identity)
		}})
		if _, err := s.Step(ctx, instances(0, 1)); !errors.Is(err, context.Canceled) {
			w.Errorf("Step() = %v, want it canceled", err)
		}
		status, err := s.Step(w.Context(), instances(0, 1))
		w.must(err)
		w.expectNode(status, "nifi-1", scale.PhaseStarting, "")
		expect(w, "events", w.phases("nifi-1"), scale.PhaseStarting)
	})
}

func TestConcurrentStepsTakeTurns(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		s := w.scaler(scale.Options{})
		var callers sync.WaitGroup
		for range 8 {
			callers.Go(func() {
				if _, err := s.Run(w.Context(), instances(0, 1, 3)); err != nil {
					w.Error(err)
				}
			})
		}
		callers.Wait()
		expect(w, "calls", w.Calls(), "admit CN=nifi-3", "start nifi-3", "stop nifi-2 empty")
		expect(w, "events", w.phases("nifi-2"), scale.PhaseDraining, scale.PhaseStopping, scale.PhaseRemoved)
	})
}

func TestStepDoesNotOutwaitItsContextForATurn(t *testing.T) {
	inWorld(t, 1, func(w *world) {
		s := w.scalerOn(overridden{list: func(ctx context.Context) ([]scale.Instance, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		}}, scale.Options{})
		go s.Step(w.Context(), instances(0)) //nolint:errcheck // it only holds the turn
		time.Sleep(time.Second)
		if _, err := s.Step(w.within(time.Second), instances(0)); !errors.Is(err, context.DeadlineExceeded) {
			w.Errorf("Step() = %v, want the deadline", err)
		}
	})
}

func TestStatusAsTextAndJSON(t *testing.T) {
	status := scale.Status{RetryAfter: time.Second, Nodes: []scale.NodeStatus{
		{Name: "a", Wanted: true, Member: nifi.Connected, Phase: scale.PhaseReady, Message: "connected"},
		{Name: "b", Phase: scale.PhaseBlocked, Reason: scale.ReasonRequestFailed, Message: "no\x1b[2J"},
	}}
	if got, want := status.String(), `1 ready; b: blocked: no\x1b[2J`; got != want {
		t.Errorf("String() = %q, want %q", got, want)
	}
	got, err := json.Marshal(status)
	want := `{"nodes":[{"name":"a","wanted":true,"member":"CONNECTED","phase":"ready","message":"connected"},` +
		`{"name":"b","wanted":false,"phase":"blocked","reason":"requestFailed","message":"no\u001b[2J"}],"retryAfter":1000000000}`
	if err != nil || string(got) != want {
		t.Errorf("JSON = %s, %v, want %s", got, err, want)
	}
}
