package nifi

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/sync/semaphore"
)

type credentials struct{ user, password string }

func (c credentials) incomplete() bool { return c.user == "" || c.password == "" }

// A session holds the token that one node issued.
type session struct {
	// lock is held across a login, so that concurrent calls share one. Unlike
	// with a mutex, waiting for it ends with the context.
	lock  *semaphore.Weighted
	token string
}

func newSession() session { return session{lock: semaphore.NewWeighted(1)} }

type tokenReply string

func (t *tokenReply) check() error { return require(isToken(string(*t))) }

func isToken(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || r > '~' })
}

// send makes an authenticated request to one node. After a 401, which NiFi
// gives before it applies anything, it logs in again once.
func (c *Client) send(ctx context.Context, e *endpoint, req request, out reply) error {
	token, err := c.token(ctx, e, "")
	if err != nil {
		return err
	}
	err = c.exchange(ctx, e, req, token, out)
	if c.config.login == nil || !errors.Is(err, ErrUnauthorized) {
		return err
	}
	if token, err = c.token(ctx, e, token); err != nil {
		return err
	}
	if req.stream.isUsed() {
		return fmt.Errorf("%s %s on %s: %w: the login had expired, and the upload cannot be read again: repeat the call", req.method, req.path, e.base.Host, ErrUnavailable)
	}
	return c.exchange(ctx, e, req, token, out)
}

// token returns the bearer token for e, if any, and never the rejected one.
func (c *Client) token(ctx context.Context, e *endpoint, rejected string) (string, error) {
	switch {
	case c.config.tokenSource != nil:
		return c.callerToken(ctx)
	case c.config.login == nil:
		return "", nil
	}
	if err := e.session.lock.Acquire(ctx, 1); err != nil {
		return "", fmt.Errorf("log in at %s: %w", e.base.Host, ErrUnreachable)
	}
	defer e.session.lock.Release(1)
	if e.session.token != "" && e.session.token != rejected {
		return e.session.token, nil
	}
	e.session.token = ""

	req := write(http.MethodPost, "/access/token", "")
	req.form = true
	req.body = []byte(url.Values{"username": {c.config.login.user}, "password": {c.config.login.password}}.Encode())
	var token tokenReply
	if err := c.exchange(ctx, e, req, "", &token); err != nil {
		return "", err
	}
	e.session.token = string(token)
	return e.session.token, nil
}

func (c *Client) callerToken(ctx context.Context) (string, error) {
	token, err := c.config.tokenSource(ctx)
	if err != nil {
		return "", fmt.Errorf("token source: %w", err)
	}
	if token = strings.TrimSpace(token); !isToken(token) {
		return "", fmt.Errorf("%w: the token source returned an empty or malformed token", ErrUnauthorized)
	}
	return token, nil
}

func (c *Client) logOut(ctx context.Context) error {
	endpoints := c.endpoints.all()
	errs := make([]error, len(endpoints))
	var wg sync.WaitGroup
	for i, e := range endpoints {
		wg.Go(func() { errs[i] = c.revokeToken(ctx, e) })
	}
	wg.Wait()
	return errors.Join(errs...)
}

func (c *Client) revokeToken(ctx context.Context, e *endpoint) error {
	if c.config.login == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	if err := e.session.lock.Acquire(ctx, 1); err != nil {
		return fmt.Errorf("log out at %s: %w", e.base.Host, err)
	}
	defer e.session.lock.Release(1)
	token := e.session.token
	if token == "" {
		return nil
	}
	e.session.token = ""
	err := c.exchange(ctx, e, write(http.MethodDelete, "/access/logout", ""), token, nil)
	if errors.Is(err, ErrUnauthorized) { // it has expired, or the node has restarted
		return nil
	}
	return err
}

// secrets lists what a server's text must not repeat.
func (c *Client) secrets(token string) []string {
	if c.config.login == nil {
		return []string{token}
	}
	return []string{token, c.config.login.password, url.QueryEscape(c.config.login.password)}
}

// proxiedEntity encodes an identity for the header X-ProxiedEntitiesChain.
func proxiedEntity(identity string) string {
	escaped := strings.NewReplacer("<", `\<`, ">", `\>`).Replace(identity)
	if strings.ContainsFunc(escaped, func(r rune) bool { return r > unicode.MaxASCII }) {
		escaped = "<" + base64.StdEncoding.EncodeToString([]byte(escaped)) + ">"
	}
	return "<" + escaped + ">"
}
