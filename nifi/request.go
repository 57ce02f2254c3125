package nifi

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// A scope says how a node that is not connected treats a request.
type scope int

const (
	// staleIfDetached requests get a 200 from the node's own outdated copy.
	staleIfDetached scope = iota
	// refusedIfDetached requests fail there, so a success proves a connection.
	refusedIfDetached
	// clusterOnly requests also fail on a standalone NiFi.
	clusterOnly
	// anyNode requests are about the caller, and worth sending to any node.
	anyNode
)

// A request is one REST call, not yet bound to a node.
type request struct {
	method string
	route  string // the path with placeholders, for metrics
	path   string
	query  url.Values
	body   []byte
	form   bool   // body is a form, and the reply plain text
	needs  string // the policy that a 403 points to
	scope  scope

	custom  bool    // the caller of Client.Do chose the endpoint
	anyType bool    // the reply need not be JSON
	stream  *stream // nil unless the body or the reply is streamed

	// err is the first mistake made while building the request.
	err error
}

// A reply is the decoded body of a successful response.
type reply interface {
	// check refuses a body that lacks what the caller relies on. Without it, {}
	// would read as an empty queue or an empty list.
	check() error
}

// A datedReply needs the server's clock to be understood.
type datedReply interface{ setDate(time.Time) }

func require(present bool) error {
	if !present {
		return errMalformed
	}
	return nil
}

func get(route, needs string) request {
	return request{method: http.MethodGet, route: route, path: route, needs: needs}
}

func write(method, route, needs string) request {
	return request{method: method, route: route, path: route, needs: needs, scope: refusedIfDetached}
}

func (r request) isWrite() bool { return r.method != http.MethodGet }

func (r request) withScope(s scope) request {
	r.scope = s
	return r
}

// withID fills the route's {id}, as one path segment whatever id holds.
func (r request) withID(id string) request {
	if err := checkName("id", id); err != nil {
		r.err = err
	} else if id == "." || id == ".." {
		r.err = invalidf("id %q", id)
	}
	r.path = strings.Replace(r.path, "{id}", url.PathEscape(id), 1)
	return r
}

func (r request) withQuery(query url.Values) request {
	r.query = query
	return r
}

func (r request) withJSON(body any) request {
	var err error
	if r.body, err = json.Marshal(body); err != nil {
		r.err = err
	}
	return r
}
