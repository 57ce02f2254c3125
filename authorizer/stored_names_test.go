package authorizer_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// worldWithName has alice and a user of this name, who may both read /counters.
func worldWithName(t *testing.T, name string) *world {
	t.Helper()
	w := liveWorld(t, nifitest.Config{})
	w.apply(`{users: [{identity: alice}, {identity: odd, grants: [{resource: /flow, action: read}]}],
		groups: [{name: team, members: [alice, odd], grants: [{resource: /counters, action: read}]}]}`)
	w.edit(func(a *nifitest.Access) {
		a.Users[slices.IndexFunc(a.Users, func(u nifitest.User) bool { return u.Identity == "odd" })].Identity = name
	})
	return w
}

func TestATabInANameStopsNothing(t *testing.T) {
	t.Parallel()
	w := worldWithName(t, "a\tb")
	snapshot := must(authorizer.ParseSnapshot(must(json.Marshal(w.snapshot()))(t)))(t)
	must(authorizer.Audit(t.Context(), w.store, authorizer.AuditOptions{}))(t)
	if spec, _, err := authorizer.Export(t.Context(), w.store); err != nil || spec.Validate() != nil {
		t.Errorf("the export failed: %v, %v", err, spec.Validate())
	}

	files := homeWorld(t)
	must(files.restore(snapshot, authorizer.RestoreOptions{Force: true}))(t)
	if access := must(authorizer.WhatCan(t.Context(), files.store, "a\tb"))(t); len(access) != 2 || !snapshot.Info().Complete {
		t.Errorf("from %s, the restored user has %v", snapshot.Info(), access)
	}
	files.wantPlan(`users: [{identity: ab, renamedFrom: "a\tb"}]`, `~ user "…`)

	if result := w.apply(`remove: {users: ["a\tb"]}`); len(result.Changes) == 0 || len(w.access().Users) != snapshot.Info().Users-1 {
		t.Errorf("the user was not removed:\n%s", result)
	}
	w.apply("remove: {users: [alice]}")
	result := must(w.restore(snapshot, authorizer.RestoreOptions{Force: true}))(t)
	if !strings.Contains(result.String(), `user "a\tb": it is not restored`) {
		t.Errorf("the restore did not warn:\n%s", result)
	}
	w.wantAccess("alice may read /counters")
}

func TestASnapshotLeavesOutANameThatFilesCannotHold(t *testing.T) {
	t.Parallel()
	snapshot := worldWithName(t, "a\x01b").snapshot()
	if info := snapshot.Info(); info.Complete || !strings.Contains(info.String(), `a\x01b`) {
		t.Errorf("got %s", info)
	}
	files := homeWorld(t)
	must(files.restore(snapshot, authorizer.RestoreOptions{Force: true}))(t)
	files.wantAccess("alice may read /counters")
	for _, finding := range must(authorizer.Audit(t.Context(), files.store, authorizer.AuditOptions{}))(t) {
		if finding.Kind == authorizer.FindingDanglingMember {
			t.Error(finding)
		}
	}
}
