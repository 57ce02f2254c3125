package aws

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/nifikit/nifikit/drain/notice"
)

const (
	// maxMessageBytes is the most that SQS carries.
	maxMessageBytes = 1 << 20
	// warningTime is how far ahead EC2 announces an interruption.
	warningTime = 2 * time.Minute
)

var instanceID = regexp.MustCompile(`^i-[\w-]{1,64}$`)

// A Message is the meaning of a queue message.
type Message struct {
	// Notices is empty if the message asks for nothing: a test, a launch, or a
	// Health event that schedules nothing for an instance. None has a Hook.
	Notices []notice.Notice `json:"notices,omitempty"`
	// Action is the hook in which the instance of the only notice waits, if any.
	Action *LifecycleAction `json:"action,omitempty"`
}

// envelope has the top-level fields of every form of message.
type envelope struct {
	Type    string `json:"Type"` // SNS
	Message string `json:"Message"`

	Source     string          `json:"source"` // EventBridge
	DetailType string          `json:"detail-type"`
	Detail     json.RawMessage `json:"detail"`
	Time       string          `json:"time"` // a hook spells it Time

	Event string `json:"Event"` // a hook that sends for itself
	lifecycleDetail
}

type lifecycleDetail struct {
	Transition string `json:"LifecycleTransition"`
	Token      string `json:"LifecycleActionToken"`
	Group      string `json:"AutoScalingGroupName"`
	Hook       string `json:"LifecycleHookName"`
	Instance   string `json:"EC2InstanceId"`
}

type instanceDetail struct {
	Instance string `json:"instance-id"`
	Action   string `json:"instance-action"`
	State    string `json:"state"`
}

// Parse reads the body of a queue message: an EventBridge event of EC2, Auto
// Scaling or Health, or a lifecycle hook's own message, bare or wrapped by SNS.
// Anything else, and a body of more than 1 MiB, is an error that comes with no
// notices. Parse is a pure function.
func Parse(body []byte) (Message, error) {
	if len(body) > maxMessageBytes {
		return Message{}, fmt.Errorf("the body has %d bytes, and the limit is %d", len(body), maxMessageBytes)
	}
	e, err := decode[envelope](body)
	if err == nil && e.Type == "Notification" {
		if e, err = decode[envelope]([]byte(e.Message)); err != nil {
			err = fmt.Errorf("inside the SNS notification: %w", err)
		}
	}
	if err != nil {
		return Message{}, err
	}
	message, err := e.meaning()
	if err != nil {
		return Message{}, err
	}
	for _, n := range message.Notices {
		if !instanceID.MatchString(n.Machine) {
			return Message{}, fmt.Errorf("%.80q is not an instance id", n.Machine)
		}
	}
	return message, nil
}

func decode[T any](data []byte) (T, error) {
	var value T
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &value); err != nil {
		return value, fmt.Errorf("not the JSON of an AWS notice: %w", err)
	}
	return value, nil
}

func (e envelope) meaning() (Message, error) {
	if e.Event == "autoscaling:TEST_NOTIFICATION" {
		return Message{}, nil
	}
	var issued time.Time
	if e.Time != "" {
		var err error
		if issued, err = parseTime(e.Time); err != nil {
			return Message{}, err
		}
	}
	isLifecycle := e.DetailType == "EC2 Instance-terminate Lifecycle Action" || e.DetailType == "EC2 Instance-launch Lifecycle Action"
	switch {
	case e.Transition != "":
		return e.lifecycleDetail.meaning(issued)
	case e.Source == "aws.autoscaling" && isLifecycle:
		detail, err := decode[lifecycleDetail](e.Detail)
		if err != nil {
			return Message{}, err
		}
		return detail.meaning(issued)
	case e.Source == "aws.ec2":
		notices, err := e.instanceNotices(issued)
		return Message{Notices: notices}, err
	case e.Source == "aws.health" && e.DetailType == "AWS Health Event":
		notices, err := healthNotices(e.Detail, issued)
		return Message{Notices: notices}, err
	default:
		return Message{}, e.unknown()
	}
}

func (e envelope) unknown() error {
	kind := cmp.Or(e.DetailType, e.Event, e.Type)
	if kind == "" {
		return errors.New("neither an EventBridge event nor a lifecycle hook's message")
	}
	return fmt.Errorf("unknown kind of message %.80q from %.80q: narrow the rule that sends it", kind, e.Source)
}

func (d lifecycleDetail) meaning(issued time.Time) (Message, error) {
	switch {
	case d.Transition == "autoscaling:EC2_INSTANCE_LAUNCHING":
		return Message{}, nil
	case d.Transition != "autoscaling:EC2_INSTANCE_TERMINATING":
		return Message{}, fmt.Errorf("unknown lifecycle transition %.80q", d.Transition)
	case d.Group == "" || d.Hook == "":
		return Message{}, errors.New("the lifecycle action names no group or no hook")
	}
	return Message{
		Notices: []notice.Notice{{
			Kind: notice.KindTermination, Machine: d.Instance, Time: issued,
			ID: "lifecycle/" + d.Hook + "/" + d.Token, Cause: "lifecycle hook " + d.Hook,
		}},
		Action: &LifecycleAction{Group: d.Group, Hook: d.Hook, Instance: d.Instance, Token: d.Token},
	}, nil
}

func (e envelope) instanceNotices(issued time.Time) ([]notice.Notice, error) {
	detail, err := decode[instanceDetail](e.Detail)
	if err != nil {
		return nil, err
	}
	if issued.IsZero() {
		return nil, fmt.Errorf("the event %.80q has no time", e.DetailType)
	}
	deadline := issued.Add(warningTime)
	if detail.Action == "hibernate" {
		deadline = issued
	}
	var n notice.Notice
	switch e.DetailType {
	case "EC2 Spot Instance Interruption Warning":
		n = spotNotice(deadline)
	case "EC2 Capacity Reservation Instance Interruption Warning":
		n = notice.Notice{Kind: notice.KindTermination, ID: "reservation", Cause: "capacity reservation interruption", Deadline: deadline}
	case "EC2 Instance Rebalance Recommendation":
		n = rebalanceNotice()
	case "EC2 Instance State-change Notification":
		n = notice.Notice{ID: "state/" + detail.State, Cause: "instance " + detail.State, Deadline: issued}
		switch detail.State {
		case "pending", "running":
			return nil, nil
		case "stopping", "shutting-down":
			n.Kind = notice.KindTermination
		case "stopped", "terminated":
			n.Kind = notice.KindGone
		default:
			return nil, fmt.Errorf("unknown instance state %.80q", detail.State)
		}
	default:
		return nil, e.unknown()
	}
	n.Machine, n.Time = detail.Instance, issued
	return []notice.Notice{n}, nil
}

// spotNotice has the same ID in the metadata and in the queue, so the two merge.
func spotNotice(deadline time.Time) notice.Notice {
	return notice.Notice{Kind: notice.KindTermination, ID: "spot", Cause: "spot interruption", Deadline: deadline}
}

func rebalanceNotice() notice.Notice {
	return notice.Notice{Kind: notice.KindAdvisory, ID: "rebalance", Cause: "spot rebalance recommendation"}
}

// parseTime reads the spellings of EventBridge, Health and the metadata.
func parseTime(s string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, "Mon, 2 Jan 2006 15:04:05 GMT", "2 Jan 2006 15:04:05 GMT"} {
		if t, err := time.Parse(layout, s); err == nil {
			return t.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("%.80q is not a time", s)
}
