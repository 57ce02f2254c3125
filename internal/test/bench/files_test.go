//go:build linux

package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"testing"
	"time"
)

const (
	usersPerGroup = 100
	newUserSpec   = "users: [{identity: CN=new}]\ngroups: [{name: team-0, members: [CN=new]}]\n"
)

// BenchmarkFiles runs the program reconcile, which adds one user to files with
// 100,000 users in 1,000 groups. Each round also runs it on a tenth of that, and
// runs a program that only unmarshals and marshals the large users.xml. Memory
// is the peak resident size of the process.
func BenchmarkFiles(b *testing.B) {
	reconcile, roundtrip := buildProgram(b, "../../../examples/reconcile"), buildProgram(b, "./testdata/roundtrip")
	args := []string{"-users", "users.xml", "-authorizations", "authorizations.xml", "-spec", "spec.yaml"}
	var full, tenth, baseline costs
	for b.Loop() {
		full = append(full, runOnFiles(b, 100_000, "CN=new", reconcile, args...))
		tenth = append(tenth, runOnFiles(b, 10_000, "CN=new", reconcile, args...))
		baseline = append(baseline, runOnFiles(b, 100_000, fixtureIdentity(99_999), roundtrip, "users.xml"))
	}
	full.report(b, map[string]costs{"roundtrip": baseline, "tenth": tenth})
}

func buildProgram(b *testing.B, pkg string) string {
	b.Helper()
	program := filepath.Join(b.TempDir(), filepath.Base(pkg))
	if output, err := exec.CommandContext(b.Context(), "go", "build", "-buildvcs=false", "-o", program, pkg).CombinedOutput(); err != nil {
		b.Fatalf("build %s: %v\n%s", pkg, err, output)
	}
	return program
}

// runOnFiles runs a program in a fresh folder, whose users.xml must then hold want.
func runOnFiles(b *testing.B, users int, want, program string, args ...string) cost {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), program, args...)
	cmd.Dir = b.TempDir()
	writeFixture(b, cmd.Dir, map[string][]byte{
		"users.xml": usersFixture(users), "authorizations.xml": policiesFixture(users / usersPerGroup), "spec.yaml": []byte(newUserSpec),
	})
	forgetPeakMemory(b)

	start := time.Now()
	output, err := cmd.CombinedOutput()
	wall := time.Since(start)
	if written, _ := os.ReadFile(filepath.Join(cmd.Dir, "users.xml")); err != nil || !bytes.Contains(written, []byte(want)) {
		b.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	usage, _ := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	return cost{wall, cpuTime(usage), int64(usage.Maxrss) << 10} //nolint:unconvert // It has 32 bits on some machines.
}

// forgetPeakMemory matters because Linux starts a child's peak at its parent's.
func forgetPeakMemory(b *testing.B) {
	b.Helper()
	debug.FreeOSMemory()
	if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil {
		b.Fatal(err)
	}
}

// fixtureID looks like an id that NiFi chose. Ids are not in the order of n.
func fixtureID(kind, n int) string {
	return fmt.Sprintf("%08x-01a2-1000-%04x-%012x", uint32(n)*2654435761, kind, n)
}

func fixtureIdentity(n int) string { return fmt.Sprintf("CN=user-%06d, OU=People, O=Example", n) }

// usersFixture is laid out as NiFi does it. Each user is in one group.
func usersFixture(users int) []byte {
	groups := users / usersPerGroup
	text := []byte("<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n<tenants>\n    <groups>\n")
	for group := range groups {
		text = fmt.Appendf(text, "        <group identifier=%q name=\"team-%d\">\n", fixtureID(1, group), group)
		for user := group; user < users; user += groups {
			text = fmt.Appendf(text, "            <user identifier=%q/>\n", fixtureID(0, user))
		}
		text = append(text, "        </group>\n"...)
	}
	text = append(text, "    </groups>\n    <users>\n"...)
	for user := range users {
		text = fmt.Appendf(text, "        <user identifier=%q identity=%q/>\n", fixtureID(0, user), fixtureIdentity(user))
	}
	return append(text, "    </users>\n</tenants>\n"...)
}

// policiesFixture has an administrator, and lets every group see the canvas and
// change a process group of its own.
func policiesFixture(groups int) []byte {
	text := []byte("<authorizations>\n    <policies>\n")
	policy := func(resource, action, kind string, ids ...string) {
		text = fmt.Appendf(text, "        <policy identifier=%q resource=%q action=%q>\n", fixtureID(2, len(text)), resource, action)
		for _, id := range ids {
			text = fmt.Appendf(text, "            <%s identifier=%q/>\n", kind, id)
		}
		text = append(text, "        </policy>\n"...)
	}
	for _, action := range []string{"R", "W"} {
		policy("/tenants", action, "user", fixtureID(0, 0))
		policy("/policies", action, "user", fixtureID(0, 0))
	}
	var everyone []string
	for group := range groups {
		policy("/process-groups/"+fixtureID(3, group), "W", "group", fixtureID(1, group))
		everyone = append(everyone, fixtureID(1, group))
	}
	policy("/flow", "R", "group", everyone...)
	return append(text, "    </policies>\n</authorizations>\n"...)
}
