package fakeaws

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/nifikit/nifikit/drain/aws"
)

// TestMessage is what a hook sends when it is created.
const TestMessage = `{"AccountId":"123456789012","RequestId":"r","AutoScalingGroupName":"nifi","Service":"AWS Auto Scaling",
"Event":"autoscaling:TEST_NOTIFICATION","Time":"2026-03-04T05:06:07.890Z"}`

func event(source, kind string, at time.Time, detail string) string {
	return fmt.Sprintf(`{"version":"0","id":"e","detail-type":%q,"source":%q,"account":"123456789012","time":%q,"region":"eu-west-1","resources":[],"detail":%s}`,
		kind, source, at.UTC().Format(time.RFC3339), detail)
}

func lifecycleFields(a aws.LifecycleAction) string {
	return fmt.Sprintf(`"LifecycleActionToken":%q,"AutoScalingGroupName":%q,"LifecycleHookName":%q,"EC2InstanceId":%q,"LifecycleTransition":"autoscaling:EC2_INSTANCE_TERMINATING"`,
		a.Token, a.Group, a.Hook, a.Instance)
}

// Lifecycle is EventBridge's message about an instance in a termination hook.
func Lifecycle(action aws.LifecycleAction, at time.Time) string {
	return event("aws.autoscaling", "EC2 Instance-terminate Lifecycle Action", at, "{"+lifecycleFields(action)+"}")
}

// DirectLifecycle is the hook's own message.
func DirectLifecycle(action aws.LifecycleAction, at time.Time) string {
	return fmt.Sprintf(`{"Service":"AWS Auto Scaling","Time":%q,"RequestId":"r","AccountId":"123456789012",%s}`,
		at.UTC().Format("2006-01-02T15:04:05.000Z"), lifecycleFields(action))
}

// SNS wraps a message as SNS does.
func SNS(body string) string {
	quoted, _ := json.Marshal(body) // a string cannot fail
	return fmt.Sprintf(`{"Type":"Notification","MessageId":"m","TopicArn":"arn:aws:sns:eu-west-1:123456789012:nifi","Message":%s}`, quoted)
}

// Spot warns that an instance will be terminated two minutes after at.
func Spot(instance string, at time.Time) string {
	return event("aws.ec2", "EC2 Spot Instance Interruption Warning", at, fmt.Sprintf(`{"instance-id":%q,"instance-action":"terminate"}`, instance))
}

// Rebalance is a spot rebalance recommendation.
func Rebalance(instance string, at time.Time) string {
	return event("aws.ec2", "EC2 Instance Rebalance Recommendation", at, fmt.Sprintf(`{"instance-id":%q}`, instance))
}

// StateChange says that an instance has reached a state.
func StateChange(instance, state string, at time.Time) string {
	return event("aws.ec2", "EC2 Instance State-change Notification", at, fmt.Sprintf(`{"instance-id":%q,"state":%q}`, instance, state))
}

// The codes of two Health events.
const (
	Retirement = "AWS_EC2_INSTANCE_RETIREMENT_SCHEDULED"
	Reboot     = "AWS_EC2_SYSTEM_REBOOT_MAINTENANCE_SCHEDULED"
)

// Health schedules maintenance for start, or with the status "closed" calls it off.
func Health(instance, code, status string, at, start time.Time) string {
	return event("aws.health", "AWS Health Event", at, fmt.Sprintf(
		`{"eventArn":"arn:%s","service":"EC2","eventTypeCategory":"scheduledChange","eventTypeCode":%[1]q,"statusCode":%q,"startTime":%q,"page":"1","totalPages":"1","affectedEntities":[{"entityValue":%q}]}`,
		code, status, start.UTC().Format("Mon, 02 Jan 2006 15:04:05 GMT"), instance))
}
