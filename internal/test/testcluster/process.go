package testcluster

import (
	"os"
	"os/exec"
	"runtime"
	"time"
)

// process is a child that does not outlive this one. A nil process has ended.
type process struct {
	cmd  *exec.Cmd
	done chan struct{}
	err  error // valid once done is closed
}

func startProcess(cmd *exec.Cmd) (*process, error) {
	p := &process{cmd: cmd, done: make(chan struct{})}
	started := make(chan error)
	go func() {
		// The kernel ties a child to the thread that made it, so keep that thread.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		dieWithParent(cmd)
		err := cmd.Start()
		started <- err
		if err == nil {
			p.err = cmd.Wait()
			close(p.done)
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

func (p *process) running() bool {
	if p == nil {
		return false
	}
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// signal falls back on killing where the platform lacks s.
func (p *process) signal(s os.Signal) {
	if p.running() && p.cmd.Process.Signal(s) != nil {
		_ = p.cmd.Process.Kill() // fails only if it has just ended
	}
}

func (p *process) kill() {
	if p.running() {
		p.signal(os.Kill)
		<-p.done
	}
}

func (p *process) endsWithin(limit time.Duration) bool {
	if p == nil {
		return true
	}
	select {
	case <-p.done:
		return true
	case <-time.After(limit):
		return false
	}
}

// Spawn starts cmd so that it ends with the test binary at the latest, as the
// nodes do. Call wait in place of cmd.Wait, as often as you like.
func Spawn(cmd *exec.Cmd) (wait func() error, err error) {
	p, err := startProcess(cmd)
	if err != nil {
		return nil, err
	}
	return func() error {
		<-p.done
		return p.err
	}, nil
}
