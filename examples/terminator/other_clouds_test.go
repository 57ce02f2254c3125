package main

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nifikit/nifikit/internal/test/fakecloud"
)

// An otherCloud is a stand-in for a metadata service, with what it can be made to show.
type otherCloud struct {
	name, machine string
	service       http.Handler
	flags         []string
	// announce shows maintenance that stops the VM, beside an event that it lives through.
	announce func(at time.Time)
	cancel   func()
	garble   func(body string)
	// end shows the end of the VM in two ways at once.
	end     func()
	verdict func(t *testing.T)

	// postpones adds a postponement, which takes the handler half a minute to believe.
	postpones bool
	// lastNotice, if set, keeps the drains of several programs apart.
	lastNotice *sync.Mutex
}

func onComputeEngine() otherCloud {
	service := new(fakecloud.GCP)
	return otherCloud{
		name: "gcp", machine: fakecloud.GCPInstance, service: service, flags: []string{"-advisories", "remove"},
		announce: func(at time.Time) {
			service.Set("maintenance-event", "MIGRATE_ON_HOST_MAINTENANCE")
			service.Set("upcoming-maintenance", fakecloud.Window(at))
		},
		cancel: func() { service.Set("upcoming-maintenance", "NONE") },
		garble: func(body string) { service.Set("preempted", body) },
		end: func() {
			service.Set("preempted", "TRUE")
			service.Set("maintenance-event", "TERMINATE_ON_HOST_MAINTENANCE")
		},
		verdict: func(*testing.T) {},
	}
}

func onAzure() otherCloud {
	const vm, neighbour = fakecloud.AzureVM, "flows_5"
	service := new(fakecloud.Azure)
	return otherCloud{
		name: "azure", machine: vm, service: service, flags: []string{"-approve"},
		announce: func(at time.Time) {
			service.Show(fakecloud.Scheduled("pause", "Freeze", time.Now(), vm), fakecloud.Scheduled("move", "Redeploy", at, vm))
		},
		cancel: func() { service.Show() },
		garble: service.Garble,
		end: func() {
			soon := time.Now().Add(5 * time.Minute)
			service.Show(fakecloud.Scheduled("own", "Terminate", soon, vm), fakecloud.Scheduled("shared", "Terminate", soon, vm, neighbour),
				fakecloud.Scheduled("other", "Terminate", soon, neighbour))
		},
		verdict: func(t *testing.T) {
			eventually(t, "an approval", new(transcript), func() bool { return len(service.Approved()) > 0 })
			if approved := service.Approved(); !slices.Equal(approved, []string{"own"}) {
				t.Errorf("approved %q, want only the VM's own event", approved)
			}
		},
	}
}

// drain takes a node through maintenance that is announced and called off, through
// bad replies, and then through its end. Only that may touch it.
func (c otherCloud) drain(t *testing.T, connection []string, node string) {
	p := start(t, connection, append(c.flags, "-cloud", c.name, "-metadata", fakecloud.Serve(t, c.service), "-node", node, "-lead", "1h", "-poll", "100ms")...)
	logged := func(text string, times int) {
		t.Helper()
		p.until("the log has "+text, func() bool { return strings.Count(p.stderr.String(), text) >= times })
	}
	c.announce(time.Now().Add(3 * time.Hour))
	logged("msg=noticed", 1)
	if c.postpones {
		c.announce(time.Now().Add(6 * time.Hour))
		logged("msg=noticed", 2)
	}
	c.cancel()
	logged("msg=withdrawn", 1)
	c.garble("<html>")
	logged("msg=unreadable", 1)
	c.garble(strings.Repeat("x", 10<<20))
	logged("more than 65536 bytes", 1)
	if log := p.stderr.String(); strings.Contains(log, "msg=progress") {
		t.Fatalf("the node was touched too early:\n%s", log)
	}

	if c.lastNotice != nil {
		c.lastNotice.Lock()
		defer c.lastNotice.Unlock()
	}
	c.end()
	p.untilResult()
	c.verdict(t)
	p.stop(c.machine + " drained " + node)
	if log := p.stderr.String(); strings.Count(log, "phase=drained") != 1 {
		t.Errorf("want one drain:\n%s", log)
	}
}
