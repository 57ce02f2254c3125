//go:build linux

package bench

import (
	"fmt"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

// BenchmarkExport runs the program export on 20,000 policies with 20 members
// each, as YAML and as JSON. Memory is the peak resident size of the process.
func BenchmarkExport(b *testing.B) {
	const users, policies, members = 10_000, 20_000, 20
	program, dir := buildProgram(b, "../../../examples/export"), b.TempDir()
	text := []byte("<authorizations><policies>\n")
	for policy := range policies {
		text = fmt.Appendf(text, `<policy identifier=%q resource="/process-groups/%s" action="R">`, fixtureID(2, policy), fixtureID(3, policy))
		for member := range members {
			// The first user is in every policy, as an administrator is.
			text = fmt.Appendf(text, "<user identifier=%q/>", fixtureID(0, min(member, 1)*(1+(policy*members+member)%(users-1))))
		}
		text = append(text, "</policy>\n"...)
	}
	writeFixture(b, dir, map[string][]byte{"users.xml": usersFixture(users), "authorizations.xml": append(text, "</policies></authorizations>"...)})

	export := func(format string) cost {
		cmd := exec.CommandContext(b.Context(), program, "-users", "users.xml", "-authorizations", "authorizations.xml", format)
		cmd.Dir = dir
		forgetPeakMemory(b)
		start := time.Now()
		if err := cmd.Run(); err != nil {
			b.Fatalf("%s: %v", cmd, err)
		}
		usage, _ := cmd.ProcessState.SysUsage().(*syscall.Rusage)
		return cost{time.Since(start), cpuTime(usage), int64(usage.Maxrss) << 10} //nolint:unconvert // It has 32 bits on some machines.
	}
	var asYAML, asJSON costs
	for b.Loop() {
		asYAML, asJSON = append(asYAML, export("-json=false")), append(asJSON, export("-json"))
	}
	asYAML.report(b, map[string]costs{"json": asJSON})
}
