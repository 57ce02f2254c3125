package main

import (
	"strings"
	"testing"

	"github.com/nifikit/nifikit/examples/operator/internal/testenv"
)

func TestPlainManifestsAreTheCharts(t *testing.T) {
	copied := t.TempDir()
	output, err := testenv.Shared(t).Shell(t, `mkdir -p '`+copied+`/operator'; cd examples; here=$PWD
		cp -R kubernetes '`+copied+`'; cp -R operator/config '`+copied+`/operator'; cd '`+copied+`'
		rm kubernetes/cluster/* kubernetes/jobs/*; kubernetes/render
		diff -ru "$here/kubernetes" kubernetes; diff -ru "$here/operator/config" operator/config`).CombinedOutput()
	if err != nil {
		t.Errorf("run examples/kubernetes/render: %v\n%s", err, output)
	}
}

func TestTheChartRefusesMistakes(t *testing.T) {
	for values, want := range map[string]string{
		"replica: 2":                         "replica",
		"replicas: 0":                        "/replicas",
		"heap: 2 GB":                         "/heap",
		"access: {users: [{identity: 007}]}": "/access/users/0/identity",
		`properties: {a: "1\nb=2"}`:          "/properties/a",
		"route: {host: a, tls: terminate}":   "route.secretName must name",
		"route: {host: a, kind: Gateway}":    "route.parentRefs must name",
		"{certificates: {issuerRef: {name: ca}}, identities: {admin: 'CN=a, OU=b'}}": "an identity is CN= and a name",

		"access: {users: [{identity: CN=admin}]}":     `adds "CN=admin" itself`,
		"access: {users: [{identity: CN=nifi-node}]}": `adds "CN=nifi-node" itself`,
		"identities: {admin: CN=nifi-node}":           "must differ",

		"access: {remove: {users: [007]}}":                          "/access/remove/users/0",
		"access: {groups: [{name: a, bindings: [{path: [1.10]}]}]}": "/access/groups/0/bindings/0/path/0",
		"access: {owns: {groups: [no]}}":                            "/access/owns/groups/0",
	} {
		cmd := testenv.Shared(t).Shell(t, "helm template nifi examples/kubernetes/chart -f -")
		cmd.Stdin = strings.NewReader(values)
		if output, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(output), want) {
			t.Errorf("%s: %v, %.300s; want a refusal with %q", values, err, output, want)
		}
	}
}

func TestTheChartTakesASpecsOwnNumberAndBooleans(t *testing.T) {
	testenv.Shared(t).Run(t, `echo 'access: {version: 1, groups: [{name: "007", external: false, exactMembers: true, exactGrants: true}]}' |
		helm template nifi examples/kubernetes/chart -f -`)
}

// No snapshot starts while one is under way, even one whose pod can never start.
func TestAStuckSnapshotEnds(t *testing.T) {
	deadline := testenv.Shared(t).Run(t, `helm template nifi examples/kubernetes/chart --show-only templates/cluster/snapshots.yaml |
		kubectl create --dry-run=server -f - -o jsonpath='{.spec.jobTemplate.spec.activeDeadlineSeconds}'`)
	if deadline == "" {
		t.Error("the Job has no deadline")
	}
}
