// Package fakecloud has stand-ins for the metadata services of Compute Engine and
// Azure, written from the vendors' documents. Package fakeaws has those for AWS.
package fakecloud

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
)

// GCPInstance is the name of the VM that [GCP] describes.
const GCPInstance = "flows-x7k2"

// GCP is a metadata server with ETags and long polls. The zero value is an idle
// VM that terminates on host maintenance.
type GCP struct {
	mu      sync.Mutex
	values  map[string]string
	changed chan struct{}
}

// Set shows a value at a key below /computeMetadata/v1/instance/. An empty one
// brings back the idle value.
func (g *GCP) Set(key, value string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.values == nil {
		g.values = map[string]string{}
	}
	g.values[key] = value
	if g.changed != nil {
		close(g.changed)
		g.changed = nil
	}
}

// Window is the value of upcoming-maintenance for a window that opens at start.
func Window(start time.Time) string {
	return fmt.Sprintf(`{"maintenanceType":"SCHEDULED","maintenanceStatus":"PENDING","canReschedule":"true","windowStartTime":%q,"windowEndTime":%q}`,
		start.UTC().Format(time.RFC3339), start.Add(4*time.Hour).UTC().Format(time.RFC3339))
}

func (g *GCP) read(key string) (value, etag string, changed <-chan struct{}) {
	g.mu.Lock()
	defer g.mu.Unlock()
	idle := map[string]string{"name": GCPInstance, "preempted": "FALSE", "maintenance-event": "NONE",
		"upcoming-maintenance": "NONE", "scheduling/on-host-maintenance": "TERMINATE"}
	if g.changed == nil {
		g.changed = make(chan struct{})
	}
	value = cmp.Or(g.values[key], idle[key])
	return value, fmt.Sprintf("%x", crc32.ChecksumIEEE([]byte(value))), g.changed
}

func (g *GCP) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Metadata-Flavor") != "Google" || r.Header.Get("X-Forwarded-For") != "" {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	key, query := strings.TrimPrefix(r.URL.Path, "/computeMetadata/v1/instance/"), r.URL.Query()
	value, etag, changed := g.read(key)
	seconds, _ := strconv.Atoi(query.Get("timeout_sec"))
	timeout := time.After(time.Duration(seconds) * time.Second)
	for waiting := query.Get("wait_for_change") == "true"; waiting && etag == query.Get("last_etag"); value, etag, changed = g.read(key) {
		select {
		case <-changed:
		case <-timeout:
			waiting = false
		case <-r.Context().Done():
			return
		}
	}
	if value == "" {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	w.Header().Set("ETag", etag)
	_, _ = io.WriteString(w, value)
}
