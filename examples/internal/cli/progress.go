package cli

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// How often progress is shown. Work that ends sooner shows none.
const (
	terminalInterval = time.Second
	logInterval      = 10 * time.Second
)

// A statusLine tells of long work on standard error, until the result begins.
// On a terminal it is redrawn in place, and makes way for other output.
type statusLine struct {
	stderr  io.Writer
	redraws bool

	mu           sync.Mutex
	drawn, ended bool
}

func (e Env) withStatusLine() Env {
	e.status = &statusLine{stderr: e.Stderr, redraws: e.StderrIsTerminal && !e.isDumbTerminal()}
	e.Stdout = statusWriter{Writer: e.Stdout, status: e.status, endsStatus: true}
	e.Stderr = statusWriter{Writer: e.Stderr, status: e.status}
	return e
}

// ShowProgress keeps showing what describe says and the time that has passed,
// until stop is called or a result is printed.
func (e Env) ShowProgress(describe func() string) (stop func()) {
	interval := logInterval
	if e.status.redraws {
		interval = terminalInterval
	}
	start, ticker, stopped := time.Now(), time.NewTicker(interval), make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-ticker.C:
				e.status.show(fmt.Sprintf("working for %s: %s", time.Since(start).Round(time.Second), describe()))
			case <-stopped:
				return
			}
		}
	})
	return func() {
		ticker.Stop()
		close(stopped)
		running.Wait()
		e.status.mu.Lock()
		defer e.status.mu.Unlock()
		e.status.erase()
	}
}

func (s *statusLine) show(line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.ended:
	case s.redraws:
		s.erase()
		fmt.Fprint(s.stderr, line)
		s.drawn = true
	default:
		fmt.Fprintln(s.stderr, line)
	}
}

// erase needs the lock.
func (s *statusLine) erase() {
	if s.drawn {
		fmt.Fprint(s.stderr, "\r\x1b[K")
		s.drawn = false
	}
}

// A statusWriter takes the status line away before it writes.
type statusWriter struct {
	io.Writer
	status     *statusLine
	endsStatus bool
}

func (w statusWriter) Write(p []byte) (int, error) {
	w.status.mu.Lock()
	defer w.status.mu.Unlock()
	w.status.erase()
	w.status.ended = w.status.ended || w.endsStatus
	return w.Writer.Write(p)
}
