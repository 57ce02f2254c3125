//go:build linux

package bench

import (
	"fmt"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/test/testhome"
	"github.com/nifikit/nifikit/nifi"
)

// BenchmarkPlan plans 100,000 users and 10,000 policies over 1,000 nested
// process groups, and a tenth of each. It goes through NewPlan on a home, so
// reading the files and the flow counts too. Memory is all that is allocated.
func BenchmarkPlan(b *testing.B) {
	for _, shape := range []struct {
		name   string
		fanOut int
	}{{"tree", 3}, {"chain", 1}} {
		for _, inSync := range []bool{false, true} {
			b.Run(shape.name+map[bool]string{false: "/all-new", true: "/in-sync"}[inSync], func(b *testing.B) {
				var full, tenth costs
				timeFull, timeTenth := planWork(b, 1000, shape.fanOut, inSync), planWork(b, 100, shape.fanOut, inSync)
				for b.Loop() {
					full, tenth = append(full, timeFull(1)), append(tenth, timeTenth(10))
				}
				full.report(b, map[string]costs{"tenth": tenth})
			})
		}
	}
}

// costOf returns the mean of some runs. Small work is repeated so that it pays
// for its garbage, as large work does.
func costOf(b *testing.B, runs int, work func()) cost {
	sample := func() (cpu time.Duration, allocated int64) {
		var usage syscall.Rusage
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			b.Fatal(err)
		}
		return cpuTime(&usage), int64(memory.TotalAlloc)
	}
	runtime.GC()
	cpuBefore, bytesBefore := sample()
	start := time.Now()
	for range runs {
		work()
	}
	wall := time.Since(start)
	cpu, allocated := sample()
	return cost{wall / time.Duration(runs), (cpu - cpuBefore) / time.Duration(runs), (allocated - bytesBefore) / int64(runs)}
}

// planWork prepares a home, and returns a function that measures planning it.
// That keeps no spec between calls: a large one on the heap would spare the
// small runs most of their garbage collections.
func planWork(b *testing.B, groups, fanOut int, inSync bool) func(runs int) cost {
	b.Helper()
	store := planHome(b, groups, fanOut)
	if inSync {
		if _, err := authorizer.Reconcile(b.Context(), store, planSpec(groups, fanOut), authorizer.Options{}); err != nil {
			b.Fatal(err)
		}
	}
	return func(runs int) cost {
		spec := planSpec(groups, fanOut)
		return costOf(b, runs, func() {
			plan, err := authorizer.NewPlan(b.Context(), store, spec, authorizer.Options{})
			if err != nil || plan.InSync() != inSync || len(plan.Deferred)+len(plan.Blocked) > 0 {
				b.Fatalf("%d changes, %d deferred, %d blocked: %v", len(plan.Changes), len(plan.Deferred), len(plan.Blocked), err)
			}
		})
	}
}

// planSpec has a team and ten policies for each process group. In a tree each
// team holds those of its own group, by path. In a chain that would make the
// plan itself quadratic, through inherited copies, so ten teams take turns.
func planSpec(groups, fanOut int) authorizer.Spec {
	spec := authorizer.Spec{Groups: make([]authorizer.Group, groups)}
	paths := make([][]string, groups)
	for i := range groups {
		spec.Groups[i].Name, spec.Groups[i].ExactMembers, spec.Groups[i].ExactGrants = fmt.Sprint("team-", i), true, true
		team, group, processor := &spec.Groups[i], nifi.ProcessGroup(nifi.RootGroup), nifi.Processor(fixtureID(4, i))
		if fanOut == 1 {
			team, group = &spec.Groups[i%10], nifi.ProcessGroup(fixtureID(3, i))
		} else if i > 0 {
			paths[i] = append(slices.Clone(paths[(i-1)/fanOut]), fmt.Sprint("group-", i))
		}
		for _, resource := range []nifi.Resource{group, group.Data(), group.Policies(), group.ProvenanceData(), group.Operation()} {
			for _, action := range resource.Actions() {
				team.Grants = append(team.Grants, authorizer.Grant{Resource: resource, Path: paths[i], Action: action})
			}
		}
		team.Grants = append(team.Grants, authorizer.Grant{Resource: processor, Action: nifi.Read}, authorizer.Grant{Resource: processor, Action: nifi.Write})
	}
	for i := range groups * usersPerGroup {
		spec.Users = append(spec.Users, authorizer.User{Identity: fixtureIdentity(i)})
		spec.Groups[i%groups].Members = append(spec.Groups[i%groups].Members, fixtureIdentity(i))
	}
	spec.Users[0].Roles = []authorizer.Role{authorizer.RoleAdmin}
	return spec
}

// flowGroup returns the ith process group with the groups inside it.
func flowGroup(i, groups, fanOut int) nifi.ProcessGroupTree {
	group := nifi.ProcessGroupTree{ID: fixtureID(3, i), Name: fmt.Sprint("group-", i)}
	for child := i*fanOut + 1; child <= (i+1)*fanOut && child < groups; child++ {
		group.Children = append(group.Children, flowGroup(child, groups, fanOut))
	}
	return group
}

// planHome has one processor in each process group.
func planHome(b *testing.B, groups, fanOut int) *authorizer.Store {
	b.Helper()
	config := testhome.Config{Flow: flowGroup(0, groups, fanOut), Processors: map[string][]string{}}
	for i := range groups {
		config.Processors[fixtureID(3, i)] = []string{fixtureID(4, i)}
	}
	store, err := authorizer.OpenHome(testhome.New(b, config).Dir)
	if err != nil {
		b.Fatal(err)
	}
	return store
}
