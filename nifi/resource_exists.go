package nifi

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// unknownResourceType is NiFi's text for a resource that it cannot parse.
const unknownResourceType = "An unexpected type of resource"

// ComponentExists reports whether the flow has the component that a resource
// is about. NiFi itself does not check that when it stores a policy. The caller
// needs no permission on the component.
//
// Endpoint: GET /policies/read/{resource}. Needs read on /policies.
func (c *Client) ComponentExists(ctx context.Context, resource Resource) (bool, error) {
	p := resource.parts()
	if p.kind == "" {
		return false, invalidf("the resource %q names no component", resource)
	}
	// NiFi looks for an inherited policy only above a component that exists.
	probe := resource.Component()
	if p.kind == processGroups {
		probe = probe.Policies() // unlike the root group itself, this has a parent
	}
	policy, err := c.nearestPolicy(ctx, probe, Read)
	switch {
	case err == nil:
		return !policy.ComponentMissing, nil
	case errors.Is(err, ErrHidden):
		return true, nil
	case errors.Is(err, ErrNoPolicy):
		// The text names the topmost resource that NiFi tried.
		triedNoParent := nifiSaid(err, " on "+string(probe.WithComponentID("")))
		return !triedNoParent && !nifiSaid(err, unknownResourceType), nil
	}
	return false, fmt.Errorf("look for %s: %w", resource.Component(), err)
}

func nifiSaid(err error, text string) bool {
	refusal, ok := errors.AsType[*APIError](err)
	return ok && strings.Contains(refusal.Message, text)
}
