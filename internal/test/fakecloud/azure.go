package fakecloud

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"
)

// AzureVM is the name of the VM that [Azure] describes.
const AzureVM = "flows_4"

// An Event is one of Azure's scheduled events.
type Event struct {
	ID        string   `json:"EventId"`
	Type      string   `json:"EventType"`
	Status    string   `json:"EventStatus"`
	Source    string   `json:"EventSource"`
	Resources []string `json:"Resources"`
	NotBefore string   `json:"NotBefore"`
}

// Scheduled returns an event that the platform has scheduled for some VMs.
func Scheduled(id, eventType string, notBefore time.Time, vms ...string) Event {
	return Event{ID: id, Type: eventType, Status: "Scheduled", Source: "Platform", Resources: vms, NotBefore: notBefore.UTC().Format(http.TimeFormat)}
}

// Azure is a metadata service with Scheduled Events. The zero value is idle.
type Azure struct {
	mu          sync.Mutex
	events      []Event
	incarnation int
	garbage     string
	approved    []string
}

// Show replaces the events.
func (a *Azure) Show(events ...Event) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.events, a.garbage = slices.Clone(events), ""
	a.incarnation++
}

// Garble has body sent instead of the events, until the next Show.
func (a *Azure) Garble(body string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.garbage = body
}

// Approved returns the id in each approval so far.
func (a *Azure) Approved() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.approved)
}

func (a *Azure) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch query := r.URL.Query(); {
	case r.Header.Get("Metadata") != "true" || query.Get("api-version") == "":
		w.WriteHeader(http.StatusBadRequest)
	case r.URL.Path == "/metadata/instance/compute/name" && query.Get("format") == "text":
		_, _ = io.WriteString(w, AzureVM)
	case r.URL.Path != "/metadata/scheduledevents":
		w.WriteHeader(http.StatusNotFound)
	case r.Method == http.MethodPost:
		w.WriteHeader(a.approve(r.Body))
	case a.garbage != "":
		_, _ = io.WriteString(w, a.garbage)
	default:
		_ = json.NewEncoder(w).Encode(struct {
			DocumentIncarnation int
			Events              []Event
		}{a.incarnation, append([]Event{}, a.events...)})
	}
}

func (a *Azure) approve(body io.Reader) (status int) {
	var approval struct {
		StartRequests []struct {
			ID string `json:"EventId"`
		}
	}
	if json.NewDecoder(body).Decode(&approval) != nil || len(approval.StartRequests) == 0 {
		return http.StatusBadRequest
	}
	for _, request := range approval.StartRequests {
		a.approved = append(a.approved, request.ID)
		for i := range a.events {
			if a.events[i].ID == request.ID {
				a.events[i].Status, a.events[i].NotBefore = "Started", ""
			}
		}
	}
	a.incarnation++
	return http.StatusOK
}
