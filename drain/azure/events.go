package azure

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nifikit/nifikit/drain/notice"
)

type event struct {
	ID        string   `json:"EventId"`
	Type      string   `json:"EventType"`
	Status    string   `json:"EventStatus"`
	Source    string   `json:"EventSource"`
	Resources []string `json:"Resources"`
	NotBefore string   `json:"NotBefore"`
}

func parseEvents(body string) ([]event, error) {
	var document struct {
		Events []event `json:"Events"`
	}
	if err := json.Unmarshal([]byte(body), &document); err != nil {
		return nil, fmt.Errorf("scheduled events: %w", err)
	}
	// Some other JSON must not read as the end of every event.
	if document.Events == nil {
		return nil, fmt.Errorf("scheduled events: %.80q has no list of events", body)
	}
	return document.Events, nil
}

func (e event) started() bool { return e.Status == "Started" }

// Azure's names do not depend on case.
func (e event) concerns(vm string) bool {
	return slices.ContainsFunc(e.Resources, func(name string) bool { return strings.EqualFold(name, vm) })
}

// mayBeApprovedBy reports whether an approval would release vm and no other machine.
func (e event) mayBeApprovedBy(vm string) bool {
	return !e.started() && len(e.Resources) == 1 && e.concerns(vm)
}

// isAwaited tells what someone asked for from the platform's maintenance, which an
// approval would only bring forward.
func (e event) isAwaited() bool { return e.Type == "Terminate" || e.Source == "User" }

func (e event) kind() notice.Kind {
	switch e.Type {
	case "Preempt", "Terminate", "Redeploy":
		return notice.KindTermination
	case "Reboot":
		return notice.KindReboot
	default:
		return notice.KindAdvisory
	}
}

// notice returns a notice even with an error: an event whose time cannot be read is due at once.
func (e event) notice(vm string, now time.Time) (notice.Notice, error) {
	n := notice.Notice{Kind: e.kind(), Machine: vm, ID: e.ID, Cause: "scheduled event " + e.Type}
	if e.started() {
		n.Deadline = now
		return n, nil
	}
	var err error
	if n.Deadline, err = time.Parse(time.RFC1123, e.NotBefore); err != nil {
		return n, fmt.Errorf("scheduled event %.80q: its NotBefore, %.80q, is not a time", e.ID, e.NotBefore)
	}
	return n, nil
}

// isAftermath reports whether the VM may have come back from an event already. Azure
// shows one as started for minutes after the VM has restarted.
func (e event) isAftermath(seenScheduled bool) bool {
	return e.started() && !seenScheduled && (e.Type == "Redeploy" || e.Type == "Reboot")
}

// noticesFor returns the notices of one VM. hookFor may return nil.
func noticesFor(vm string, events []event, now time.Time, hookFor func(event) *notice.Hook) (notices []notice.Notice, unreadable error) {
	for _, e := range events {
		if e.concerns(vm) && e.Type != "Freeze" {
			n, err := e.notice(vm, now)
			n.Hook = hookFor(e)
			notices, unreadable = append(notices, n), errors.Join(unreadable, err)
		}
	}
	return notices, unreadable
}
