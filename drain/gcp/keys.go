package gcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/nifikit/nifikit/drain/notice"
)

const (
	keyPreempted   = "preempted"
	keyMaintenance = "maintenance-event"
	keyUpcoming    = "upcoming-maintenance"

	none = "NONE"
	// shutdownPeriod is the most that a preempted VM gets by default.
	shutdownPeriod = 30 * time.Second
)

func readPreempted(body string, now time.Time) ([]notice.Notice, error) {
	switch body {
	case "FALSE":
		return nil, nil
	case "TRUE":
		return []notice.Notice{{Kind: notice.KindTermination, Cause: "preemption", Deadline: now.Add(shutdownPeriod)}}, nil
	default:
		return nil, fmt.Errorf("metadata %s: %.80q is neither TRUE nor FALSE", keyPreempted, body)
	}
}

func readMaintenance(body string, _ time.Time) ([]notice.Notice, error) {
	switch body {
	case none, "MIGRATE_ON_HOST_MAINTENANCE":
		return nil, nil
	case "TERMINATE_ON_HOST_MAINTENANCE":
		return []notice.Notice{{Kind: notice.KindTermination, Cause: "host maintenance"}}, nil
	default:
		return nil, fmt.Errorf("metadata %s: the event %.80q is not known, and drains nothing", keyMaintenance, body)
	}
}

func readUpcoming(body string, _ time.Time) ([]notice.Notice, error) {
	if body == none || body == `"`+none+`"` {
		return nil, nil
	}
	// Google's pages differ in how they spell the keys.
	var window struct {
		Camel time.Time `json:"windowStartTime"`
		Snake time.Time `json:"window_start_time"`
	}
	if err := json.Unmarshal([]byte(body), &window); err != nil {
		return nil, fmt.Errorf("metadata %s: %.200s", keyUpcoming, err.Error())
	}
	start := cmp.Or(window.Camel, window.Snake)
	if start.IsZero() {
		return nil, fmt.Errorf("metadata %s: %.80q has no start of a window", keyUpcoming, body)
	}
	return []notice.Notice{{Kind: notice.KindAdvisory, Cause: "upcoming maintenance", Deadline: start}}, nil
}
