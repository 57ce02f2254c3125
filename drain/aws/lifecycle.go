package aws

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/nifikit/nifikit/drain/notice"
)

// A LifecycleAction is an instance that waits in a lifecycle hook.
type LifecycleAction struct {
	Group    string `json:"group"`
	Hook     string `json:"hook"`
	Instance string `json:"instance"`
	// Token is empty if the notice gave none. AWS then goes by the instance.
	Token string `json:"token,omitempty"`
}

// Lifecycle is the part of the Auto Scaling API that hooks need. When AWS
// answers "No active Lifecycle Action found", a method must return an error
// that wraps [notice.ErrSettled]. Calls may be concurrent.
type Lifecycle interface {
	// Heartbeat calls RecordLifecycleActionHeartbeat.
	Heartbeat(ctx context.Context, action LifecycleAction) error
	// Complete calls CompleteLifecycleAction. The result is CONTINUE, or
	// ABANDON if data may remain: both terminate the instance, unless its
	// group is set to retain abandoned ones.
	Complete(ctx context.Context, action LifecycleAction, result string) error
}

func hookFor(api Lifecycle, action LifecycleAction) *notice.Hook {
	return &notice.Hook{
		Renew: func(ctx context.Context) error { return api.Heartbeat(ctx, action) },
		Release: func(ctx context.Context, safe bool) error {
			if safe {
				return api.Complete(ctx, action, "CONTINUE")
			}
			return api.Complete(ctx, action, "ABANDON")
		},
	}
}

// hookStartTimeout is how long a hook may take to start after the metadata
// has announced it.
const hookStartTimeout = 2 * time.Minute

// earlyHook is for a hook that may not have started yet. Until it has answered
// once, "no active action" is a failure to retry, not the end of the hook.
func earlyHook(hook *notice.Hook) *notice.Hook {
	limit := time.Now().Add(hookStartTimeout)
	var started atomic.Bool
	retryUntilStarted := func(err error) error {
		if err == nil {
			started.Store(true)
		}
		if errors.Is(err, notice.ErrSettled) && !started.Load() && time.Now().Before(limit) {
			return fmt.Errorf("the lifecycle hook has not started yet: %s", err.Error())
		}
		return err
	}
	return &notice.Hook{
		Renew:   func(ctx context.Context) error { return retryUntilStarted(hook.Renew(ctx)) },
		Release: func(ctx context.Context, safe bool) error { return retryUntilStarted(hook.Release(ctx, safe)) },
	}
}
