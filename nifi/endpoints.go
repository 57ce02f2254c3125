package nifi

import (
	"maps"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// trustPeriod is how long a node counts as connected after it showed so. It
	// equals the time that NiFi itself takes to tell a node of its disconnection.
	trustPeriod = 2 * time.Second
	// silencePeriod is how long a node that gave no answer is spared, as long as
	// another one answers.
	silencePeriod = 30 * time.Second
	// maxSpares bounds the delay where advertised addresses are unreachable.
	maxSpares = 3
	// forgetPeriod is how long the endpoint of a node is kept without being used.
	forgetPeriod = time.Hour
)

// An endpoint is one base URL, with what the client has learned about it.
type endpoint struct {
	base *url.URL
	// serverName replaces the URL's host in TLS and in the Host header.
	serverName string
	session    session
	// probing lets concurrent calls share one probe.
	probing *semaphore.Weighted
	// everServed is set once it has shown that it leads to NiFi.
	everServed atomic.Bool
	// predatedConnectors is when it last showed that it has no such endpoint.
	predatedConnectors atomic.Pointer[time.Time]

	mu     sync.Mutex
	health health
}

type health struct {
	provenAt   time.Time // when it last showed that it is connected, or standalone
	failedAt   time.Time // when it last failed; zero since it last served
	silent     bool      // that failure was a lack of any answer
	standalone bool
}

func (h health) trusted() bool { return time.Since(h.provenAt) < trustPeriod }

func (h health) served() bool { return !h.provenAt.IsZero() }

func (h health) recentlySilent() bool { return h.silent && time.Since(h.failedAt) < silencePeriod }

func (e *endpoint) state() health {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.health
}

func (e *endpoint) setState(h health) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.health = h
	if h.served() {
		e.everServed.Store(true)
	}
}

// An endpointPool holds the URLs given by the caller and those of single nodes.
type endpointPool struct {
	config config

	mu    sync.Mutex
	given []*endpoint // replaced, never changed
	// others are those of single nodes, and those that were given earlier.
	others map[endpointKey]otherEndpoint
	// spares are connected members from the last node list. They let a client
	// that was given only the node being drained see the drain through.
	spares []*endpoint
	// members are the ids and addresses in that list.
	members Nodes
}

type endpointKey struct {
	base       url.URL
	serverName string
}

type otherEndpoint struct {
	*endpoint
	usedAt time.Time
}

func newEndpointPool(urls []string, cfg config) (*endpointPool, error) {
	p := &endpointPool{config: cfg, others: map[endpointKey]otherEndpoint{}}
	return p, p.setGiven(urls)
}

// candidates returns the endpoints in the order to try them: those that have
// not failed, those that failed with an answer, the silent ones, and last the
// spares that are not in use.
func (p *endpointPool) candidates() []*endpoint {
	p.mu.Lock()
	all := slices.Concat(p.given, p.spares)
	p.mu.Unlock()

	var sound, failed, silent, unused []*endpoint
	for _, e := range all {
		switch h := e.state(); {
		case !p.isGiven(e) && !h.served():
			unused = append(unused, e)
		case h.silent:
			silent = append(silent, e)
		case h.failedAt.IsZero():
			sound = append(sound, e)
		default:
			failed = append(failed, e)
		}
	}
	return slices.Concat(sound, failed, longestAgoFirst(silent), longestAgoFirst(unused))
}

// longestAgoFirst gives each endpoint its turn, even if calls end before a round does.
func longestAgoFirst(endpoints []*endpoint) []*endpoint {
	slices.SortStableFunc(endpoints, func(a, b *endpoint) int { return a.state().failedAt.Compare(b.state().failedAt) })
	return endpoints
}

func (p *endpointPool) isGiven(e *endpoint) bool { return slices.Contains(p.givenNow(), e) }

// forNode returns the endpoint of the node that advertises address.
func (p *endpointPool) forNode(address string) (*endpoint, error) {
	base, serverName, err := p.locate(address)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.IndexFunc(p.given, func(e *endpoint) bool { return *e.base == *base }); i >= 0 {
		return p.given[i], nil
	}
	return p.useOther(endpointKey{*base, serverName}), nil
}

// useOther returns an endpoint that is not given, adding it if need be. It needs mu.
func (p *endpointPool) useOther(key endpointKey) *endpoint {
	other, known := p.others[key]
	if !known {
		maps.DeleteFunc(p.others, func(_ endpointKey, o otherEndpoint) bool { return time.Since(o.usedAt) > forgetPeriod })
		other.endpoint = &endpoint{base: &key.base, serverName: key.serverName, session: newSession(), probing: semaphore.NewWeighted(1)}
	}
	other.usedAt = time.Now()
	p.others[key] = other
	return other.endpoint
}

func (p *endpointPool) locate(address string) (base *url.URL, serverName string, err error) {
	if !isHostPort(address) {
		return nil, "", invalidf("node address %q is not host:port", address)
	}
	raw := p.givenNow()[0].base.Scheme + "://" + address
	if p.config.nodeURL != nil {
		raw, serverName = p.config.nodeURL(address), p.config.serverName
	}
	if base, err = p.config.apiURL(raw); err != nil {
		return nil, "", invalidf("URL of node %s: %w", address, err)
	}
	return base, serverName, nil
}

// learn takes note of a node list, which knows of a disconnection before the
// node itself does.
func (p *endpointPool) learn(nodes Nodes) {
	var spares []*endpoint
	members := make(Nodes, len(nodes))
	for i, node := range nodes {
		members[i] = Node{ID: node.ID, Address: node.Address}
		if node.State != Connected {
			p.avoid(node)
		} else if len(spares) < maxSpares {
			if e, err := p.forNode(node.Address); err == nil && !p.isGiven(e) && !slices.Contains(spares, e) {
				spares = append(spares, e)
			}
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.spares, p.members = spares, members
}

func (p *endpointPool) lastMembers() Nodes {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.members
}

// avoid moves a node that is not connected behind the others.
func (p *endpointPool) avoid(node Node) {
	if e, err := p.forNode(node.Address); err == nil {
		e.setState(health{failedAt: time.Now(), silent: e.state().silent})
	}
}

func (p *endpointPool) all() []*endpoint {
	p.mu.Lock()
	defer p.mu.Unlock()
	all := slices.Clone(p.given)
	for _, other := range p.others {
		all = append(all, other.endpoint)
	}
	return all
}
