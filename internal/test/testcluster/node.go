package testcluster

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// A node's port is its number above one of these. Nodes cannot share ports,
// because NiFi binds one of them on every address.
const (
	apiPorts         = 18400
	protocolPorts    = 18700
	loadBalancePorts = 19000
	managementPorts  = 19300
	listenerPorts    = 19600
	maxNodes         = 250
)

// Node is one NiFi process and its folder. The methods that take no
// [testing.TB] are safe to call from any goroutine.
type Node struct {
	// Name is "node1" or the like.
	Name string
	// Identity is the subject of the node's certificate, such as "CN=node1".
	Identity string
	// Host is a loopback address. On Linux no other node has it.
	Host string
	// Address is the host:port under which the cluster lists the node.
	Address string
	// URL is "https://" and Address, without /nifi-api.
	URL string
	// ManagementURL is the node's plain HTTP health server. It is empty on 1.x.
	ManagementURL string
	// Home holds conf, logs and the repositories, as a release's folder does.
	Home string
	// AppLog is NiFi's log of the latest start.
	AppLog string
	// RequestLog has a line for each request that the node has ever answered.
	RequestLog string
	// Credential is the node's own certificate, which may act as a proxy.
	Credential *Credential

	cluster   *Cluster
	number    int
	classFlag string // tells Java to read or write its archive of classes

	mu       sync.Mutex
	process  *process
	launches int
}

func nodeName(number int) string { return "node" + strconv.Itoa(number) }

func (c *Cluster) newNode(s seed) (*Node, error) {
	c.mu.Lock()
	c.numbered++
	number := c.numbered
	c.mu.Unlock()
	if number > maxNodes {
		return nil, fmt.Errorf("a cluster has addresses for only %d nodes", maxNodes)
	}
	n := &Node{cluster: c, number: number, Name: nodeName(number), Host: nodeHost(number)}
	n.Identity = "CN=" + n.Name
	n.Address = net.JoinHostPort(n.Host, strconv.Itoa(n.port(apiPorts)))
	n.URL = "https://" + n.Address
	if !c.bench.dist.legacy() {
		n.ManagementURL = fmt.Sprintf("http://127.0.0.1:%d", n.port(managementPorts))
	}
	n.Home = filepath.Join(c.dir, n.Name)
	n.AppLog, n.RequestLog = filepath.Join(n.Home, appLog), filepath.Join(n.Home, requestLog)
	var err error
	if n.Credential, err = c.ca.issue(commonName(n.Name), n.Host); err != nil {
		return nil, err
	}
	return n, errors.Join(n.writeHome(s), n.applyWarmth())
}

func (n *Node) port(base int) int { return base + n.number }

// String returns the node's name.
func (n *Node) String() string { return n.Name }

// Launch starts the process unless it is running, and does not wait.
func (n *Node) Launch() error {
	if err := n.cluster.prepareLaunch(); err != nil {
		return err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.process.running() {
		return nil
	}
	// An earlier start's failure must not be taken for this one's.
	if err := os.Rename(n.AppLog, fmt.Sprintf("%s.%d", n.AppLog, n.launches)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	n.launches++
	var err error
	if n.process, err = n.cluster.startJava(n.Home, n.javaArguments()...); err != nil {
		return fmt.Errorf("start %s: %w", n, err)
	}
	return nil
}

// javaArguments run NiFi without its bootstrap, which would restart a killed node.
func (n *Node) javaArguments() []string {
	dist := n.cluster.bench.dist
	args := []string{
		"-Xms512m", "-Xmx1g", "-Djava.awt.headless=true",
		"-Dsun.net.http.allowRestrictedHeaders=true", "-Djava.protocol.handler.pkgs=sun.net.www.protocol",
		"-Djava.io.tmpdir=" + filepath.Join(n.Home, "tmp"),
		"-Dlogback.configurationFile=" + filepath.Join(n.Home, "conf", "logback.xml"),
		"-D" + listenerPortProperty + "=" + strconv.Itoa(n.port(listenerPorts)),
		"-DlogbackDisableServletContainerInitializer=true",
		"-Dnifi.properties.file.path=" + filepath.Join(n.Home, "conf", "nifi.properties"),
	}
	if n.classFlag != "" && n.cluster.bench.java.release >= 17 {
		args = append(args, n.classFlag)
	}
	if n.cluster.opts.FullSpeed {
		args = append(args, "-XX:TieredStopAtLevel=4") // the last such flag counts
	}
	classpath := []string{filepath.Join(dist.home, "lib", "*")}
	if dist.legacy() {
		args = append(args, "-Dorg.apache.jasper.compiler.disablejsr199=true")
		classpath = append(classpath, filepath.Join(dist.home, "lib", "java11", "*"))
	} else {
		args = append(args, "-Dorg.apache.nifi.management.server.address="+strings.TrimPrefix(n.ManagementURL, "http://"))
	}
	return append(args, "-cp", strings.Join(classpath, string(filepath.ListSeparator)), "org.apache.nifi.NiFi")
}

// Start launches the node and waits until its API answers, with any status. That
// is before it joins: see [Cluster.WaitConnected].
func (n *Node) Start(tb testing.TB) {
	tb.Helper()
	check(tb, n.TryStart())
}

// TryStart is Start for a node that may refuse to. The error quotes its log.
func (n *Node) TryStart() error {
	if err := n.Launch(); err != nil {
		return err
	}
	return n.cluster.waitAnswering([]*Node{n})
}

// Terminate sends SIGTERM, and does not wait.
func (n *Node) Terminate() { n.current().signal(syscall.SIGTERM) }

// Stop sends SIGTERM and waits until the process has ended.
func (n *Node) Stop(tb testing.TB) {
	tb.Helper()
	check(tb, n.stop())
}

func (n *Node) stop() error {
	n.Terminate()
	if !n.current().endsWithin(patience) {
		return fmt.Errorf("%s still runs %s after SIGTERM:\n%s", n, patience, tail(readLogs(n.Home)))
	}
	return nil
}

// Kill sends SIGKILL and waits until the process has ended.
func (n *Node) Kill() { n.current().kill() }

// Running reports whether the process exists.
func (n *Node) Running() bool { return n.current().running() }

// PID returns the id of the process, or 0 if it is not running.
func (n *Node) PID() int {
	if p := n.current(); p.running() {
		return p.cmd.Process.Pid
	}
	return 0
}

func (n *Node) current() *process {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.process
}

// failure returns why the node will never answer, or nil if it still may.
func (n *Node) failure() error {
	running := n.Running()
	logs := readLogs(n.Home)
	if excerpt := fatalExcerpt(logs); excerpt != "" {
		return fmt.Errorf("%s did not start:\n%s", n, excerpt)
	}
	if !running {
		return fmt.Errorf("%s is not running:\n%s", n, tail(logs))
	}
	return nil
}
