package doctor

import (
	"context"
	"errors"
	"fmt"
	"net"

	"golang.org/x/sync/errgroup"

	"github.com/nifikit/nifikit/nifi"
)

// concurrentRoutes bounds the load, since a connected node passes each request on to all others.
const concurrentRoutes = 8

// checkRoutes asks each member what a drain would ask it.
func (x *examination) checkRoutes(ctx context.Context, client *nifi.Client) {
	nodes, err := client.Nodes(ctx)
	if err != nil {
		x.add(topic{kind: KindRoute}.fail(cause(err), fixFor(err)))
		return
	}
	checks := make([]Check, len(nodes))
	var asking errgroup.Group
	asking.SetLimit(concurrentRoutes)
	for i, node := range nodes {
		asking.Go(func() error {
			_, err := client.Backlog(ctx, node)
			checks[i] = checkRoute(node, len(client.SharingAddress(node, nodes)) > 0, err)
			return nil
		})
	}
	_ = asking.Wait() // failures are checks
	x.add(checks...)
}

// checkRoute fails only for a connected node: any other may be stopped on purpose.
func checkRoute(node nifi.Node, sharesAddress bool, err error) Check {
	route, state := topic{KindRoute, node.Address}, fmt.Sprintf("it is %s", node.State)
	_, unresolved := errors.AsType[*net.DNSError](err)
	switch {
	case sharesAddress:
		return route.warn(fmt.Sprintf("%s as %s, and shares its address with another member", state, node.ID),
			"neither can be drained: if one is stale, remove it by its id, with a drain that abandons it; otherwise give each node an address of its own")
	case err == nil && node.State == nifi.Connected:
		return route.ok(state + ", and answers")
	case err == nil:
		return route.warn(state+", and answers", "finish its drain, or reconnect it")
	case node.State != nifi.Connected:
		return route.warn(state+", and cannot be asked: "+cause(err), "start it, or give up its data with a drain that abandons it")
	case unresolved:
		return route.fail(state+", but "+cause(err), "a drain asks each node at the name that it advertises: run where that name resolves")
	case errors.Is(err, nifi.ErrUnreachable):
		return route.fail(state+", but gives no answer: "+cause(err), "a drain asks each node directly: open its port to this machine, or run inside the cluster's network")
	}
	return route.fail(state+", but the request fails: "+cause(err), fixFor(err))
}
