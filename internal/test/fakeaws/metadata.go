package fakeaws

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
)

// Instance is the id of the instance that [Metadata] describes.
const Instance = "i-0123456789abcdef0"

// The paths of the signals.
const (
	SpotPath        = "spot/instance-action"
	RebalancePath   = "events/recommendations/rebalance"
	MaintenancePath = "events/maintenance/scheduled"
	TargetStatePath = "autoscaling/target-lifecycle-state"
)

// Metadata is a metadata service that demands tokens. The zero value is idle.
type Metadata struct {
	mu     sync.Mutex
	bodies map[string]string
	reads  map[string]int
	tokens int // issued; only the last is valid
	stale  bool
}

// Set shows a body at a path under /latest/meta-data/. An empty one is 404.
func (m *Metadata) Set(path, body string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.bodies == nil {
		m.bodies = map[string]string{}
	}
	m.bodies[path] = body
}

// Reads counts the authorized reads of a path.
func (m *Metadata) Reads(path string) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.reads[path]
}

// ExpireToken invalidates the current token, and returns how many were issued.
func (m *Metadata) ExpireToken() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stale = true
	return m.tokens
}

func (m *Metadata) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	status, body := m.answer(r)
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body)
}

func (m *Metadata) answer(r *http.Request) (status int, body string) {
	if r.Method == http.MethodPut && r.URL.Path == "/latest/api/token" {
		if seconds, _ := strconv.Atoi(r.Header.Get("X-aws-ec2-metadata-token-ttl-seconds")); seconds < 1 || seconds > 21600 {
			return http.StatusBadRequest, ""
		}
		m.tokens, m.stale = m.tokens+1, false
		return http.StatusOK, strconv.Itoa(m.tokens)
	}
	if m.stale || r.Header.Get("X-aws-ec2-metadata-token") != strconv.Itoa(m.tokens) {
		return http.StatusUnauthorized, ""
	}
	path := strings.TrimPrefix(r.URL.Path, "/latest/meta-data/")
	if m.reads == nil {
		m.reads = map[string]int{}
	}
	m.reads[path]++
	switch {
	case m.bodies[path] != "":
		return http.StatusOK, m.bodies[path]
	case path == "instance-id":
		return http.StatusOK, Instance
	default:
		return http.StatusNotFound, "<html>404 - Not Found</html>"
	}
}
