package nifitest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// Admin is the identity of the administrator. It holds the policies that NiFi
// gives its initial admin when a flow exists, and read on /system and
// /resources.
const Admin = "CN=admin"

// Config describes a cluster. The zero value is three nodes of NiFi 2.6.0,
// reached in memory.
type Config struct {
	// Version is the NiFi release to imitate, such as "1.28.1", "2.6.0" or
	// "2.11.0". The default is "2.6.0".
	Version string

	// Nodes names the hosts that are members from the start. Nil means
	// Names(3), or Names(1) if Standalone is set. An empty list that is not
	// nil, such as Names(0), starts none.
	Nodes []string

	// Standalone makes the only node a NiFi that is not clustered.
	Standalone bool

	// Passwords maps identities to the passwords with which they can log in.
	// A password grants nothing: see [Cluster.Grant].
	Passwords map[string]string

	// TokenLifetime is how long a login lasts. The default is eight hours.
	TokenLifetime time.Duration

	// TLSDir, if set, makes each node listen on a loopback port with mutual
	// TLS, and advertise that address. PEM files are written to this folder.
	// Such a cluster needs [Cluster.Close], and cannot run under synctest.
	TLSDir string
}

// Names returns the n host names nifi-0, nifi-1 and so on. It is never nil.
func Names(n int) []string {
	names := []string{}
	for i := range n {
		names = append(names, "nifi-"+strconv.Itoa(i))
	}
	return names
}

// A Cluster is a simulated NiFi cluster. It is safe for concurrent use.
type Cluster struct {
	config   Config
	version  version
	loopback *loopback // nil in memory
	faults   interceptors
	handlers http.ServeMux
	test     testing.TB // nil unless from NewForTest

	// editing keeps requests out while EditAccess runs its caller's code. It is
	// taken before mu.
	editing sync.Mutex

	mu sync.Mutex // taken through lock; guards everything below
	agenda
	lastHeartbeat time.Time
	lastID        uint64

	machines  []*machine
	byName    map[string]*machine // both in lower case, as host names have none
	byAddress map[string]*machine
	leadership

	tenants    *tenancy
	rootID     string
	components map[string]*component
	connectors []*component
	parts      flowParts
	queues     []*Queue // each after its upstream

	generated, consumed, lost int64
	requests                  []*Request
}

// New returns a cluster whose nodes are all connected. The first is the
// coordinator and the primary node. Each is a user, "CN=" and its name, with
// the policies that NiFi gives a node identity.
func New(config Config) (*Cluster, error) {
	config, err := config.withDefaults()
	if err != nil {
		return nil, fmt.Errorf("nifitest: %w", err)
	}
	release, err := parseVersion(config.Version)
	if err != nil {
		return nil, fmt.Errorf("nifitest: %w", err)
	}
	c := &Cluster{
		config:    config,
		version:   release,
		byName:    map[string]*machine{},
		byAddress: map[string]*machine{},
		parts:     newFlowParts(),
	}
	c.now = time.Now()
	c.lastHeartbeat = c.now
	if config.TLSDir != "" {
		if c.loopback, err = newLoopback(config.TLSDir); err != nil {
			return nil, fmt.Errorf("nifitest: %w", err)
		}
	}
	if err := c.found(); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// found starts the first members.
func (c *Cluster) found() error {
	defer c.lock()()
	for _, name := range c.config.Nodes {
		if m := c.machine(name); m.unusable != nil {
			return m.unusable
		}
	}
	c.seed(c.machines)
	for _, m := range c.machines {
		m.started, m.member = c.now, newMember(m) // NiFi knows them from their votes.
		c.enlist(m)
		c.finishJoin(m)
	}
	return nil
}

func (config Config) withDefaults() (Config, error) {
	config.Version = cmp.Or(config.Version, "2.6.0")
	config.TokenLifetime = cmp.Or(config.TokenLifetime, 8*time.Hour)
	config.Passwords = maps.Clone(config.Passwords)
	switch {
	case config.Nodes == nil && config.Standalone:
		config.Nodes = Names(1)
	case config.Nodes == nil:
		config.Nodes = Names(3)
	case config.Standalone && len(config.Nodes) != 1:
		return config, fmt.Errorf("a standalone NiFi has one node, not %d", len(config.Nodes))
	}
	if config.TokenLifetime < 0 {
		return config, fmt.Errorf("the token lifetime %v is negative", config.TokenLifetime)
	}
	seen := map[string]bool{}
	for _, name := range config.Nodes {
		if seen[strings.ToLower(name)] {
			return config, fmt.Errorf("node %q is named twice", name)
		}
		seen[strings.ToLower(name)] = true
	}
	return config, nil
}

// lock takes the cluster's lock and brings its state up to the present.
func (c *Cluster) lock() (unlock func()) {
	c.mu.Lock()
	now := time.Now()
	// Of the heartbeats since the last call, only the latest leaves a trace.
	if elapsed := now.Sub(c.lastHeartbeat).Truncate(heartbeatInterval); elapsed > 0 {
		c.lastHeartbeat = c.lastHeartbeat.Add(elapsed)
		c.after(c.lastHeartbeat.Sub(c.now), c.heartbeats)
	}
	c.runUntil(now)
	for _, m := range c.machines {
		c.ingest(m)
	}
	return c.mu.Unlock
}

// newID returns an id in NiFi's format. The sequence is the same in every run.
func (c *Cluster) newID() string {
	c.lastID++
	const scatter = 0x9e3779b1 // so that ids do not sort in order of creation
	return fmt.Sprintf("%08x-01a2-1000-0000-%012x", c.lastID*scatter&0xffffffff, c.lastID)
}

// Close stops listening, if [Config.TLSDir] was set. It leaves the PEM files.
func (c *Cluster) Close() error {
	if c.loopback == nil {
		return nil
	}
	return c.loopback.close()
}

// A Ledger accounts for every FlowFile: Generated equals Consumed, plus Lost, plus
// the sum of Held. Data on a machine that is stopped or no longer a member counts as held.
type Ledger struct {
	Generated int64            `json:"generated"` // enqueued or ingested
	Lost      int64            `json:"lost"`      // destroyed by Node.Wipe
	Held      map[string]int64 `json:"held"`      // by node name, connectors included
	// Consumed were processed by the last consumer behind a [Queue].
	Consumed int64 `json:"consumed,omitempty"`
}

// Ledger returns where the FlowFiles are now.
func (c *Cluster) Ledger() Ledger {
	defer c.lock()()
	ledger := Ledger{Generated: c.generated, Consumed: c.consumed, Lost: c.lost, Held: make(map[string]int64, len(c.machines))}
	for _, m := range c.machines {
		ledger.Held[m.name] = m.held()
	}
	return ledger
}

type version struct{ major, minor int }

var versionPattern = regexp.MustCompile(`^([12])\.(\d{1,3})\.\d{1,3}$`)

func parseVersion(s string) (version, error) {
	parts := versionPattern.FindStringSubmatch(s)
	if parts == nil {
		return version{}, fmt.Errorf("version %q is not a release of NiFi 1 or 2, such as 2.6.0", s)
	}
	major, _ := strconv.Atoi(parts[1])
	minor, _ := strconv.Atoi(parts[2])
	return version{major, minor}, nil
}

func (v version) isOne() bool { return v.major == 1 }

func (v version) hasConnectors() bool { return v.major == 2 && v.minor >= 9 }
