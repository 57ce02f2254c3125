package nifitest

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"
)

const loopbackHost = "127.0.0.1"

// loopback serves the nodes over TLS.
type loopback struct {
	*authority
	serving sync.WaitGroup

	mu      sync.Mutex
	servers []*http.Server
	closed  bool
}

func newLoopback(dir string) (*loopback, error) {
	ca, err := newAuthority(dir)
	return &loopback{authority: ca}, err
}

// listen gives a machine its address. The port stays open while the node is
// down, so that nothing else can take it, but no handshake succeeds.
func (l *loopback) listen(c *Cluster, m *machine) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return fmt.Errorf("nifitest: cannot add node %q: the cluster is closed", m.name)
	}
	certificate, err := l.issue(m.config.Identity, m.name)
	if err != nil {
		return fmt.Errorf("nifitest: node %q: %w", m.name, err)
	}
	socket, err := new(net.ListenConfig).Listen(context.Background(), "tcp", loopbackHost+":0")
	if err != nil {
		return fmt.Errorf("nifitest: node %q: %w", m.name, err)
	}
	m.host, m.port = loopbackHost, int(netip.MustParseAddrPort(socket.Addr().String()).Port())
	m.listener = &listener{Listener: socket, cluster: c, node: m, open: map[net.Conn]bool{}}
	server := &http.Server{
		Handler:           m.listener,
		ConnState:         m.listener.forget,
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	}
	config := &tls.Config{
		Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12,
		ClientCAs: l.pool, ClientAuth: tls.RequireAndVerifyClientCert,
	}
	if len(c.config.Passwords) > 0 {
		config.ClientAuth = tls.VerifyClientCertIfGiven
	}
	l.servers = append(l.servers, server)
	l.serving.Go(func() { _ = server.Serve(tls.NewListener(m.listener, config)) }) // It ends only when closed.
	return nil
}

func (l *loopback) close() error {
	l.mu.Lock()
	servers := l.servers
	l.servers, l.closed = nil, true
	l.mu.Unlock()
	var errs []error
	for _, server := range servers {
		errs = append(errs, server.Close())
	}
	l.serving.Wait()
	return errors.Join(errs...)
}

func (l *loopback) transport(identity string) (*http.Transport, error) {
	config := &tls.Config{RootCAs: l.pool, MinVersion: tls.VersionTLS12}
	if identity != "" {
		certificate, err := l.issue(identity, "")
		if err != nil {
			return nil, err
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return &http.Transport{TLSClientConfig: config}, nil
}

// A listener is one node's port.
type listener struct {
	net.Listener
	cluster *Cluster
	node    *machine

	mu   sync.Mutex
	open map[net.Conn]bool
}

func (l *listener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil || l.admit(conn) {
			return conn, err
		}
		_ = conn.Close()
	}
}

func (l *listener) admit(conn net.Conn) bool {
	defer l.cluster.lock()()
	if !l.node.answers() {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.open[conn] = true
	return true
}

func (l *listener) forget(conn net.Conn, state http.ConnState) {
	ended := state == http.StateClosed || state == http.StateHijacked
	if secured, ok := conn.(*tls.Conn); ok && ended {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.open, secured.NetConn())
	}
}

func (l *listener) hangUp() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for conn := range maps.Keys(l.open) {
		_ = conn.Close()
	}
	clear(l.open)
}

func (l *listener) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r := &call{Cluster: l.cluster, node: l.node, request: request}
	if chain := request.TLS.PeerCertificates; len(chain) > 0 {
		r.certificate = l.cluster.loopback.identity(chain[0])
	}
	var answer *reply
	var err error
	if r.body, err = io.ReadAll(io.LimitReader(request.Body, maxBody)); err == nil {
		answer, err = l.cluster.exchange(r)
	}
	if err != nil {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_ = conn.Close()
		}
		return
	}
	maps.Copy(w.Header(), answer.headers())
	w.WriteHeader(answer.status)
	_, _ = io.WriteString(w, answer.body) // The caller may be gone.
}
