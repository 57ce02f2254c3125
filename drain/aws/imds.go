package aws

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/nifikit/nifikit/drain/internal/metadata"
)

const (
	metadataTimeout = 2 * time.Second
	tokenLifetime   = 6 * time.Hour
	// tokenRetry is how long to go without a token when none can be had.
	tokenRetry = time.Minute
)

// errAbsent is the 404 of a path with nothing to say.
var errAbsent = errors.New("not found")

// imds reads the instance metadata service.
type imds struct {
	service *metadata.Service

	mu      sync.Mutex // held while a token is fetched, so that one serves all paths
	token   string
	renewAt time.Time
}

// get reads a path under /latest/meta-data/, renewing a refused token once.
func (c *imds) get(ctx context.Context, path string) (string, error) {
	var token string
	for renewed := false; ; renewed = true {
		var err error
		if token, err = c.currentToken(ctx, token); err != nil {
			return "", err
		}
		status, body, err := c.send(ctx, http.MethodGet, "meta-data/"+path, "X-aws-ec2-metadata-token", token)
		switch {
		case err != nil:
			return "", err
		case status == http.StatusOK:
			return body, nil
		case status == http.StatusNotFound:
			return "", fmt.Errorf("metadata %s: %w", path, errAbsent)
		case status == http.StatusUnauthorized && token == "":
			c.forgetToken()
			return "", fmt.Errorf("metadata %s needs a token, and the request for one failed: in a container, raise the instance's metadata hop limit to 2", path)
		case status != http.StatusUnauthorized || renewed:
			return "", fmt.Errorf("metadata %s: status %d", path, status)
		}
	}
}

func (c *imds) forgetToken() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.renewAt = time.Time{}
}

// currentToken returns a token other than the refused one. It is empty where
// tokens are not offered or do not arrive, since version 1 may still answer.
func (c *imds) currentToken(ctx context.Context, refused string) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	wasRefused := refused != "" && refused == c.token
	if now.Before(c.renewAt) && !wasRefused {
		return c.token, nil
	}
	status, body, err := c.send(ctx, http.MethodPut, "api/token", "X-aws-ec2-metadata-token-ttl-seconds", strconv.Itoa(int(tokenLifetime.Seconds())))
	switch {
	case status == http.StatusOK && err == nil:
		c.token, c.renewAt = body, now.Add(tokenLifetime/2)
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed,
		errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
		c.token, c.renewAt = "", now.Add(tokenRetry)
	case err != nil:
		return "", err
	case status == http.StatusForbidden:
		return "", errors.New("metadata token: status 403: the metadata service is disabled for this instance")
	default:
		return "", fmt.Errorf("metadata token: status %d", status)
	}
	return c.token, nil
}

func (c *imds) send(ctx context.Context, method, path, header, value string) (status int, body string, err error) {
	reply, err := c.service.Send(ctx, metadata.Request{Method: method, Path: "/latest/" + path, Header: header, Value: value, Timeout: metadataTimeout})
	return reply.Status, reply.Body, err
}
