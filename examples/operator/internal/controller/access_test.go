package controller

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/examples/operator/api/v1alpha1"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

const analysts = `{"access":{
	"users":[{"identity":"CN=admin","roles":["admin"]},{"identity":"alice"}],
	"groups":[{"name":"analysts","members":["alice"],"roles":["reader"]}]}}`

func TestAccessSpecAddsTheNodes(t *testing.T) {
	node, reader := authorizer.RoleNode, authorizer.RoleReader
	declared := []authorizer.User{{Identity: "CN=shared", Roles: []authorizer.Role{reader}}}
	for identity, want := range map[string][]authorizer.User{
		"CN=shared": {{Identity: "CN=shared", Roles: []authorizer.Role{reader, node}}},
		"CN={pod}, O=x": {
			declared[0],
			{Identity: "CN=nifi-0, O=x", Roles: []authorizer.Role{node}},
			{Identity: "CN=nifi-1, O=x", Roles: []authorizer.Role{node}},
		},
	} {
		cluster := newCluster(2)
		cluster.Spec.NodeIdentity, cluster.Spec.Access.Users = identity, declared
		if diff := cmp.Diff(want, accessSpec(cluster).Users); diff != "" {
			t.Errorf("%s: users differ (-want +got):\n%s", identity, diff)
		}
		if len(declared[0].Roles) != 1 {
			t.Errorf("%s: the resource was changed", identity)
		}
	}
}

func TestAccessIsKeptInForce(t *testing.T) {
	f, sim := simulate(t)
	f.create(1)
	mayRead := func() bool { return sim.Allowed("alice", nifi.ResourceFlow, nifi.Read) }
	f.patchSpec(analysts)
	f.awaitReason(v1alpha1.AccessSynced, "InSync")
	if !mayRead() {
		t.Fatal("in sync, but alice may not read the flow")
	}

	check(t, sim.EditAccess(func(a *nifitest.Access) { a.Groups[0].Members = nil }))
	f.await("the drift to be undone", mayRead)

	var before, after corev1.ConfigMap
	f.get("nifi-access", &before)
	f.patchSpec(`{"access":{"groups":[{"name":"analysts","roles":["boss"]}]}}`)
	f.awaitReason(v1alpha1.AccessSynced, "InvalidSpec")
	f.awaitOneWarning("InvalidSpec", "boss")
	if f.get("nifi-access", &after); after.Data[specKey] != before.Data[specKey] {
		t.Errorf("init containers were given an invalid spec: %s", after.Data[specKey])
	}

	f.patchSpec(`{"access":{"users":null,"groups":null,"remove":{"users":["CN=admin"]}}}`)
	f.awaitReason(v1alpha1.AccessSynced, "LockOut")
	if f.get("nifi-access", &after); after.Data[specKey] != before.Data[specKey] {
		t.Errorf("init containers were given a spec that locks out: %s", after.Data[specKey])
	}

	const barsAlice = `"expect":[{"resource":"/counters","action":"read","cannot":{"users":["alice"]}}]`
	f.patchSpec(`{"access":{"remove":null,"users":[{"identity":"alice","grants":[{"resource":"/counters","action":"read"}]}],` + barsAlice + `}}`)
	f.awaitReason(v1alpha1.AccessSynced, "UnmetExpectation")
	if f.get("nifi-access", &after); after.Data[specKey] != before.Data[specKey] {
		t.Errorf("init containers were given a spec that fails its expectations: %s", after.Data[specKey])
	}
	f.patchSpec(`{"access":{"users":null}}`)
	f.awaitReason(v1alpha1.AccessSynced, "InSync")
	if f.get("nifi-access", &after); strings.Contains(after.Data[specKey], "expect") {
		t.Errorf("init containers were given expectations, which need a flow: %s", after.Data[specKey])
	}

	const temps = `["temp-1","temp-2","temp-3","temp-4","temp-5","temp-6"]`
	f.patchSpec(`{"access":{"users":[{"identity":"temp-1"},{"identity":"temp-2"},{"identity":"temp-3"},{"identity":"temp-4"},{"identity":"temp-5"},{"identity":"temp-6"}]}}`)
	f.awaitReason(v1alpha1.AccessSynced, "InSync")
	f.patchSpec(`{"access":{"users":null,"owns":{"users":["temp-*"]}}}`)
	f.awaitReason(v1alpha1.AccessSynced, "TooManyRemovals")
	f.patchSpec(`{"access":{"remove":{"users":` + temps + `}}}`)
	f.awaitReason(v1alpha1.AccessSynced, "InSync")
	if f.get("nifi-access", &after); strings.Contains(after.Data[specKey], "owns") {
		t.Errorf("init containers were given ownership, which stale files may refuse: %s", after.Data[specKey])
	}
}

// loseUsersFile leaves the users that NiFi seeds, under the ids that it derives.
func loseUsersFile(a *nifitest.Access) {
	seeded := map[string]string{"CN=admin": "62e8d790-ce06-369b-914f-9de64907fbdd", "CN=nifi-0": "7fbdf8e6-2082-3a21-b863-c93c08b194e7"}
	a.Groups = nil
	a.Users = slices.DeleteFunc(a.Users, func(u nifitest.User) bool { return seeded[u.Identity] == "" })
	for i, user := range a.Users {
		a.Users[i].ID = seeded[user.Identity]
		for _, policy := range a.Policies {
			if member := slices.Index(policy.Users, user.ID); member >= 0 {
				policy.Users[member] = seeded[user.Identity]
			}
		}
	}
}

func TestAWipeNeverReplacesTheSnapshot(t *testing.T) {
	f, sim := simulate(t)
	f.create(1)
	f.patchSpec(analysts)
	sim.Grant("added-by-hand", nifi.ResourceFlow, nifi.Read)
	var secret corev1.Secret
	remembered := func() bool {
		f.get("nifi-snapshot", &secret)
		return bytes.Contains(secret.Data[snapshotKey], []byte("added-by-hand"))
	}
	f.awaitReason(v1alpha1.AccessSynced, "InSync")
	f.await("a snapshot with everyone", remembered)
	if len(secret.OwnerReferences) > 0 {
		t.Error("the snapshot would be deleted with the resource")
	}

	f.stopOperator()
	check(t, sim.EditAccess(loseUsersFile))
	f.startOperator()
	f.awaitReason(v1alpha1.SnapshotSaved, "Wiped")
	f.awaitOneWarning("Wiped", "nifi-snapshot")
	f.await("the spec to be applied again", func() bool { return sim.Allowed("alice", nifi.ResourceFlow, nifi.Read) })

	// The cluster no longer looks wiped now, but has lost a user all the same.
	f.scale(2)
	f.awaitReason(v1alpha1.SnapshotSaved, "Wiped")
	if !remembered() {
		t.Fatal("the snapshot was replaced")
	}

	check(t, f.kube.Delete(t.Context(), &secret))
	f.awaitReason(v1alpha1.SnapshotSaved, "Saved")
	if remembered() {
		t.Error("the new snapshot is not of the present state")
	}
}
