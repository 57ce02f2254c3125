package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// requestTimeout keeps a node that hangs from holding up the report.
const requestTimeout = 15 * time.Second

// Options say what to examine.
type Options struct {
	// Client is what would be given to [nifi.NewClient]. Its observer and its
	// time limits are replaced.
	Client []nifi.Option
	// Jobs are those that must be possible. The default is all of them.
	Jobs []Job
	// OnCheck is told of each check as it ends, on the caller's goroutine.
	OnCheck func(Check)
}

// Examine checks the NiFi at urls. What is wrong with it is in the report. The
// error is that of ctx, or matches [nifi.ErrInvalid] if the arguments are unusable.
func Examine(ctx context.Context, urls []string, opts Options) (Report, error) {
	if len(opts.Jobs) == 0 {
		opts.Jobs = Jobs()
	}
	for _, job := range opts.Jobs {
		if !slices.Contains(Jobs(), job) {
			return Report{}, fmt.Errorf("%w: unknown job %q: the jobs are %s", nifi.ErrInvalid, job, Jobs())
		}
	}
	endpoints, err := newEndpoints(urls, opts.Client)
	if err != nil {
		return Report{}, err
	}
	defer func() {
		for _, e := range endpoints {
			_ = e.client.Close(context.WithoutCancel(ctx)) // a token that stays expires by itself
		}
	}()

	x := &examination{opts: opts, interrupted: ctx.Done()}
	if usable := x.checkURLs(ctx, endpoints); usable != nil {
		x.checkCluster(ctx, usable)
	} else {
		x.add(topic{kind: KindPermissions}.skip("no URL leads to a NiFi that accepts the client"))
	}
	return x.report, ctx.Err()
}

type examination struct {
	opts        Options
	report      Report
	interrupted <-chan struct{}
}

func (x *examination) add(checks ...Check) {
	select {
	case <-x.interrupted: // a request that was cut short says nothing about NiFi
		return
	default:
	}
	for _, check := range checks {
		x.report.Checks = append(x.report.Checks, check)
		if x.opts.OnCheck != nil {
			x.opts.OnCheck(check)
		}
	}
}

// checkURLs returns the best endpoint through which to go on, or nil.
func (x *examination) checkURLs(ctx context.Context, endpoints []*endpoint) (usable *endpoint) {
	var first *endpoint // of those that named their flow
	for _, e := range endpoints {
		x.add(e.visit(ctx)...)
		switch {
		case e.hasNoCredentials():
			return usable
		case !e.isUsable():
			continue
		case e.rootGroup == "":
		case first == nil:
			first, usable = e, e
		case e.rootGroup != first.rootGroup:
			x.add(topic{KindAPI, e.address}.fail("it serves another flow than "+first.address, "name the nodes of only one cluster"))
		}
		if usable == nil {
			usable = e
		}
	}
	return usable
}

func (x *examination) checkCluster(ctx context.Context, e *endpoint) {
	caller, err := e.client.CurrentUser(ctx)
	if errors.Is(err, nifi.ErrForbidden) {
		caller.Identity = e.identityOnNiFi1(ctx)
	}
	x.add(checkIdentity(caller, err))
	if err != nil {
		x.add(topic{kind: KindPermissions}.skip("NiFi does not say what the client may do"))
		return
	}
	held := rights{caller: caller, flow: e.summaryErr == nil}
	if held.flow {
		x.add(checkVersion(e.client.Version(ctx)))
	}
	_, err = e.client.Resources(ctx)
	held.resources = !errors.Is(err, nifi.ErrForbidden)
	standalone := held.flow && !e.summary.Clustered
	for _, job := range Jobs() {
		if slices.Contains(x.opts.Jobs, job) {
			x.add(checkJob(job, held, standalone))
		}
	}

	switch routes := (topic{kind: KindRoute}); {
	case !slices.Contains(x.opts.Jobs, JobDrain): // no other job needs them
	case standalone:
		x.add(routes.skip("NiFi is standalone"))
	case !held.flow || !caller.Controller.Read:
		x.add(routes.skip("the client may not list the nodes"))
	default:
		x.checkRoutes(ctx, e.client)
	}
}

// identityOnNiFi1 names a caller who may do nothing. NiFi 2 has no such
// endpoint, and until 2.9 tells that only to its log.
func (e *endpoint) identityOnNiFi1(ctx context.Context) string {
	var reply struct {
		Status struct {
			Identity string `json:"identity"`
		} `json:"accessStatus"`
	}
	// Do would first want proof that the node is connected, which needs /flow.
	if err := e.client.DoOnNode(ctx, nifi.Node{Address: e.address}, http.MethodGet, "/access", nil, &reply); err != nil {
		return ""
	}
	return reply.Status.Identity
}

func checkIdentity(caller nifi.Caller, err error) Check {
	identity := topic{kind: KindIdentity}
	switch {
	case err != nil && caller.Identity != "":
		return identity.fail(fmt.Sprintf("NiFi takes the client for %q, and refuses it: %s", caller.Identity, cause(err)), fixFor(err))
	case errors.Is(err, nifi.ErrForbidden):
		return identity.fail("NiFi accepts the credentials, but refuses the client: "+cause(err), fixFor(err))
	case err != nil:
		return identity.fail(cause(err), fixFor(err))
	case caller.Anonymous:
		return identity.warn("NiFi takes the client for nobody in particular", "secure NiFi with HTTPS, and give the client a certificate, a login or a token")
	}
	return identity.ok(fmt.Sprintf("NiFi takes the client for %q", caller.Identity))
}

func checkVersion(version nifi.Version, err error) Check {
	release := topic{kind: KindVersion}
	if err != nil {
		return release.fail(cause(err), fixFor(err))
	}
	if err := version.CheckSupported(); err != nil {
		return release.fail(err.Error(), "upgrade NiFi")
	}
	return release.ok("NiFi " + version.String())
}
