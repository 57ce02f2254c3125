package nifitest

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"
)

// A Request is one that reached a node.
type Request struct {
	Time     time.Time `json:"time"`
	Node     string    `json:"node"`               // its name
	Identity string    `json:"identity,omitempty"` // whom the request acts as
	Method   string    `json:"method"`
	Path     string    `json:"path"` // without /nifi-api
	Query    string    `json:"query,omitempty"`
	Body     string    `json:"body,omitempty"`   // left out for a login
	Status   int       `json:"status,omitempty"` // zero until answered, or if never
}

// A Fault is what happens to one request. Its parts take effect in the order of
// the fields, and the zero Fault lets the request pass.
type Fault struct {
	// After makes the fault strike once the request has been applied, so that
	// only the answer is affected. Otherwise it strikes before, and a request
	// that it ends is never applied.
	After bool

	// Do is called without any lock held. It may kill a node, cancel a context
	// or send requests of its own.
	Do func()

	// Delay holds the request up, or until the caller gives up.
	Delay time.Duration

	// Drop closes the connection without an answer.
	Drop bool

	// Status, if set, is answered in place of NiFi's, with Body as plain text.
	Status int
	Body   string
}

// Intercept asks decide what should happen to each request from now on, until
// remove is called. Several interceptors all apply, oldest first.
//
// Requests are presented one at a time, so decide can count them without a
// lock. It may call the methods of the cluster and its nodes, and remove. It
// must not block or send requests: use [Fault.Delay] and [Fault.Do].
func (c *Cluster) Intercept(decide func(Request) Fault) (remove func()) {
	added := &decide
	c.faults.change(func(list []*decider) []*decider { return append(list, added) })
	return func() {
		c.faults.change(func(list []*decider) []*decider {
			return slices.DeleteFunc(list, func(d *decider) bool { return d == added })
		})
	}
}

// Requests returns every request since the last [Cluster.ClearRequests], in
// order of arrival. A refused connection is not a request.
func (c *Cluster) Requests() []Request {
	defer c.lock()()
	requests := make([]Request, len(c.requests))
	for i, request := range c.requests {
		requests[i] = *request
	}
	return requests
}

// ClearRequests empties the log of requests, which otherwise only grows.
func (c *Cluster) ClearRequests() {
	defer c.lock()()
	c.requests = nil
}

type decider = func(Request) Fault

type interceptors struct {
	turn sync.Mutex // held while they decide
	mu   sync.Mutex
	list []*decider // replaced, never changed
}

func (i *interceptors) change(edit func([]*decider) []*decider) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.list = edit(slices.Clone(i.list))
}

func (i *interceptors) decide(request Request) []Fault {
	i.turn.Lock()
	defer i.turn.Unlock()
	i.mu.Lock()
	list := i.list
	i.mu.Unlock()
	faults := make([]Fault, len(list))
	for n, decide := range list {
		faults[n] = (*decide)(request)
	}
	return faults
}

var (
	errRefused = errors.New("nifitest: the node does not listen")
	errDropped = errors.New("nifitest: the node closed the connection")
)

// exchange takes a request from either transport through faults and the API.
func (c *Cluster) exchange(r *call) (*reply, error) {
	logged, request := c.arrive(r)
	if logged == nil {
		return nil, errRefused
	}
	ctx, faults := r.request.Context(), c.faults.decide(request)
	answer, err := strike(ctx, faults, false)
	if answer == nil && err == nil {
		answer, err = c.apply(r)
	}
	if err != nil {
		return nil, err
	}
	if answer == nil {
		answer = c.runHandler(r.handled, request)
	}
	if instead, err := strike(ctx, faults, true); err != nil {
		return nil, err
	} else if instead != nil {
		answer = instead
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	logged.Status = answer.status
	return answer, nil
}

// arrive logs a request, unless the node is silent.
func (c *Cluster) arrive(r *call) (logged *Request, copied Request) {
	defer c.lock()()
	if !r.node.answers() {
		return nil, Request{}
	}
	r.authenticate() // only to name the caller; a refusal comes later
	copied = Request{
		Time: c.now, Node: r.node.name, Identity: r.user, Method: r.request.Method,
		Path: strings.TrimPrefix(r.request.URL.Path, apiRoot), Query: r.request.URL.RawQuery,
	}
	if !strings.Contains(copied.Path, "/access/token") {
		copied.Body = string(r.body)
	}
	logged = new(copied)
	c.requests = append(c.requests, logged)
	return logged, copied
}

func (c *Cluster) apply(r *call) (*reply, error) {
	c.editing.Lock()
	defer c.editing.Unlock()
	defer c.lock()()
	if !r.node.answers() {
		return nil, errDropped
	}
	return r.answer(), nil
}

// strike carries out the faults for one side of a request. It returns their
// answer, or why there will be none.
func strike(ctx context.Context, faults []Fault, after bool) (*reply, error) {
	for _, fault := range faults {
		if fault.After != after {
			continue
		}
		if fault.Do != nil {
			fault.Do()
		}
		if fault.Delay > 0 {
			select {
			case <-time.After(fault.Delay):
			case <-ctx.Done():
			}
		}
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case fault.Drop:
			return nil, errDropped
		case fault.Status != 0:
			return &reply{status: fault.Status, contentType: plainText, body: fault.Body}, nil
		}
	}
	return nil, nil
}
