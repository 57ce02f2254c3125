package fakeaws

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/nifikit/nifikit/drain/aws"
	"github.com/nifikit/nifikit/drain/notice"
)

// The names of the Auto Scaling group and of its usual hook.
const (
	Group = "nifi"
	Hook  = "drain"
)

// Hooks is the lifecycle API of one group. The zero value holds no instance.
type Hooks struct {
	// OnComplete, if set before use, sees each instance that a hook lets go.
	OnComplete func(instance string)

	mu      sync.Mutex
	actions map[string]*HookState
	err     error
}

// HookState is what has happened to one instance in one hook.
type HookState struct {
	// Calls counts every call about it, and Heartbeats the successful heartbeats.
	Calls, Heartbeats int
	// Result is CONTINUE or ABANDON once the action is completed.
	Result string

	timeout time.Duration
	lapses  time.Time
}

// Start holds an instance in a hook, which lapses without a heartbeat in time.
func (h *Hooks) Start(instance, hook string, timeout time.Duration) aws.LifecycleAction {
	h.mu.Lock()
	defer h.mu.Unlock()
	*h.state(instance, hook) = HookState{timeout: timeout, lapses: time.Now().Add(timeout)}
	return aws.LifecycleAction{Group: Group, Hook: hook, Instance: instance, Token: token(instance, hook)}
}

func token(instance, hook string) string { return "token-" + instance + "-" + hook }

// State returns the state of an instance in a hook.
func (h *Hooks) State(instance, hook string) HookState {
	h.mu.Lock()
	defer h.mu.Unlock()
	return *h.state(instance, hook)
}

func (h *Hooks) state(instance, hook string) *HookState {
	if h.actions == nil {
		h.actions = map[string]*HookState{}
	}
	key := token(instance, hook)
	if h.actions[key] == nil {
		h.actions[key] = new(HookState)
	}
	return h.actions[key]
}

// Fail makes every call return err, until it is called with nil.
func (h *Hooks) Fail(err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.err = err
}

// Heartbeat implements [aws.Lifecycle].
func (h *Hooks) Heartbeat(_ context.Context, action aws.LifecycleAction) error {
	return h.ifActive(action, func(state *HookState) {
		state.Heartbeats++
		state.lapses = time.Now().Add(state.timeout)
	})
}

// Complete implements [aws.Lifecycle].
func (h *Hooks) Complete(_ context.Context, action aws.LifecycleAction, result string) error {
	err := h.ifActive(action, func(state *HookState) { state.Result = result })
	if err == nil && h.OnComplete != nil {
		h.OnComplete(action.Instance)
	}
	return err
}

func (h *Hooks) ifActive(action aws.LifecycleAction, change func(*HookState)) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	state := h.state(action.Instance, action.Hook)
	state.Calls++
	named := action.Group == Group && (action.Token == "" || action.Token == token(action.Instance, action.Hook))
	switch {
	case h.err != nil:
		return h.err
	case !named || state.Result != "" || time.Now().After(state.lapses):
		return fmt.Errorf("%s: %w", action.Instance, notice.ErrSettled)
	}
	change(state)
	return nil
}
