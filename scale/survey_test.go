package scale

import (
	"maps"
	"testing"

	"github.com/nifikit/nifikit/nifi"
)

func TestSurveyTiesMembersToInstances(t *testing.T) {
	member := nifi.Node{ID: "1", Address: "host:1", State: nifi.Connected}
	at := func(name string, state State) Instance { return Instance{Name: name, Address: "HOST:1", State: state} }
	for name, tt := range map[string]struct {
		wanted, listed []Instance
		members        nifi.Nodes
		want           map[string]string // member ids by name
	}{
		"a reused address is the running one's": {
			[]Instance{at("next", "")}, []Instance{at("old", Stopping), at("current", Running)}, nifi.Nodes{member},
			map[string]string{"next": "", "old": "", "current": "1"},
		},
		"or else the wanted one's": {
			[]Instance{at("next", "")}, []Instance{at("old", Stopped)}, nifi.Nodes{member}, map[string]string{"next": "1"},
		},
		"an address that NiFi lists twice": {
			nil, []Instance{at("a", Running)}, nifi.Nodes{{ID: "0", Address: "host:1", State: nifi.Disconnected}, member},
			map[string]string{"a": "1", "host:1": "0"},
		},
		"the provider knows the address better": {
			[]Instance{{Name: "a", Address: "guess:1"}}, []Instance{at("a", Running)}, nifi.Nodes{member}, map[string]string{"a": "1"},
		},
		"a kept volume is no node": {nil, []Instance{at("old", Stopped)}, nil, nil},
	} {
		got := make(map[string]string)
		for _, n := range newSurvey(tt.wanted, tt.listed, tt.members, Options{}).nodes {
			got[n.Name] = n.member.ID
		}
		if !maps.Equal(got, tt.want) {
			t.Errorf("%s: got %v, want %v", name, got, tt.want)
		}
	}
}
