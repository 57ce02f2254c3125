package nifitest

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
)

// Handle serves a part of NiFi's API that the simulator lacks, or replaces one
// that it has. The pattern is one of [http.ServeMux], below /nifi-api, such as
// "GET /processors/{id}". The error says if it is malformed or taken.
//
// A request reaches the handler only as it would reach NiFi's own: the caller is
// authenticated, and the cluster can serve it, so a write fails while a node is
// dead or connecting. It is logged, and meets faults, like any other. The handler
// runs once for the whole cluster, possibly concurrently, and may call the cluster.
// It checks permissions itself, if it cares: see [Received] and [Cluster.Allowed].
func (c *Cluster) Handle(pattern string, handler http.HandlerFunc) (err error) {
	defer func() {
		if problem := recover(); problem != nil { // ServeMux has no other way to say so
			err = fmt.Errorf("nifitest: %v", problem)
		}
	}()
	if _, path, _ := strings.Cut(pattern, "/"); strings.HasPrefix("/"+path, apiRoot+"/") {
		return fmt.Errorf("nifitest: the pattern %q would never match: leave out %s", pattern, apiRoot)
	}
	c.handlers.HandleFunc(pattern, handler)
	return nil
}

type receivedKey struct{}

// Received tells a handler of [Cluster.Handle] which node got its request, and
// whom the request acts as.
func Received(r *http.Request) Request {
	received, _ := r.Context().Value(receivedKey{}).(Request)
	return received
}

// forHandler returns the request as a handler sees it, or nil if none wants it.
func (r *call) forHandler() *http.Request {
	request := r.request.Clone(r.request.Context())
	request.URL.Path = strings.TrimPrefix(request.URL.Path, apiRoot)
	request.URL.RawPath = strings.TrimPrefix(request.URL.RawPath, apiRoot)
	request.Body = io.NopCloser(bytes.NewReader(r.body))
	if _, pattern := r.handlers.Handler(request); pattern == "" {
		return nil
	}
	return request
}

// runHandler must be called without any lock.
func (c *Cluster) runHandler(request *http.Request, received Request) *reply {
	recorder := httptest.NewRecorder()
	c.handlers.ServeHTTP(recorder, request.WithContext(context.WithValue(request.Context(), receivedKey{}, received)))
	return &reply{status: recorder.Code, header: recorder.Header(), body: recorder.Body.String()}
}
