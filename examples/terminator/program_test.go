package main

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/internal/test/fakeaws"
)

// A transcript is output that can be read while it is being written.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

func eventually(t *testing.T, what string, log *transcript, holds func() bool) {
	t.Helper()
	for limit := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatalf("not within two minutes: %s\n%s", what, log)
		}
	}
}

// A program is terminator, running.
type program struct {
	t              *testing.T
	stdout, stderr transcript
	cancel         func()
	status         chan int
}

func start(t *testing.T, connection []string, args ...string) *program {
	ctx, cancel := context.WithCancel(t.Context())
	p := &program{t: t, cancel: cancel, status: make(chan int, 1)}
	env := cli.Env{Name: "terminator", Args: append(args, connection...), Stdout: &p.stdout, Stderr: &p.stderr, Getenv: func(string) string { return "" }}
	go func() { p.status <- cli.Run(ctx, env, run) }()
	return p
}

// until waits for a condition, during which the program must keep running.
func (p *program) until(what string, holds func() bool) {
	p.t.Helper()
	eventually(p.t, what, &p.stderr, func() bool {
		if len(p.status) > 0 {
			p.t.Fatalf("the program ended with status %d\n%s", <-p.status, &p.stderr)
		}
		return holds()
	})
}

func (p *program) untilResult() {
	p.t.Helper()
	p.until("a result", func() bool { return p.stdout.String() != "" })
}

// stop checks for a clean shutdown, and that the results were the given lines.
func (p *program) stop(results ...string) {
	p.t.Helper()
	p.until("it still runs", func() bool { return true })
	p.cancel()
	if status := <-p.status; status != cli.ExitDone {
		p.t.Errorf("exit status %d\n%s", status, &p.stderr)
	}
	if got, want := strings.TrimSpace(p.stdout.String()), strings.Join(results, "\n"); got != want {
		p.t.Errorf("results:\n%s\nwant:\n%s\nlog:\n%s", got, want, &p.stderr)
	}
}

// drainOnZoneRebalance shows the node nothing but the target state Terminated.
func drainOnZoneRebalance(t *testing.T, connection []string, node string) {
	isolate(t, "")
	p := start(t, connection, "-metadata", startMetadataMock(t, "asglifecycle"), "-node", node)
	p.untilResult()
	p.stop(mockInstance + " drained " + node)
	if log := p.stderr.String(); strings.Count(log, "msg=noticed") != 1 || !strings.Contains(log, `cause="target state Terminated"`) {
		t.Errorf("want one notice, of the target state:\n%s", log)
	}
}

// drainOnRepeatedNotices sends all that a queue may hold about one machine,
// first before its drain and then after it.
func drainOnRepeatedNotices(t *testing.T, connection []string, node string) {
	const instance, stranger = "i-0aaa", "i-0bbb"
	a := startAccount(t)
	p := start(t, connection, "-queue", a.queue, "-instances", instance+"="+node)
	acknowledged := func() bool { return a.messages() == 0 }
	a.send(fakeaws.TestMessage, "garbage", a.scaleIn(stranger))
	p.until("the messages about nothing are deleted", acknowledged)

	hook, spot := a.scaleIn(instance), fakeaws.Spot(instance, time.Now())
	a.send(hook, hook, fakeaws.SNS(hook), fakeaws.Rebalance(instance, time.Now()), spot, spot)
	p.until("the repeated messages are deleted", acknowledged)
	a.send(fakeaws.StateChange(instance, "shutting-down", time.Now()), hook, fakeaws.StateChange(instance, "terminated", time.Now()), spot)
	p.until("the late messages are deleted", acknowledged)

	p.stop(stranger+" stranger", instance+" drained "+node)
	if state := a.hooks.State(instance, fakeaws.Hook); state.Result != "CONTINUE" || state.Calls != state.Heartbeats+1 {
		t.Errorf("hook = %+v, want one completion with CONTINUE", state)
	}
	if state := a.hooks.State(stranger, fakeaws.Hook); state.Calls > 0 {
		t.Errorf("the stranger's hook was touched: %+v", state)
	}
	if log := p.stderr.String(); strings.Count(log, "phase=drained") != 1 || strings.Count(log, "msg=unreadable") != 1 {
		t.Errorf("want one drain and one unreadable message:\n%s", log)
	}
	t.Log(&p.stderr)
}
