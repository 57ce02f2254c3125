package nifi

import (
	"net"
	"slices"
	"time"
)

// SetURLs replaces the URLs given to [NewClient], so that a client can follow a
// cluster whose nodes come and go. They must lead to the same cluster. It sends
// nothing, and changes nothing if a URL is [ErrInvalid].
//
// It is safe, and cheap, to call at any time: a URL that stays keeps its login
// and what is known of its health. A call that is under way finishes its round of
// the old URLs, and then retries on the new ones.
func (c *Client) SetURLs(urls []string) error { return c.endpoints.setGiven(urls) }

// GivenAddresses returns the host:port of each URL given to [NewClient] or [Client.SetURLs].
func (c *Client) GivenAddresses() []string {
	return mapSlice(c.endpoints.givenNow(), func(e *endpoint) string { return net.JoinHostPort(e.base.Hostname(), portOf(e.base)) })
}

func (p *endpointPool) givenNow() []*endpoint {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.given
}

func (p *endpointPool) setGiven(urls []string) error {
	if len(urls) == 0 {
		return invalidf("no URL of NiFi is given")
	}
	var keys []endpointKey
	for i, raw := range urls {
		base, err := p.config.apiURL(raw)
		if err != nil {
			return invalidf("URL %d of %d: %w", i+1, len(urls), err)
		}
		if key := (endpointKey{*base, p.config.serverName}); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	// A URL that is dropped stays known for a while, so that Close revokes its token.
	for _, e := range p.given {
		p.others[endpointKey{*e.base, e.serverName}] = otherEndpoint{e, time.Now()}
	}
	p.given = mapSlice(keys, p.useOther)
	for _, key := range keys {
		delete(p.others, key)
	}
	p.spares = slices.DeleteFunc(slices.Clone(p.spares), func(e *endpoint) bool { return slices.Contains(p.given, e) })
	return nil
}
