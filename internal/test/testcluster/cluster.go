package testcluster

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

const (
	// AdminIdentity is the initial admin, as NiFi sees [Cluster.Admin].
	AdminIdentity = "CN=admin"
	// LoginUser is who may log in with LoginPassword. NiFi knows this user from
	// the start, but allows it nothing: see [Cluster.Grant].
	LoginUser = "login-user"
	// LoginPassword is the password of LoginUser.
	LoginPassword = "rig-login-password"
	// loginHash is the bcrypt of LoginPassword, in the one variant that NiFi accepts.
	loginHash = "$2b$04$TxQtazz2MYiIWaNY2b0ptufK.PJzMr2Ks1kdJZC6KKvInjcyTBRHy"
)

// Options describe a cluster. The zero value is three connected nodes.
type Options struct {
	// Nodes is the number of nodes. Zero means three.
	Nodes int
	// Standalone asks for one NiFi that is not clustered. Nodes is then ignored.
	Standalone bool
	// Spares is the number of further nodes to lay out, as [Cluster.AddNode] does.
	Spares int
	// Properties override those in each node's nifi.properties.
	Properties map[string]string
	// FullSpeed runs the nodes with Java's optimizing compiler, without which TLS is many
	// times slower. They then take longer to start.
	FullSpeed bool
	// LayoutOnly starts no node, so that the test can change their files first.
	// It then calls [Cluster.StartAll], or starts nodes one by one.
	LayoutOnly bool
	// NoSeed leaves all initial identities out of authorizers.xml. Nobody may
	// then use NiFi, unless the test writes users.xml and authorizations.xml.
	NoSeed bool
	// NoLogin leaves out the login provider, so that NiFi demands a certificate.
	NoLogin bool
	// Directory adds its users and groups to those of users.xml.
	Directory *Directory
	// OIDC starts [Cluster.OIDC], and has NiFi use it instead of the login provider.
	OIDC bool
}

// Cluster is a secured NiFi cluster. Its methods that take a [testing.TB] end the
// test when they fail, so call them from the test's goroutine. Treat its fields
// as read-only.
type Cluster struct {
	// Nodes are the original nodes, named node1, node2 and so on.
	Nodes []*Node
	// Spares are the nodes that [Options.Spares] asked for.
	Spares []*Node
	// CAFile holds, in PEM, the authority that signs every certificate.
	CAFile string
	// Admin is the certificate of AdminIdentity.
	Admin *Credential
	// TrustStoreFile holds the authority in PKCS #12.
	TrustStoreFile string
	// StorePassword opens the trust store and every key store.
	StorePassword string
	// OIDC is the provider that [Options.OIDC] asked for.
	OIDC *OIDCProvider

	bench    *bench
	opts     Options
	dir      string
	ca       *authority
	feeds    []feed
	root     string   // the root group's id, once the admin may use it
	canvases []string // the process groups that healing removes
	livedIn  bool

	mu        sync.Mutex
	added     []*Node
	numbered  int // nodes so far: a name is never used twice
	zooKeeper *process
	closed    bool
}

func layOut(b *bench, opts Options) (*Cluster, error) {
	if opts.Nodes = cmp.Or(opts.Nodes, 3); opts.Standalone {
		opts.Nodes = 1
	}
	if opts.Nodes < 0 || opts.Spares < 0 {
		return nil, errors.New("a cluster cannot have a negative number of nodes")
	}
	dir, err := os.MkdirTemp(b.dir, "cluster-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{bench: b, opts: opts, dir: dir, StorePassword: rand.Text()}
	if c.ca, err = newAuthority(filepath.Join(dir, "certs"), c.StorePassword); err != nil {
		return nil, err
	}
	c.CAFile, c.TrustStoreFile = c.ca.certFile, c.ca.trustStoreFile
	if c.Admin, err = c.ca.issue(commonName("admin"), ""); err != nil {
		return nil, err
	}
	if opts.OIDC {
		if c.OIDC, err = startOIDCProvider(c.ca); err != nil {
			return nil, err
		}
		c.opts.NoLogin, c.opts.Properties = true, c.OIDC.properties()
		maps.Copy(c.opts.Properties, opts.Properties)
	}
	hostname, _ := os.Hostname() // Java looks it up, if there is one
	if err := os.WriteFile(c.hostsFile(), []byte("127.0.0.1 localhost "+hostname+"\n"), 0o600); err != nil {
		return nil, err
	}
	for range opts.Nodes {
		n, err := c.newNode(c.seed())
		if err != nil {
			return nil, err
		}
		c.Nodes = append(c.Nodes, n)
	}
	for range opts.Spares {
		n, err := c.addNode()
		if err != nil {
			return nil, err
		}
		c.Spares = append(c.Spares, n)
	}
	return c, nil
}

// seed is whom the original nodes name in authorizers.xml.
func (c *Cluster) seed() seed {
	if c.opts.NoSeed {
		return seed{}
	}
	s := seed{Admin: AdminIdentity, Users: []string{AdminIdentity}}
	for number := 1; number <= c.opts.Nodes; number++ {
		s.Nodes = append(s.Nodes, "CN="+nodeName(number))
	}
	s.Users = append(s.Users, s.Nodes...)
	if !c.opts.NoLogin {
		s.Users = append(s.Users, LoginUser)
	}
	return s
}

func (c *Cluster) hostsFile() string { return filepath.Join(c.dir, "hosts") }

// Version returns NiFi's version, such as "2.6.0".
func (c *Cluster) Version() string { return c.bench.dist.version }

// URLs returns the URL of each original node.
func (c *Cluster) URLs() []string {
	urls := make([]string, len(c.Nodes))
	for i, n := range c.Nodes {
		urls[i] = n.URL
	}
	return urls
}

// Flags returns the flags that connect an example program as the admin.
func (c *Cluster) Flags() []string { return c.FlagsAs(c.Admin) }

// FlagsAs returns the flags that connect an example program as who.
func (c *Cluster) FlagsAs(who *Credential) []string {
	return []string{"-url", strings.Join(c.URLs(), ","), "-ca", c.CAFile, "-cert", who.CertFile, "-key", who.KeyFile}
}

// HTTPClient returns a client that trusts the cluster and presents who's
// certificate, or none if who is nil. It follows no redirect.
func (c *Cluster) HTTPClient(who *Credential) *http.Client {
	if who == nil {
		return c.ca.anonymous
	}
	return who.client
}

// AddNode lays out a further node without starting it. Its authorizers.xml names
// nobody, and the cluster does not know its identity until the test admits it.
func (c *Cluster) AddNode(tb testing.TB) *Node {
	tb.Helper()
	n, err := c.addNode()
	check(tb, err)
	return n
}

func (c *Cluster) addNode() (*Node, error) {
	n, err := c.newNode(seed{})
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.added = append(c.added, n)
	return n, nil
}

// allNodes returns the original nodes, and then the added ones.
func (c *Cluster) allNodes() []*Node {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Concat(c.Nodes, c.added)
}

// nodeAt returns the node with the given host:port, or nil.
func (c *Cluster) nodeAt(address string) *Node {
	for _, n := range c.allNodes() {
		if n.Address == address {
			return n
		}
	}
	return nil
}

// StartAll starts those of the original nodes that are not running, all at once,
// and waits until they are connected, for which the admin must be allowed to read
// /flow and /controller.
func (c *Cluster) StartAll(tb testing.TB) {
	tb.Helper()
	check(tb, c.launchAll())
	check(tb, c.waitConnected(c.Nodes))
}

func (c *Cluster) launchAll() error {
	for _, n := range c.Nodes {
		if err := n.Launch(); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) boot() error {
	if err := c.launchAll(); err != nil {
		return err
	}
	if c.opts.NoSeed { // nobody may ask whether they are connected
		return c.waitAnswering(c.Nodes)
	}
	return c.waitConnected(c.Nodes)
}

// close ends every process. The files stay until Main knows the outcome.
func (c *Cluster) close() {
	c.mu.Lock()
	c.closed = true
	zooKeeper := c.zooKeeper
	c.mu.Unlock()
	for _, n := range c.allNodes() {
		n.Kill()
		_ = os.RemoveAll(filepath.Join(n.Home, "work")) // only to free the space early
	}
	zooKeeper.kill()
	if c.OIDC != nil {
		c.OIDC.server.Close()
	}
}

// prepareLaunch makes sure of what a node needs in order to start.
func (c *Cluster) prepareLaunch() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return errors.New("the cluster has ended, with its test or because another was started")
	}
	if c.opts.Standalone || c.zooKeeper != nil {
		return nil
	}
	var err error
	if c.zooKeeper, err = c.startZooKeeper(); err != nil {
		return fmt.Errorf("start ZooKeeper: %w", err)
	}
	return nil
}
