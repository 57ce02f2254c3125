package authorizer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

// Admit returns a function that gives an identity the role node on a live
// cluster, as the option of that name in package scale expects. The identity
// is the one after identity mapping. The function is safe to repeat, and fails
// unless the whole role is in place.
func Admit(client *nifi.Client) func(ctx context.Context, identity string) error {
	return func(ctx context.Context, identity string) error {
		spec := Spec{Users: []User{{Identity: identity, Roles: []Role{RoleNode}}}}
		if err := reconcileWhole(ctx, client, spec, Options{}); err != nil {
			return fmt.Errorf("admit %q: %w", identity, err)
		}
		return nil
	}
}

// Dismiss returns the inverse of [Admit]: a function that deletes the user of a
// node that has left for good, with all its memberships and grants. Call it only
// for an identity that no other node shares.
//
// The function is safe to repeat. The lock-out guard stays on, but for this one
// loss of /proxy: see [Options.AllowProxyLoss] for what it still refuses.
func Dismiss(client *nifi.Client) func(ctx context.Context, identity string) error {
	return func(ctx context.Context, identity string) error {
		spec := Spec{Remove: Removals{Users: []string{identity}}}
		if err := reconcileWhole(ctx, client, spec, Options{AllowProxyLoss: []string{identity}}); err != nil {
			return fmt.Errorf("dismiss %q: %w", identity, err)
		}
		return nil
	}
}

// reconcileWhole makes work that is left undone an error.
func reconcileWhole(ctx context.Context, client *nifi.Client, spec Spec, opts Options) error {
	result, err := Reconcile(ctx, Live(client), spec, opts)
	if err != nil || result.Complete() {
		return err
	}
	return errors.New(slices.Concat(result.Blocked, result.Deferred)[0].String())
}
