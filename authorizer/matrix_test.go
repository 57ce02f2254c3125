package authorizer_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/nifi"
)

func unindented(m authorizer.Matrix) string { return strings.ReplaceAll(m.String(), "\n  ", "\n") }

func TestMatrix(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(w *world) {
		w.apply(financeSpec + "exclusive: [{resource: /provenance-data/process-groups/PAYMENTS, action: read}]")
		matrix := func(opts authorizer.MatrixOptions) authorizer.Matrix {
			m := must(authorizer.NewMatrix(w.Context(), w.store, opts))(w)
			m.Gaps = nil
			return m
		}
		w.wantText(unindented(matrix(authorizer.MatrixOptions{User: "alice"})), `
			read /data/process-groups/FINANCE (Finance) and 1 group below, except /data/process-groups/CARDS (Finance > Payments > Cards)
			user "alice", through group "dev"
			read /data/process-groups/CARDS (Finance > Payments > Cards)
			user "alice", through group "dev"`)
		w.wantText(unindented(matrix(authorizer.MatrixOptions{Group: "dev", Path: []string{"Finance", "Payments", "Cards"}})), `
			read /data/process-groups/CARDS (Finance > Payments > Cards)
			group "dev"
			user "alice", through group "dev"`)

		var policies []string
		for _, entry := range matrix(authorizer.MatrixOptions{Path: []string{"Finance", "Payments"}}).Entries {
			if entry.Permission.Action == nifi.Read {
				policies = append(policies, w.names.Replace(string(entry.Permission.Resource)))
			}
		}
		want := []string{"/policies", "/process-groups/ROOT", "/data/process-groups/FINANCE", "/provenance-data/process-groups/PAYMENTS", "/data/process-groups/CARDS"}
		if !slices.Equal(policies, want) {
			w.Errorf("in Payments, got the policies %v, want %v", policies, want)
		}

		for _, opts := range []authorizer.MatrixOptions{{User: "nobody"}, {Group: "Dev"}, {Path: []string{"Sales"}}} {
			_, err := authorizer.NewMatrix(w.Context(), w.store, opts)
			wantError(w, err, nifi.ErrNotFound)
		}
	})
}

func TestWhatGroupCan(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(w *world) {
		w.apply(financeSpec)
		found := must(authorizer.WhatGroupCan(w.Context(), w.store, "interns"))(w)
		if len(found) != 1 || found[0].Group != "interns" || w.names.Replace(string(found[0].Permission.Resource)) != "/data/process-groups/CARDS" {
			w.Errorf("got %v", found)
		}
	})
}
