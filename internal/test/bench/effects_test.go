//go:build linux

package bench

import (
	"fmt"
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/test/testhome"
	"github.com/nifikit/nifikit/nifi"
)

const (
	usersPerTeam  = 25
	groupsPerTeam = 10
)

// BenchmarkEffects plans with effects for a company of 200 teams, 5,000 users
// and 2,000 process groups, and for ten times each. Its baseline is a plan of an
// empty spec, which only reads the two files and the flow.
func BenchmarkEffects(b *testing.B) {
	const teams = 200
	for _, scenario := range []struct {
		name   string
		movers func(teams int) int
	}{
		{"in-sync", func(int) int { return 0 }},
		{"one-mover", func(int) int { return 1 }},
		{"all-move", func(teams int) int { return teams * usersPerTeam }},
	} {
		b.Run(scenario.name, func(b *testing.B) {
			plan := func(store *authorizer.Store, teams, runs int) cost {
				spec := companySpec(teams, scenario.movers(teams))
				return costOf(b, runs, func() {
					plan, err := authorizer.NewPlan(b.Context(), store, spec, authorizer.Options{Effects: true, Complete: true, MaxRemovals: teams * usersPerTeam})
					if err != nil || (len(plan.Effects) > 0) != (scenario.movers(teams) > 0) {
						b.Fatalf("%d changes and %d effects: %v", len(plan.Changes), len(plan.Effects), err)
					}
				})
			}
			small, large := companyHome(b, teams), companyHome(b, 10*teams)
			var reading, planning, tenfold costs
			for b.Loop() {
				reading = append(reading, costOf(b, 10, func() {
					if _, err := authorizer.NewPlan(b.Context(), small, authorizer.Spec{}, authorizer.Options{}); err != nil {
						b.Fatal(err)
					}
				}))
				planning, tenfold = append(planning, plan(small, teams, 10)), append(tenfold, plan(large, 10*teams, 1))
			}
			planning.report(b, map[string]costs{"reading": reading})
			for unit, of := range measures() {
				b.ReportMetric(tenfold.median(of)/planning.median(of), "tenfold-"+unit+"-ratio")
			}
		})
	}
}

// companySpec owns all teams, and gives each a group for each of three jobs and
// one expectation. The first movers of the users belong to the next team.
func companySpec(teams, movers int) authorizer.Spec {
	jobs := []authorizer.Role{authorizer.RoleViewer, authorizer.RoleOperator, authorizer.RoleDeveloper}
	spec := authorizer.Spec{Owns: authorizer.Ownership{Groups: []string{"team-*"}}}
	for i := range teams {
		path := authorizer.Path{fmt.Sprint("team-", i)}
		only := &authorizer.TenantNames{Users: []string{"CN=admin"}, Groups: []string{path[0] + "-developer"}}
		spec.Owns.Paths = append(spec.Owns.Paths, path)
		spec.Expect = append(spec.Expect, authorizer.Expectation{Resource: nifi.ProcessGroup(nifi.RootGroup).Data(), Path: path, Action: nifi.Read, Only: only})
		for _, job := range jobs {
			spec.Groups = append(spec.Groups, authorizer.Group{Name: path[0] + "-" + string(job), Bindings: []authorizer.Binding{{Role: job, Path: path}}})
		}
	}
	for i := range teams * usersPerTeam {
		team := i / usersPerTeam
		if i < movers {
			team = (team + 1) % teams
		}
		group := &spec.Groups[team*len(jobs)+i%len(jobs)]
		spec.Users, group.Members = append(spec.Users, authorizer.User{Identity: fixtureIdentity(i)}), append(group.Members, fixtureIdentity(i))
	}
	spec.Users = append(spec.Users,
		authorizer.User{Identity: "CN=admin", Roles: []authorizer.Role{authorizer.RoleAdmin}},
		authorizer.User{Identity: "CN=node", Roles: []authorizer.Role{authorizer.RoleNode}})
	return spec
}

// companyHome is in sync with companySpec. Its process groups are empty.
func companyHome(b *testing.B, teams int) *authorizer.Store {
	b.Helper()
	root := nifi.ProcessGroupTree{ID: fixtureID(5, 0)}
	for i := range teams {
		team := nifi.ProcessGroupTree{ID: fixtureID(3, i*groupsPerTeam), Name: fmt.Sprint("team-", i)}
		for j := 1; j < groupsPerTeam; j++ {
			team.Children = append(team.Children, nifi.ProcessGroupTree{ID: fixtureID(3, i*groupsPerTeam+j), Name: fmt.Sprint("flow-", j)})
		}
		root.Children = append(root.Children, team)
	}
	store, err := authorizer.OpenHome(testhome.New(b, testhome.Config{Flow: root}).Dir)
	if err == nil {
		_, err = authorizer.Reconcile(b.Context(), store, companySpec(teams, 0), authorizer.Options{Complete: true})
	}
	if err != nil {
		b.Fatal(err)
	}
	return store
}
