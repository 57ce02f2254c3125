package nifi

import (
	"context"
	"fmt"
	"net/url"
)

// ThreadPoolSize returns how many tasks each node runs at once: NiFi's maximum
// timer driven thread count.
//
// Endpoint: GET /controller/config. Needs read on /controller.
func (c *Client) ThreadPoolSize(ctx context.Context) (int, error) {
	var reply controllerConfigReply
	if err := c.do(ctx, get("/controller/config", "read on /controller"), &reply); err != nil {
		return 0, fmt.Errorf("read the size of the thread pool: %w", err)
	}
	return reply.Config.Threads, nil
}

type controllerConfigReply struct {
	Config struct {
		Threads int `json:"maxTimerDrivenThreadCount"`
	} `json:"component"`
}

func (r *controllerConfigReply) check() error { return require(r.Config.Threads > 0) }

// Disks returns the space for content on each connected node, by its id.
//
// Endpoint: GET /system-diagnostics. Needs read on /system.
func (c *Client) Disks(ctx context.Context) (map[string]*Disk, error) {
	var reply diagnosticsReply
	req := get("/system-diagnostics", "read on /system").withQuery(url.Values{"nodewise": {"true"}})
	if err := c.do(ctx, req, &reply); err != nil {
		return nil, fmt.Errorf("read free disk space: %w", err)
	}
	return reply.disks(), nil
}
