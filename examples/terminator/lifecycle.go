package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/smithy-go"

	"github.com/nifikit/nifikit/drain/aws"
	"github.com/nifikit/nifikit/drain/notice"
)

// lifecycle adapts the SDK to [aws.Lifecycle].
type lifecycle struct{ api *autoscaling.Client }

func (l *lifecycle) Heartbeat(ctx context.Context, a aws.LifecycleAction) error {
	_, err := l.api.RecordLifecycleActionHeartbeat(ctx, &autoscaling.RecordLifecycleActionHeartbeatInput{
		AutoScalingGroupName: &a.Group, LifecycleHookName: &a.Hook, InstanceId: &a.Instance, LifecycleActionToken: tokenOf(a),
	})
	return markSettled(err)
}

func (l *lifecycle) Complete(ctx context.Context, a aws.LifecycleAction, result string) error {
	_, err := l.api.CompleteLifecycleAction(ctx, &autoscaling.CompleteLifecycleActionInput{
		AutoScalingGroupName: &a.Group, LifecycleHookName: &a.Hook, InstanceId: &a.Instance, LifecycleActionToken: tokenOf(a),
		LifecycleActionResult: &result,
	})
	return markSettled(err)
}

// tokenOf leaves out an empty token, which AWS would refuse.
func tokenOf(a aws.LifecycleAction) *string {
	if a.Token == "" {
		return nil
	}
	return &a.Token
}

func markSettled(err error) error {
	refusal, ok := errors.AsType[smithy.APIError](err)
	if ok && refusal.ErrorCode() == "ValidationError" && strings.Contains(refusal.ErrorMessage(), "No active Lifecycle Action found") {
		return fmt.Errorf("%w: %w", notice.ErrSettled, err)
	}
	return err
}

// terminationHooks returns the names of a group's termination hooks.
func (l *lifecycle) terminationHooks(ctx context.Context, group string) ([]string, error) {
	out, err := l.api.DescribeLifecycleHooks(ctx, &autoscaling.DescribeLifecycleHooksInput{AutoScalingGroupName: &group})
	if err != nil {
		return nil, err
	}
	var names []string
	for _, hook := range out.LifecycleHooks {
		if sdk.ToString(hook.LifecycleTransition) == "autoscaling:EC2_INSTANCE_TERMINATING" {
			names = append(names, sdk.ToString(hook.LifecycleHookName))
		}
	}
	return names, nil
}
