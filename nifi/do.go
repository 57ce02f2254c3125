package nifi

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/cenkalti/backoff/v4"
)

// Do calls any endpoint of NiFi's API, with the authentication, failover, limits
// and errors of every other call. The method is GET, POST, PUT or DELETE. The path
// lies below /nifi-api and may have a query, as in "/process-groups/ID?version=3";
// escape what you put into it. One that names a host or holds ".." is [ErrInvalid].
//
//	body                  is sent as
//	nil                   nothing
//	string, []byte        JSON text, as it is
//	Upload, io.Reader     a stream: see Upload
//	anything else         JSON, through encoding/json
//
//	result                receives
//	nil                   nothing
//	io.Writer             the response as it arrives, of any type and size
//	any other pointer     the response's JSON, if the response is not empty
//
// A write is sent again only while NiFi is known to have refused it. If it may
// have been applied, the error matches [ErrOutcomeUnknown]: read before you repeat
// it. An outdated revision is [ErrConflict], a missing component [ErrNotFound], and
// an endpoint that this NiFi lacks [ErrInvalid]. A download that breaks off is not
// resumed, and leaves its beginning in result.
//
// Beside what the endpoint needs, the caller needs read on /flow or /controller.
func (c *Client) Do(ctx context.Context, method, path string, body, result any) error {
	req, out, err := newCustomRequest(method, path, body, result)
	if err != nil {
		return err
	}
	return c.do(ctx, req, out)
}

// DoOnNode is [Client.Do] for one node, connected or not. Only node.ID and
// node.Address are used: see [WithNodeURL]. The request is sent once. The error
// matches [ErrAmbiguous] if it could reach another member: see [Client.SharingAddress].
//
// A connected node still passes most requests on to its cluster. For one member's
// part of an answer, many endpoints take the query parameter clusterNodeId.
func (c *Client) DoOnNode(ctx context.Context, node Node, method, path string, body, result any) error {
	req, out, err := newCustomRequest(method, path, body, result)
	if err != nil {
		return err
	}
	e, err := c.endpoints.forNode(node.Address)
	if err != nil {
		return err
	}
	if err := c.checkAnswerIsFrom(node); err != nil {
		return fmt.Errorf("node %q: %w", node.Address, err)
	}
	return retry(ctx, &backoff.StopBackOff{}, func() (bool, error) { return false, c.send(ctx, e, req, out) })
}

// newCustomRequest checks all that can be checked before a write is applied.
func newCustomRequest(method, path string, body, result any) (req request, out reply, err error) {
	if !slices.Contains([]string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete}, method) {
		return request{}, nil, invalidf("method %q: use GET, POST, PUT or DELETE", method)
	}
	if method == http.MethodGet && body != nil {
		return request{}, nil, invalidf("a GET has no body: put its parameters in the query")
	}
	// Any endpoint may be one that a disconnected node serves from its own copy.
	req = request{method: method, custom: true, scope: staleIfDetached}
	if req.path, req.query, err = parsePath(path); err != nil {
		return request{}, nil, err
	}
	area, _, _ := strings.Cut(req.path[1:], "/")
	req.route = "/" + area + "/*"
	if err := req.setBody(body); err != nil {
		return request{}, nil, err
	}
	out, err = req.setResult(result)
	return req, out, err
}

// parsePath returns the escaped path below /nifi-api, and the query. Its errors
// quote neither a host, which could come with a password, nor the query.
func parsePath(raw string) (path string, query url.Values, err error) {
	if !strings.HasPrefix(raw, "/") || strings.HasPrefix(raw, "//") {
		return "", nil, invalidf("the path must start with one slash and name no host, as in /flow/about")
	}
	u, err := url.Parse(raw)
	if err != nil || strings.Contains(raw, "#") {
		return "", nil, invalidf("the path holds a control character, a # or a stray %%: escape it with url.PathEscape")
	}
	if query, err = url.ParseQuery(u.RawQuery); err != nil {
		return "", nil, invalidf("the query holds a semicolon or a stray %%: build it with url.Values")
	}
	// EscapedPath would decode a %2F in a path that also needs escaping.
	escaped, _, _ := strings.Cut(raw, "?")
	segments := strings.Split(escaped, "/")
	for i, segment := range segments {
		decoded, _ := url.PathUnescape(segment) // Parse has checked it
		segments[i] = url.PathEscape(decoded)
	}
	path = strings.Join(segments, "/")
	if hasDotSegment(u.Path) {
		return "", nil, invalidf("the path %q could lead out of %s: it must not hold . or .. as a segment", path, apiPath)
	}
	if strings.HasPrefix(path, apiPath+"/") {
		path = strings.TrimPrefix(path, apiPath)
	}
	return path, query, nil
}

// hasDotSegment reads a decoded path as any server on the way might: Jetty drops
// what follows a semicolon, some proxies take a backslash for a slash, and a
// cluster decodes a path again as it passes it on.
func hasDotSegment(path string) bool {
	path = strings.NewReplacer("%2e", ".", "%2f", "/", "%5c", "/", "%3b", ";", `\`, "/").Replace(strings.ToLower(path))
	for segment := range strings.SplitSeq(path, "/") {
		if name, _, _ := strings.Cut(segment, ";"); name == "." || name == ".." {
			return true
		}
	}
	return false
}

func (r *request) setBody(body any) (err error) {
	if isNilPointer(body) {
		return invalidf("the body is a nil %T: pass nil for none", body)
	}
	switch body := body.(type) {
	case nil:
	case string:
		r.body = []byte(body)
	case []byte:
		r.body = body
	case Upload:
		r.stream, err = newUploadStream(body)
	case *Upload:
		r.stream, err = newUploadStream(*body)
	case io.Reader:
		r.stream, err = newUploadStream(Upload{Body: body})
	default:
		if r.body, err = json.Marshal(body); err != nil {
			return invalidf("encode the body: %w", err)
		}
	}
	return err
}

func (r *request) setResult(result any) (reply, error) {
	sink, isWriter := result.(io.Writer)
	switch {
	case result == nil:
		r.anyType = true
		return nil, nil
	case isNilPointer(result):
		return nil, invalidf("the result is a nil %T: pass nil to ignore the response", result)
	case isWriter:
		if r.stream == nil {
			r.stream = new(stream)
		}
		r.stream.sink, r.anyType = sink, true
		return nil, nil
	case reflect.TypeOf(result).Kind() != reflect.Pointer:
		return nil, invalidf("the result must be a pointer or an io.Writer, not a %T", result)
	}
	return customReply{result}, nil
}

func isNilPointer(value any) bool {
	v := reflect.ValueOf(value)
	return v.Kind() == reflect.Pointer && v.IsNil()
}

// A customReply is the caller's own type, of which nothing is required.
type customReply struct{ target any }

func (customReply) check() error { return nil }

func (r customReply) decode(body []byte) error {
	if len(body) == 0 {
		return nil
	}
	if err := json.Unmarshal(body, r.target); err != nil {
		return fmt.Errorf("the response does not fit a %T: %w", r.target, err)
	}
	return nil
}
