package aws

import (
	"errors"
	"fmt"
	"strings"

	"github.com/nifikit/nifikit/drain/notice"
)

// A Signal is one path of the instance metadata. The set may grow.
type Signal string

// The signals.
const (
	// SignalSpot is the interruption of a spot instance.
	SignalSpot Signal = "spot"
	// SignalRebalance is the advisory that a spot instance is at risk. It has
	// nothing to do with a group that rebalances its zones.
	SignalRebalance Signal = "rebalance"
	// SignalMaintenance is a scheduled reboot, stop or retirement.
	SignalMaintenance Signal = "maintenance"
	// SignalTargetState is what an Auto Scaling group intends for the instance.
	// It alone shows a scale-in or a zone rebalance.
	SignalTargetState Signal = "target-state"
)

// A reader knows where a signal is and what its body means. It may return the
// notices that it could read along with an error about the rest.
type reader struct {
	signal Signal
	path   string
	read   func(body string) ([]notice.Notice, error)
}

func signals() []reader {
	return []reader{
		{SignalSpot, "spot/instance-action", readSpot},
		{SignalRebalance, "events/recommendations/rebalance", readRebalance},
		{SignalMaintenance, "events/maintenance/scheduled", readMaintenance},
		{SignalTargetState, "autoscaling/target-lifecycle-state", readTargetState},
	}
}

func readSpot(body string) ([]notice.Notice, error) {
	spot, err := decode[struct {
		Action string `json:"action"`
		Time   string `json:"time"`
	}]([]byte(body))
	if err != nil {
		return nil, err
	}
	if spot.Action != "terminate" && spot.Action != "stop" && spot.Action != "hibernate" {
		return nil, fmt.Errorf("unknown spot action %.80q", spot.Action)
	}
	deadline, err := parseTime(spot.Time)
	if err != nil {
		return nil, err
	}
	return []notice.Notice{spotNotice(deadline)}, nil
}

func readRebalance(body string) ([]notice.Notice, error) {
	rebalance, err := decode[struct {
		Time string `json:"noticeTime"`
	}]([]byte(body))
	if err == nil {
		_, err = parseTime(rebalance.Time)
	}
	if err != nil {
		return nil, err
	}
	return []notice.Notice{rebalanceNotice()}, nil
}

func readMaintenance(body string) ([]notice.Notice, error) {
	events, err := decode[[]struct {
		ID        string `json:"EventId"`
		Code      string `json:"Code"`
		State     string `json:"State"`
		NotBefore string `json:"NotBefore"`
	}]([]byte(body))
	var notices []notice.Notice
	for _, event := range events {
		if event.State == "completed" || event.State == "canceled" {
			notices = append(notices, notice.Notice{Kind: notice.KindWithdrawal, ID: maintenanceID(event.ID)})
			continue
		}
		start, problem := parseTime(event.NotBefore)
		if event.State != "active" {
			problem = fmt.Errorf("unknown state %.80q", event.State)
		}
		if problem != nil {
			err = errors.Join(err, fmt.Errorf("event %.80q: %w", event.ID, problem))
			continue
		}
		notices = append(notices, maintenanceNotice(event.ID, event.Code, start))
	}
	return notices, err
}

func readTargetState(state string) ([]notice.Notice, error) {
	n := notice.Notice{ID: "target-state/" + state, Cause: "target state " + state}
	switch {
	case state == "InService":
		return nil, nil
	case state == "Terminated" || strings.HasPrefix(state, "Warmed:"):
		n.Kind = notice.KindTermination
	case state == "Standby" || state == "Detached":
		n.Kind = notice.KindAdvisory // out of the group's service, but still running
	default:
		return nil, fmt.Errorf("unknown target state %.80q", state)
	}
	return []notice.Notice{n}, nil
}
