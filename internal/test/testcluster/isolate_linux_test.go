package testcluster

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"testing"
	"time"
)

const envRole = "TESTCLUSTER_ROLE"

// copyAs runs the calling test again in another process, in the given role.
func copyAs(t *testing.T, role string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), envRole+"="+role)
	return cmd
}

func TestNothingSurvivesAKilledParent(t *testing.T) {
	switch os.Getenv(envRole) {
	case "parent":
		child := copyAs(t, "child")
		child.Stdout = os.Stdout
		wait, err := Spawn(child)
		check(t, err)
		check(t, wait())
		return
	case "child":
		fmt.Println("running")
		time.Sleep(time.Minute)
		fmt.Println("survived")
		return
	}
	parent := copyAs(t, "parent")
	pipe, err := parent.StdoutPipe()
	check(t, err)
	check(t, parent.Start())
	defer func() { _ = parent.Wait() }()
	output := bufio.NewReader(pipe)
	if line, err := output.ReadString('\n'); line != "running\n" {
		t.Fatalf("the child said %q, %v", line, err)
	}
	check(t, parent.Process.Kill())
	// The pipe stays open for as long as the child lives.
	if rest, err := io.ReadAll(output); err != nil || len(rest) > 0 {
		t.Errorf("after its parent was killed, the child said %q, %v", rest, err)
	}
}

func TestIsolatedProcessHasItsOwnLoopback(t *testing.T) {
	if address := os.Getenv(envRole); address != "" {
		if raiseLoopback() != nil {
			os.Exit(exitNoLoopback)
		}
		listener, err := net.Listen("tcp", address) // taken outside the namespace
		check(t, err)
		connection, err := net.Dial("tcp", address)
		check(t, err)
		check(t, connection.Close())
		check(t, listener.Close())
		return
	}
	listener, err := net.Listen("tcp", nodeHost(1)+":0")
	check(t, err)
	defer func() { _ = listener.Close() }()
	cmd := copyAs(t, listener.Addr().String())
	isolate(cmd)
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() == exitNoLoopback {
		t.Skipf("no network namespace can be made here: %v", err)
	}
	if err != nil {
		t.Errorf("%v:\n%s", err, output)
	}
}
