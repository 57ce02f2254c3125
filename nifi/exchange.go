package nifi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-resty/resty/v2"
)

// Exchange describes one HTTP request and its outcome, for metrics. It holds
// no credentials and no bodies but the server's text in Err.
type Exchange struct {
	// Method is the HTTP method.
	Method string
	// Route is the path below /nifi-api with placeholders, such as
	// /tenants/users/{id}. There are few, so it suits a metric label. For
	// [Client.Do] it has only the first segment, as in /process-groups/*.
	Route string
	// Node is the host and port that was asked.
	Node string
	// StatusCode is the HTTP status, or 0 if there was no response.
	StatusCode int
	// Duration is the time until the whole response had arrived.
	Duration time.Duration
	// Err is nil on success. The client may still recover from it.
	Err error
}

// exchange sends req to one node, once, and decodes the response into out.
// A write that may have been applied fails with ErrOutcomeUnknown.
func (c *Client) exchange(ctx context.Context, e *endpoint, req request, token string, out reply) error {
	began := time.Now()
	status, err := c.roundTrip(ctx, e, req, token, out)
	c.report(ctx, Exchange{
		Method: req.method, Route: req.route, Node: e.base.Host,
		StatusCode: status, Duration: time.Since(began), Err: err,
	})
	return err
}

// A response is what a node answered.
type response struct {
	status int
	header http.Header
	body   []byte
	unread io.ReadCloser // in place of body, for a download
}

func (r response) isSuccess() bool {
	return r.status >= http.StatusOK && r.status < http.StatusMultipleChoices
}

// isPage catches the error pages that NiFi 1.x sends with status 200, where the
// body may be of any type. A FlowFile's content comes as an attachment.
func (r response) isPage() bool {
	return strings.HasPrefix(r.header.Get("Content-Type"), "text/html") && r.header.Get("Content-Disposition") == ""
}

// answers reports whether r is the API's successful answer to req.
func (r response) answers(req request) bool {
	if req.anyType {
		return r.isSuccess() && !r.isPage()
	}
	return r.isSuccess() && !looksLikeHTML(r.body)
}

func (c *Client) roundTrip(ctx context.Context, e *endpoint, req request, token string, out reply) (int, error) {
	fetch := c.fetch
	if req.stream != nil {
		fetch = c.fetchStream
	}
	resp, err := fetch(ctx, e, req, token)
	if err != nil {
		return 0, c.silenceError(e, req, err)
	}

	var d diagnosis
	body := resp.body
	if resp.answers(req) {
		if d.kind = decode(body, resp.header, out); d.kind == nil {
			return resp.status, nil
		}
		d.hint, d.inDoubt, body = d.kind.Error(), true, nil
	} else {
		d = diagnose(resp.status, string(body[:min(len(body), maxScannedBytes)]), req.needs)
		if req.custom {
			d = d.forAnyEndpoint(resp)
		}
	}
	return resp.status, doubt(req, d, &APIError{
		Method: req.method, Node: e.base.Host, Path: req.path, StatusCode: resp.status,
		Message: readable(string(body), c.secrets(token)...), Hint: d.hint, kind: d.kind,
	})
}

func (c *Client) fetch(ctx context.Context, e *endpoint, req request, token string) (response, error) {
	ctx, cancel := context.WithTimeout(ctx, c.config.requestTimeout)
	defer cancel()
	return execute(c.prepare(ctx, e, req, token), e, req)
}

func execute(r *resty.Request, e *endpoint, req request) (response, error) {
	resp, err := r.Execute(req.method, e.base.String()+req.path)
	if err != nil {
		return response{}, err
	}
	return response{status: resp.StatusCode(), header: resp.Header(), body: resp.Body(), unread: resp.RawBody()}, nil
}

func (c *Client) prepare(ctx context.Context, e *endpoint, req request, token string) *resty.Request {
	r := c.transport.client(e.serverName).R().SetContext(ctx).SetQueryParamsFromValues(req.query)
	contentType, accept := "application/json", "application/json"
	if req.form {
		contentType, accept = "application/x-www-form-urlencoded", "text/plain"
	}
	if req.anyType {
		accept = "*/*"
	}
	r.SetHeader("Accept", accept).SetHeader("User-Agent", "nifikit")
	if req.body != nil {
		r.SetHeader("Content-Type", contentType).SetBody(req.body)
	}
	if e.serverName != "" {
		// Without a port, which NiFi accepts even behind a forwarded one.
		r.SetHeader("Host", e.serverName)
	}
	if token != "" {
		r.SetAuthToken(token)
	}
	if c.config.proxiedUser != nil {
		r.SetHeader("X-ProxiedEntitiesChain", proxiedEntity(*c.config.proxiedUser))
	}
	return r
}

// looksLikeHTML catches the error pages that NiFi 1.x sends with status 200.
func looksLikeHTML(body []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) }

func decode(body []byte, header http.Header, out reply) error {
	switch out := out.(type) {
	case nil:
		return nil
	case customReply:
		return out.decode(body)
	case *tokenReply:
		*out = tokenReply(bytes.TrimSpace(body))
		return out.check()
	case datedReply:
		if date, err := http.ParseTime(header.Get("Date")); err == nil {
			out.setDate(date)
		}
	}
	if err := json.Unmarshal(body, out); err != nil {
		return fmt.Errorf("%w: %w", errMalformed, err)
	}
	return out.check()
}

func (c *Client) silenceError(e *endpoint, req request, cause error) error {
	if own, ok := errors.AsType[callerError](cause); ok {
		return doubt(req, diagnosis{inDoubt: true}, fmt.Errorf("%s %s on %s: %w", req.method, req.path, e.base.Host, own))
	}
	d := diagnoseSilence(cause)
	if errors.Is(cause, resty.ErrResponseBodyTooLarge) {
		hint := fmt.Sprintf("the limit is %d bytes; raise it with WithResponseLimit", c.config.responseLimit)
		d = diagnosis{kind: ErrTooLarge, hint: hint, inDoubt: true}
	}
	if urlErr, ok := errors.AsType[*url.Error](cause); ok {
		cause = urlErr.Err // the wrapper only repeats the method and URL
	}
	if errors.Is(cause, context.DeadlineExceeded) {
		// Callers must not take our own time-out for the end of their context.
		cause = errors.New("timed out")
	}
	err := fmt.Errorf("%s %s on %s: %w: %w", req.method, req.path, e.base.Host, d.kind, cause)
	if d.hint != "" {
		err = fmt.Errorf("%w (%s)", err, d.hint)
	}
	return doubt(req, d, err)
}

// doubt marks the failure of a write that may have been applied. A login
// changes nothing, so it is never in doubt.
func doubt(req request, d diagnosis, err error) error {
	if d.inDoubt && req.isWrite() && !req.form {
		return fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
	}
	return err
}

func (c *Client) report(ctx context.Context, x Exchange) {
	if c.config.observer != nil {
		c.config.observer(x)
	}
	if c.config.logger == nil {
		return
	}
	attrs := []slog.Attr{
		slog.String("method", x.Method), slog.String("route", x.Route), slog.String("node", x.Node),
		slog.Int("status", x.StatusCode), slog.Duration("duration", x.Duration),
	}
	if x.Err != nil {
		attrs = append(attrs, slog.String("error", x.Err.Error()))
	}
	c.config.logger.LogAttrs(ctx, slog.LevelDebug, "nifi request", attrs...)
}
