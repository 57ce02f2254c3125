package authorizer_test

import (
	"fmt"
	"testing"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func TestRemovingANameThatAURLGarbles(t *testing.T) {
	for _, name := range []string{"bob+ops@example.com", "Zoe\u0308"} {
		w := liveWorld(t, nifitest.Config{})
		w.cluster.Grant(name, nifi.ResourceFlow, nifi.Read)
		w.apply(fmt.Sprintf("remove: {users: [%q]}", name))
		if w.cluster.Allowed(name, nifi.ResourceFlow, nifi.Read) {
			t.Errorf("%q keeps its access", name)
		}
	}
}

func TestAPolicyWithAGarbledIDIsReadByItsResource(t *testing.T) {
	w := liveWorld(t, nifitest.Config{})
	w.edit(func(a *nifitest.Access) {
		a.Policies = append(a.Policies, nifitest.Policy{ID: "p+q", Resource: nifi.ResourceCounters, Action: nifi.Read, Users: []string{a.Users[0].ID}})
	})
	if got, want := w.snapshot().Info().Policies, len(w.access().Policies); got != want {
		t.Errorf("the snapshot has %d policies, want %d", got, want)
	}
}
