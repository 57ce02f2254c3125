package home

import (
	"strings"
	"testing"

	"github.com/nifikit/nifikit/nifi"
)

// describe lists what each tenant is granted.
func describe(seed Seed) map[string]string {
	grants := map[string]string{}
	for _, g := range seed.Grants {
		grants[g.User+g.Group] = strings.TrimSpace(grants[g.User+g.Group] + " " + string(g.Action[:1]) + string(g.Resource))
	}
	for _, m := range seed.Members {
		grants[m.User] += "in " + m.Group
	}
	return grants
}

func TestSeed(t *testing.T) {
	const (
		data       = "r/data/process-groups/X w/data/process-groups/X"
		canvas     = data + " r/process-groups/X w/process-groups/X "
		restricted = "w/restricted-components "
		manage     = "r/tenants w/tenants r/policies w/policies r/controller w/controller"
	)
	config := managed(fileTenants(), "file", "Initial Admin Identity", "admin", "Initial Admin Group", "ops", "Node Identity 1", "n1", "Node Group", "nodes")
	for _, tt := range []struct {
		version, root string
		want          map[string]string
	}{
		{"1.28.1", "", map[string]string{"admin": "r/flow " + restricted + manage, "n1": "w/proxy", "nodes": "w/proxy"}},
		{"2.4.0", "X", map[string]string{
			"admin": "r/flow " + canvas + restricted + manage, "n1": "w/proxy " + data + " r/controller", "nodes": "w/proxy " + data,
		}},
		{"2.6.0", "", map[string]string{"admin": "in ops", "ops": "r/flow " + restricted + manage, "n1": "w/proxy r/controller", "nodes": "w/proxy"}},
		{"2.10.0-SNAPSHOT", "", map[string]string{"admin": "in ops", "ops": "r/flow " + manage, "n1": "w/proxy r/controller", "nodes": "w/proxy"}},
	} {
		t.Run(tt.version, func(t *testing.T) {
			h := open(t, install(t, managedProperties, config, "nifi-framework-nar-"+tt.version+".nar"))
			assertEqual(t, tt.want, describe(h.Seed(tt.root)))
		})
	}
}

func TestTheAdminJoinsNoGroupOfAnotherProvider(t *testing.T) {
	h := Home{Admin: "admin", AdminGroup: "ops", OtherProviders: []string{"ldap"}, editsTenants: true}
	got := describe(h.Seed(""))
	if got["admin"] != got["ops"] || !strings.Contains(got["admin"], "w/policies") {
		t.Errorf("seed = %v, want the same grants for both", got)
	}
}

func TestPolicyID(t *testing.T) {
	before, after := Home{Version: nifi.Version{Major: 2, Minor: 6}}, Home{Version: nifi.Version{Major: 2, Minor: 7}}
	assertEqual(t, "f99bccd1-a30e-3e4a-98a2-dbc708edc67f", before.PolicyID(nifi.ResourceFlow, nifi.Read))
	assertEqual(t, "287edf48-da72-359b-8f61-da5d4c45a270", before.PolicyID(nifi.ResourceProxy, nifi.Write))
	assertEqual(t, "677da9b4-f662-33a8-995d-104872e8df9c", after.PolicyID(nifi.ResourceFlow, nifi.Read))
}
