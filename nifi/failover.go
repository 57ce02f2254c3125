package nifi

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	// probeTimeout bounds the first wait for a node's sign of life. A starting
	// node accepts a connection and then holds the request for up to 45 s.
	probeTimeout = 5 * time.Second
	// maxFruitlessRounds ends a call early when no node is even trying to serve,
	// which points to wrong URLs or a stopped cluster.
	maxFruitlessRounds = 5
)

// do sends req to a connected node and decodes the response into out. It fails
// over and retries as long as the request is known not to have been applied.
func (c *Client) do(ctx context.Context, req request, out reply) error {
	if req.err != nil {
		return req.err
	}
	rounds := 0
	return retry(ctx, outageBackOff(c.config.retryTimeout), func() (bool, error) {
		// A slow node gets more patience in each round.
		failures, err := c.round(ctx, req, out, probeTimeout<<min(rounds, 3))
		if len(failures) == 0 {
			return false, err
		}
		rounds++
		return worthAnotherRound(failures, rounds), joinFailures(failures)
	})
}

// An endpointFailure is why one endpoint could not serve a request.
type endpointFailure struct {
	err error
	// passes is set if the endpoint leads to NiFi, and may serve again.
	passes bool
}

func failureAt(e *endpoint, err error) endpointFailure {
	silentForNow := errors.Is(err, ErrUnreachable) && e.everServed.Load()
	return endpointFailure{err, silentForNow || isAny(err, ErrUnavailable, ErrNotConnected)}
}

// joinFailures returns the error of a round. While one endpoint's failure may
// pass, so may the call's: a wrong URL beside it is then reported as text only,
// lest the caller take it for a reason to give up.
func joinFailures(failures []endpointFailure) error {
	passes := slices.ContainsFunc(failures, func(f endpointFailure) bool { return f.passes })
	errs := make([]error, len(failures))
	for i, f := range failures {
		errs[i] = f.err
		if passes && !f.passes && !isGone(f.err) {
			errs[i] = errors.New(f.err.Error())
		}
	}
	return errors.Join(errs...)
}

// round offers req to each endpoint in turn. It returns either the final
// outcome, or why each endpoint could not give one.
func (c *Client) round(ctx context.Context, req request, out reply, patience time.Duration) (failures []endpointFailure, outcome error) {
	clusterAnswered := false
	for _, e := range c.endpoints.candidates() {
		if clusterAnswered && e.state().recentlySilent() {
			continue
		}
		if !c.endpoints.isGiven(e) && !e.state().served() && !needsSpare(failures) {
			continue
		}
		proven, err := c.attempt(ctx, e, req, out, patience)
		if !dependsOnNode(err, proven) {
			return nil, err
		}
		// Also when ctx ran out, or a caller with short deadlines would never get past e.
		e.setState(health{failedAt: time.Now(), silent: errors.Is(err, ErrUnreachable)})
		if errors.Is(err, ErrOutcomeUnknown) || req.stream.isUsed() {
			return nil, err
		}
		if failures = append(failures, failureAt(e, err)); ctx.Err() != nil {
			return failures, nil //nolint:nilerr // err is among the failures, and retry adds that of ctx
		}
		if proven && errors.Is(err, ErrUnavailable) {
			clusterAnswered = true
		}
	}
	// A load balancer picks another node only for a new connection.
	c.transport.closeIdle()
	return failures, nil
}

// attempt sends req to e, unless e turns out not to be connected. proven says
// whether e is known to be connected or standalone.
func (c *Client) attempt(ctx context.Context, e *endpoint, req request, out reply, patience time.Duration) (proven bool, err error) {
	if !e.state().trusted() {
		err = c.probe(ctx, e, patience)
	}
	if c.turnsUsAway(err) {
		return false, unfitEndpointError{err}
	}
	proven = err == nil
	// A caller that may not probe can still send what cannot come back stale.
	safeWithoutProbe := errors.Is(err, ErrForbidden) && req.scope != staleIfDetached
	if !proven && !safeWithoutProbe {
		return false, err
	}
	standalone := e.state().standalone
	if standalone && req.scope == clusterOnly {
		return true, fmt.Errorf("%s: %w", e.base.Host, ErrNotClustered)
	}
	err = c.send(ctx, e, req, out)
	needsConnection := req.scope == refusedIfDetached || req.scope == clusterOnly
	if err == nil && needsConnection {
		e.setState(health{provenAt: time.Now(), standalone: standalone})
	}
	return proven, err
}

// probe asks e whether it is connected to its cluster, or standalone.
func (c *Client) probe(ctx context.Context, e *endpoint, patience time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if e.probing.Acquire(ctx, 1) != nil {
		return fmt.Errorf("%s: %w", e.base.Host, ErrUnreachable)
	}
	defer e.probing.Release(1)
	if e.state().trusted() {
		return nil
	}
	var summary summaryReply
	err := c.send(ctx, e, summaryRequest(), &summary)
	// A node's own certificate may read the node list, but not the summary.
	if errors.Is(err, ErrForbidden) && c.send(ctx, e, nodesRequest(), &clusterReply{}) == nil {
		e.setState(health{provenAt: time.Now()})
		return nil
	}
	if err == nil {
		e.setState(health{provenAt: time.Now(), standalone: !summary.Summary.Clustered})
	}
	return err
}

// An unfitEndpointError is an answer to a probe that need not hold for other URLs.
type unfitEndpointError struct{ error }

func (e unfitEndpointError) Unwrap() error { return e.error }

// turnsUsAway reports whether a probe was answered by something that is no use
// to us: a proxy's page, or a node that lacks our authority or did not issue our
// token. A password that was refused is not tried again, lest the account be locked.
func (c *Client) turnsUsAway(err error) bool {
	if errors.Is(err, ErrUnauthorized) {
		return c.config.login == nil
	}
	_, answered := errors.AsType[*APIError](err)
	return answered && !errors.Is(err, ErrForbidden)
}

// dependsOnNode reports whether another node, or a later try, might do better.
// A 403 does unless the node is connected, since others hold outdated policies.
func dependsOnNode(err error, proven bool) bool {
	if _, own := errors.AsType[callerError](err); own {
		return false
	}
	_, unfit := errors.AsType[unfitEndpointError](err)
	mayBeOutdated := !proven && errors.Is(err, ErrForbidden)
	return unfit || mayBeOutdated || isAny(err, ErrUnreachable, ErrNotConnected, ErrUnavailable, ErrMisdirected, errUntrustedProxy)
}

// needsSpare reports whether every node tried so far is gone or has left, or was no node.
func needsSpare(failures []endpointFailure) bool {
	return !slices.ContainsFunc(failures, func(f endpointFailure) bool { return !isGone(f.err) && !isWrongURL(f) })
}

func isWrongURL(f endpointFailure) bool { return errors.Is(f.err, ErrMisdirected) }

func isGone(err error) bool { return isAny(err, ErrUnreachable, ErrNotConnected) }

func worthAnotherRound(failures []endpointFailure, rounds int) bool {
	all := joinFailures(failures)
	mayComeBack := isGone(all) && rounds < maxFruitlessRounds
	return errors.Is(all, ErrUnavailable) || mayComeBack
}
