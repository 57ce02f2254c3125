package authorizer_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// nifikopSpec has what nifikop grants to its three groups, to itself and to a node.
func nifikopSpec() authorizer.Spec {
	grants := func(readable, writable string) (all []authorizer.Grant) {
		for i, action := range []nifi.Action{nifi.Read, nifi.Write} {
			for resource := range strings.FieldsSeq(strings.ReplaceAll([]string{readable, writable}[i], "ROOT", "process-groups/root")) {
				all = append(all, authorizer.Grant{Resource: nifi.Resource(resource), Action: action})
			}
		}
		return all
	}
	const (
		controller = "/flow /controller /restricted-components /policies /tenants "
		global     = controller + "/parameter-contexts /provenance /site-to-site /proxy /counters "
		data       = "/data/ROOT /provenance-data/ROOT "
	)
	return authorizer.Spec{
		Users: []authorizer.User{
			{Identity: "controller", Grants: grants(controller, controller)},
			{Identity: "node", Grants: grants("/proxy", "/proxy")},
			{Identity: "boss"}, {Identity: "viewer"},
		},
		Groups: []authorizer.Group{
			{Name: "admins", Members: []string{"boss"}, Grants: grants(global+data+"/system /ROOT", global+"/ROOT /operation/ROOT /data/ROOT")},
			{Name: "readers", Members: []string{"viewer"}, Grants: grants(global+data+"/system /ROOT /operation/ROOT", "")},
			{Name: "nodes", Members: []string{"node"}, Grants: grants(data+"/proxy", data)},
		},
	}
}

func TestNifikopsGrantsAreAcceptedWithWarnings(t *testing.T) {
	original := nifikopSpec()
	if err := original.Validate(); !errors.Is(err, authorizer.ErrInvalidSpec) {
		t.Errorf("Validate() = %v, want a refusal", err)
	}
	spec, warnings := original.WithoutUncheckedGrants()
	var ignored []string
	for _, warning := range warnings {
		what, _, _ := strings.Cut(warning.String(), " is ignored: NiFi checks only ")
		ignored = append(ignored, what)
	}
	if diff := cmp.Diff([]string{
		`user "controller": read on /restricted-components`, `user "controller": write on /flow`, `user "node": read on /proxy`,
		`group "admins": read on /restricted-components`, `group "admins": read on /proxy`,
		`group "admins": write on /flow`, `group "admins": write on /provenance`, `group "admins": write on /site-to-site`,
		`group "readers": read on /restricted-components`, `group "readers": read on /proxy`, `group "readers": read on /operation/process-groups/root`,
		`group "nodes": read on /proxy`, `group "nodes": write on /provenance-data/process-groups/root`,
	}, ignored) + cmp.Diff(nifikopSpec(), original); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	cluster := nifitest.NewForTest(t, nifitest.Config{})
	must(authorizer.Reconcile(t.Context(), authorizer.Live(must(cluster.Client())(t)), spec, authorizer.Options{}))(t)
	for _, group := range original.Groups {
		for _, g := range group.Grants {
			if checked := slices.Contains(g.Resource.Actions(), g.Action); cluster.Allowed(group.Members[0], g.Resource, g.Action) != checked {
				t.Errorf("%s holds %s on %s: want %t", group.Name, g.Action, g.Resource, checked)
			}
		}
	}
}

func TestOnlyUncheckedGrantsAreLeftOut(t *testing.T) {
	mistakes := []authorizer.Grant{{Resource: "/flwo", Action: nifi.Write}, {Resource: nifi.ResourceFlow, Action: "wirte"}}
	spec, warnings := authorizer.Spec{
		Exclusive: append(slices.Clone(mistakes), authorizer.Grant{Resource: nifi.ResourceFlow, Action: "WRITE"}),
		Remove:    authorizer.Removals{Grants: []authorizer.Revocation{{User: "ann", Resource: nifi.ResourceFlow, Action: nifi.Write}}},
	}.WithoutUncheckedGrants()
	if !cmp.Equal(spec.Exclusive, mistakes) || len(spec.Remove.Grants) > 0 || len(warnings) != 2 {
		t.Errorf("kept %+v, with the warnings %v", spec, warnings)
	}
}
