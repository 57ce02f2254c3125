package nifi_test

import (
	"slices"
	"testing"

	"github.com/nifikit/nifikit/nifi"
)

func TestResourcesAndTheirActions(t *testing.T) {
	r, w, rw := []nifi.Action{nifi.Read}, []nifi.Action{nifi.Write}, []nifi.Action{nifi.Read, nifi.Write}
	for _, tt := range []struct {
		resource nifi.Resource
		text     string
		actions  []nifi.Action
	}{
		{nifi.ResourceFlow, "/flow", r},
		{nifi.ResourceProxy, "/proxy", w},
		{nifi.ResourceTenants, "/tenants", rw},
		{nifi.ResourceTenants.Policies(), "/policies/tenants", rw},
		{nifi.ResourceController.Operation(), "/operation/controller", w},
		{nifi.RestrictedComponents("execute-code"), "/restricted-components/execute-code", w},
		{nifi.ProcessGroup(nifi.RootGroup).Data(), "/data/process-groups/root", rw},
		{nifi.Processor("x").Operation(), "/operation/processors/x", w},
		{nifi.InputPort("x").DataTransfer(), "/data-transfer/input-ports/x", w},
		{nifi.OutputPort("x").ProvenanceData(), "/provenance-data/output-ports/x", r},
		{nifi.Funnel("x").Policies(), "/policies/funnels/x", rw},
		{nifi.Label("x"), "/labels/x", rw},
		{nifi.RemoteProcessGroup("x"), "/remote-process-groups/x", rw},
		{nifi.ControllerService("x"), "/controller-services/x", rw},
		{nifi.ReportingTask("x"), "/reporting-tasks/x", rw},
		{nifi.ParameterContext("x"), "/parameter-contexts/x", rw},
		{nifi.ParameterProvider("x"), "/parameter-providers/x", rw},
		{nifi.Template("x"), "/templates/x", rw},
		{nifi.FlowAnalysisRule("x"), "/controller/flow-analysis-rules/x", rw},
		{nifi.RegistryClient("x"), "/controller/registry-clients/x", rw},
		{nifi.ConnectorResource("x"), "/connectors/x", rw},
	} {
		wantEqual(t, must(nifi.ParseResource(tt.text))(t), tt.resource)
		wantEqual(t, tt.resource.Actions(), tt.actions)
	}
}

func TestParseResourceRefusesWhatGrantsNothing(t *testing.T) {
	for _, text := range []string{
		"", "flow", "/flow/", "/Flow", " /flow", "/nonsense", "/data", "/data/flow", "/policies/policies", "/data/controller", "/process-groups", "/process-groups/",
		"/process-groups/..", "/process-groups/-a", "/process-groups/é", "/process-groups/a/b", "/process-groups/a b", "/process-groups/a\n", "/processors/root",
		"/data/data/processors/x", "/restricted-components/anything",
	} {
		wantIs(t, errOf(nifi.ParseResource(text)), nifi.ErrInvalid)
	}
}

func TestInheritanceChains(t *testing.T) {
	holder := map[string]string{"proc": "child", "child": "top"}
	for _, tt := range []struct {
		chain    []nifi.Resource
		additive bool
	}{
		{[]nifi.Resource{"/processors/proc", "/process-groups/child", "/process-groups/top"}, false},
		{[]nifi.Resource{"/data/process-groups/child", "/data/process-groups/top"}, false},
		{[]nifi.Resource{"/controller-services/proc", "/process-groups/child", "/process-groups/top"}, false},
		{[]nifi.Resource{"/controller-services/outside", "/controller"}, false},
		{[]nifi.Resource{"/parameter-contexts/x", "/parameter-contexts", "/controller"}, false},
		{[]nifi.Resource{"/operation/controller-services/outside", "/operation/controller"}, false},
		{[]nifi.Resource{"/operation/reporting-tasks/x", "/operation/controller"}, false},
		{[]nifi.Resource{"/operation/parameter-providers/x", "/operation/controller"}, false},
		{[]nifi.Resource{"/connectors/x", "/connectors"}, false},
		{[]nifi.Resource{"/operation/connectors/x", "/operation/connectors"}, false},
		{[]nifi.Resource{"/data/connectors/x", "/data/connectors"}, false},
		{[]nifi.Resource{"/policies/connectors/x", "/policies/connectors", "/policies"}, true},
		{[]nifi.Resource{"/policies/flow", "/policies"}, true},
		{[]nifi.Resource{"/data-transfer/input-ports/proc"}, false},
		{[]nifi.Resource{"/policies"}, false},
		{[]nifi.Resource{"/policies/process-groups/child", "/policies/process-groups/top", "/policies"}, true},
		{[]nifi.Resource{"/policies/reporting-tasks/x", "/policies/controller", "/policies"}, true},
		{[]nifi.Resource{"/restricted-components/execute-code", "/restricted-components"}, true},
	} {
		var got []nifi.Resource
		for r, ok := tt.chain[0], true; ok; r, ok = r.Parent(holder[r.ComponentID()]) {
			got = append(got, r)
		}
		wantEqual(t, got, tt.chain)
		wantEqual(t, tt.chain[0].Additive(), tt.additive)
	}
}

func TestWhichReleasesEnforceAResource(t *testing.T) {
	releases := []nifi.Version{{}, {Major: 1, Minor: 28}, {Major: 2, Minor: 8}, {Major: 2, Minor: 9}, {Major: 2, Minor: 10}}
	for resource, want := range map[nifi.Resource][]bool{
		"/operation/controller":                    {true, true, true, true, true},
		"/data-transfer/output-ports/x":            {true, true, true, true, true},
		"/templates/x":                             {true, true, false, false, false},
		"/controller/registry-clients/x":           {true, false, true, true, true},
		"/data/connectors":                         {true, false, false, true, true},
		"/operation/connectors/x":                  {true, false, false, true, true},
		"/restricted-components/execute-code":      {true, true, true, true, false},
		"/data-transfer/processors/x":              {false, false, false, false, false},
		"/data/controller-services/x":              {false, false, false, false, false},
		"/operation/parameter-contexts/x":          {false, false, false, false, false},
		"/operation/controller/registry-clients/x": {false, false, false, false, false},
		"/nonsense":                                {false, false, false, false, false},
	} {
		for i, release := range releases {
			if got := resource.Enforced(release); got != want[i] {
				t.Errorf("%s.Enforced(%v) = %t", resource, release, got)
			}
		}
	}
}

func FuzzResource(f *testing.F) {
	for _, seed := range []string{"/flow", "/data/process-groups/root", "/policies/controller/registry-clients/x", "/a/../b?c"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := nifi.ParseResource(text)
		if err != nil {
			return
		}
		if slices.ContainsFunc([]rune(text), func(c rune) bool { return c <= ' ' || c > 'z' || c == '?' || c == '#' || c == '%' }) {
			t.Errorf("%q is not safe in a URL", text)
		}
		wantEqual(t, r.WithComponentID(r.ComponentID()), r)
	})
}
