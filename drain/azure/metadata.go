package azure

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/nifikit/nifikit/drain/internal/metadata"
	"github.com/nifikit/nifikit/drain/internal/shown"
	"github.com/nifikit/nifikit/drain/notice"
)

const (
	namePath   = "/metadata/instance/compute/name?api-version=2021-02-01&format=text"
	eventsPath = "/metadata/scheduledevents?api-version=2020-07-01"

	requestTimeout = 5 * time.Second
	// firstTimeout outlasts the two minutes in which Azure turns the events on.
	firstTimeout = 2*time.Minute + requestTimeout
)

var vmName = regexp.MustCompile(`^[\pL\pN][\pL\pN_.-]{0,127}$`)

// MetadataOptions configure [NewMetadata]. The zero value only reads.
type MetadataOptions struct {
	// Approve lets a deletion, or an event that a user caused, begin before its
	// NotBefore: once the VM's nodes are confirmed empty, or it is found to have none. A
	// reboot that is only reported is not approved. An approval releases every VM that
	// the event names, so one that names another VM is never approved.
	Approve bool
}

// Metadata watches the VM that it runs on. It is safe for concurrent use.
type Metadata struct {
	service *metadata.Service
	opts    MetadataOptions
	name    metadata.MachineName
}

// NewMetadata touches no network. The endpoint has no default: on Azure it is
// http://169.254.169.254. Requests take no proxy and follow no redirect.
func NewMetadata(endpoint string, opts MetadataOptions) (*Metadata, error) {
	service, err := metadata.New(endpoint, "/scheduledevents", "/metadata")
	if err != nil {
		return nil, err
	}
	return &Metadata{service: service, opts: opts, name: metadata.MachineName{Key: "name", What: "the name of a VM", Form: vmName}}, nil
}

// InstanceID returns the VM's name, by which its notices name it. It asks the
// service until that has answered once.
func (m *Metadata) InstanceID(ctx context.Context) (string, error) {
	return m.name.Get(func() (string, error) {
		return m.send(ctx, metadata.Request{Path: namePath, Timeout: requestTimeout})
	})
}

// Sources returns one new source, named "metadata/scheduled-events".
func (m *Metadata) Sources() []notice.Source {
	return []notice.Source{&eventSource{metadata: m, timeout: firstTimeout}}
}

func (m *Metadata) send(ctx context.Context, r metadata.Request) (string, error) {
	r.Header, r.Value = "Metadata", "true"
	reply, err := m.service.Send(ctx, r)
	if err == nil && reply.Status != http.StatusOK {
		return "", fmt.Errorf("%s: status %d", r.Path, reply.Status)
	}
	return reply.Body, err
}

// approve reads the event again first, since it may name more VMs by now.
func (m *Metadata) approve(ctx context.Context, vm, id string) error {
	body, err := m.send(ctx, metadata.Request{Path: eventsPath, Timeout: requestTimeout})
	if err != nil {
		return err
	}
	events, err := parseEvents(body)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(events, func(e event) bool { return e.ID == id && e.mayBeApprovedBy(vm) }) {
		return notice.ErrSettled
	}
	approval, err := json.Marshal(map[string][]map[string]string{"StartRequests": {{"EventId": id}}})
	if err != nil {
		return err
	}
	_, err = m.send(ctx, metadata.Request{Method: http.MethodPost, Path: eventsPath, JSON: string(approval), Timeout: requestTimeout})
	return err
}

// hookFor returns nil for an event that is left to its NotBefore.
func (m *Metadata) hookFor(vm string, e event) *notice.Hook {
	if !m.opts.Approve || !e.isAwaited() || !e.mayBeApprovedBy(vm) {
		return nil
	}
	return &notice.Hook{Release: func(ctx context.Context, safe bool) error {
		if !safe {
			return nil // what time is left may help someone save the data
		}
		return m.approve(ctx, vm, e.ID)
	}}
}

type eventSource struct {
	metadata *Metadata
	timeout  time.Duration
	shown    shown.Notices
	// known are the ids of the last reply's events, but for those found under way.
	known []string
}

func (*eventSource) Name() string { return "metadata/scheduled-events" }

func (s *eventSource) Poll(ctx context.Context) ([]notice.Message, error) {
	vm, err := s.metadata.InstanceID(ctx)
	if err != nil {
		return nil, err
	}
	body, err := s.metadata.send(ctx, metadata.Request{Path: eventsPath, Timeout: s.timeout})
	if err != nil {
		return nil, err
	}
	s.timeout = requestTimeout
	events, err := parseEvents(body)
	if err != nil {
		return s.shown.Update(nil, err), nil
	}
	events = slices.DeleteFunc(events, func(e event) bool { return e.isAftermath(slices.Contains(s.known, e.ID)) })
	s.known = nil
	for _, e := range events {
		s.known = append(s.known, e.ID)
	}
	return s.shown.Update(noticesFor(vm, events, time.Now(), func(e event) *notice.Hook { return s.metadata.hookFor(vm, e) })), nil
}
