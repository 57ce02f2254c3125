package scale_test

import (
	"errors"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/scale"
)

// changesDuring returns what NiFi and the platform were asked to change, as a plan lists it.
func (w *world) changesDuring(do func()) (changes []scale.Change) {
	names, calls := map[string]string{}, len(w.Calls())
	for _, node := range w.cluster.Nodes() {
		names[node.ID] = node.Name
	}
	w.cluster.ClearRequests()
	do()
	for _, request := range w.cluster.Requests() {
		change := scale.Change{Name: names[path.Base(request.Path)], Action: drain.ActionDelete}
		for state, action := range map[nifi.NodeState]scale.Action{
			nifi.Disconnecting: drain.ActionDisconnect, nifi.Offloading: drain.ActionOffload, nifi.Connecting: drain.ActionConnect,
		} {
			if strings.Contains(request.Body, `"`+string(state)+`"`) {
				change.Action = action
			}
		}
		if request.Method != http.MethodGet {
			changes = append(changes, change)
		}
	}
	for _, call := range w.Calls()[calls:] {
		words := strings.Fields(call)
		change := scale.Change{Name: strings.TrimPrefix(words[1], "CN="), Action: scale.Action(words[0])}
		if len(words) > 2 {
			change.Action = scale.ActionStopEmpty
		}
		changes = append(changes, change)
	}
	slices.SortStableFunc(changes, func(a, b scale.Change) int { return strings.Compare(a.Name, b.Name) })
	return changes
}

// TestPlanForetellsEachStep plans before every step of a cluster's eventful life.
func TestPlanForetellsEachStep(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		s, seen := w.scaler(scale.Options{Rescue: true, ReconnectAfter: time.Minute}), map[scale.Action]bool{}
		converge := func(wanted []scale.Instance) {
			for status := (scale.Status{}); !status.Done() && !t.Failed(); time.Sleep(status.RetryAfter) {
				var plan scale.Plan
				var err error
				events := len(w.events)
				expect(w, "changes of a plan", w.changesDuring(func() { plan, err = s.Plan(w.Context(), wanted) }))
				w.must(err)
				expect(w, "events of a plan", w.events[events:])
				expect(w, "changes of a step", w.changesDuring(func() { status, _ = s.Step(w.Context(), wanted) }), plan.Changes...)
				if plan.Status.String() != status.String() {
					t.Errorf("planned %q, and the step gave %q", plan.Status, status)
				}
				for _, change := range plan.Changes {
					seen[change.Action] = true
				}
			}
		}
		w.cluster.Node("nifi-2").Enqueue(5000)
		converge(instances(0, 1, 3, 4))
		w.disconnect("nifi-3")
		converge(instances(0, 1, 3, 4))
		w.Edit("nifi-1", func(i *scale.Instance) { i.Outdated = true })
		converge(instances(0, 1, 3, 4))
		w.strand("nifi-4")
		time.Sleep(time.Minute)
		converge(instances(0, 1, 3))
		if len(seen) != 8 {
			t.Errorf("the plans held only %v", seen)
		}
	})
}

func TestPlanStartsNoTimer(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.vanish("nifi-2")
		time.Sleep(time.Minute)
		s := w.scaler(scale.Options{})
		for range 2 {
			plan, err := s.Plan(w.Context(), instances(0, 1))
			w.must(err)
			expect(w, "changes", plan.Changes)
			time.Sleep(time.Hour)
		}
		if _, err := s.Plan(w.Context(), nil); !errors.Is(err, nifi.ErrInvalid) {
			t.Errorf("Plan(nil) = %v, want ErrInvalid", err)
		}
	})
}
