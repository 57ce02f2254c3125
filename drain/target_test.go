package drain

import (
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func TestUnlistedNames(t *testing.T) {
	for _, tt := range []struct {
		member, name, address string
		asked                 bool
	}{
		{"nifi-0.nifi.svc:8443", "nifi-2", "nifi-2.nifi.svc:8443", true},
		{"nifi-0.nifi.svc:8443", "nifi-2:9443", "nifi-2.nifi.svc:9443", true},
		{"nifi-0.nifi.svc:8443", "nifi-2.NIFI.svc", "nifi-2.NIFI.svc:8443", true},
		{"nifi-0.nifi.svc:8443", "nifi-2.example.org:8443", "nifi-2.example.org:8443", false},
		{"nifi-0.nifi.svc:8443", "192.0.2.2:8443", "192.0.2.2:8443", false},
		{"nifi-0:8443", "nifi-2", "nifi-2:8443", true},
		{"nifi-0:8443", "example.org/x", "example.org/x", false},
		{"nifi-0.nifi.svc:8443", "stranger/x", "stranger/x", false},
		{"nifi-0.nifi.svc:8443", "stranger#:443", "stranger#:443", false},
		{"localhost:8443", "localhost:8445", "localhost:8445", true},
		{"localhost:8443", "nifi-2", "nifi-2", false},
		{"192.0.2.1:8443", "192.0.2.2", "192.0.2.2:8443", true},
		{"192.0.2.1:8443", "nifi-2", "nifi-2", false},
		{"[2001:db8::1]:8443", "2001:db8::2", "[2001:db8::2]:8443", true},
	} {
		members := nifi.Nodes{{ID: "a", Address: tt.member}}
		target := Target{Address: likelyAddress(tt.name, members)}
		if target.Address != tt.address || target.mayAsk(members) != tt.asked {
			t.Errorf("%q beside %s: address %q, asked %t", tt.name, tt.member, target.Address, target.mayAsk(members))
		}
	}
}

func TestResolve(t *testing.T) {
	simulate(t, nifitest.Config{Nodes: []string{"a.east", "a.west", "b.east"}}, func(w *world) {
		want := w.target("b.east")
		for _, name := range []string{"b", " b\n", "b.east", "b.east:8443", want.ID} {
			if got, err := w.Resolve(w.Context(), name); got != want || err != nil {
				t.Errorf("Resolve(%q) = %+v, %v", name, got, err)
			}
		}
		for name, want := range map[string]error{"a": nifi.ErrAmbiguous, "": nifi.ErrInvalid, " ": nifi.ErrInvalid, "b\x00": nifi.ErrInvalid} {
			if _, err := w.Resolve(w.Context(), name); !errors.Is(err, want) {
				t.Errorf("Resolve(%q) = %v, want %v", name, err, want)
			}
		}
	})
}

func TestRepeatByNameSucceedsButAMistypedNameDoesNot(t *testing.T) {
	simulate(t, nifitest.Config{Nodes: []string{"nifi-0.svc", "nifi-1.svc", "nifi-2.svc"}}, func(w *world) {
		w.drain("nifi-2.svc")
		w.ClearRequests()
		for name, want := range map[string]string{"nifi-2": "drained", "nifi-2.svc:8443": "drained", "nifi-22": "notMember"} {
			w.restartCaller(Options{})
			target, err := w.Resolve(w.Context(), name)
			w.must(err)
			w.run(Request{Target: target, Abandon: true}, time.Second, want)
		}
		w.run(Request{}, time.Second, "notMember")
		w.run(Request{Target: Target{Address: "nifi-1.svc:8443"}}, time.Second, "replaced")
		w.wantWrites()
	})
}

func TestStoredTargetStillLoads(t *testing.T) {
	var got Target
	if err := json.Unmarshal([]byte(`{"id":"7f","address":"nifi-2:8443"}`), &got); err != nil || got != (Target{"7f", "nifi-2:8443"}) {
		t.Errorf("target = %+v, %v", got, err)
	}
}
