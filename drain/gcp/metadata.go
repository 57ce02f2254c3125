package gcp

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/nifikit/nifikit/drain/internal/metadata"
	"github.com/nifikit/nifikit/drain/internal/shown"
	"github.com/nifikit/nifikit/drain/notice"
)

const (
	requestTimeout = 2 * time.Second
	// longPoll is short, because the handler needs a standing notice repeated.
	longPoll = 10 * time.Second
)

var instanceName = regexp.MustCompile(`^[a-z][-a-z0-9]{0,62}$`)

// Metadata watches the VM that it runs on. It is safe for concurrent use.
type Metadata struct {
	service *metadata.Service
	name    metadata.MachineName
}

// NewMetadata touches no network. The endpoint has no default: on Compute Engine
// it is http://metadata.google.internal. Requests take no proxy and follow no redirect.
func NewMetadata(endpoint string) (*Metadata, error) {
	service, err := metadata.New(endpoint, "/instance", "/computeMetadata/v1")
	if err != nil {
		return nil, err
	}
	return &Metadata{service: service, name: metadata.MachineName{Key: "name", What: "the name of a VM", Form: instanceName}}, nil
}

// InstanceID returns the VM's name, by which its notices name it. It asks the
// server until that has answered once.
func (m *Metadata) InstanceID(ctx context.Context) (string, error) {
	return m.name.Get(func() (string, error) {
		return m.value(ctx, "name")
	})
}

// Sources returns a new source for each key, named "metadata/" and the key, so
// that one which fails or hangs hides no other.
func (m *Metadata) Sources() []notice.Source {
	return []notice.Source{
		&keySource{metadata: m, key: keyPreempted, read: readPreempted},
		&keySource{metadata: m, key: keyMaintenance, read: readMaintenance},
		&keySource{metadata: m, key: keyUpcoming, read: readUpcoming},
	}
}

func (m *Metadata) get(ctx context.Context, keyAndQuery string, timeout time.Duration) (metadata.Reply, error) {
	return m.service.Send(ctx, metadata.Request{
		Path: "/computeMetadata/v1/instance/" + keyAndQuery, Header: "Metadata-Flavor", Value: "Google", Timeout: timeout,
	})
}

func (m *Metadata) value(ctx context.Context, key string) (string, error) {
	reply, err := m.get(ctx, key, requestTimeout)
	if err == nil && reply.Status != http.StatusOK {
		return "", fmt.Errorf("metadata %s: status %d", key, reply.Status)
	}
	return reply.Body, err
}

type keySource struct {
	metadata *Metadata
	key      string
	read     func(body string, now time.Time) ([]notice.Notice, error)
	etag     string
	shown    shown.Notices
}

func (s *keySource) Name() string { return "metadata/" + s.key }

func (s *keySource) Poll(ctx context.Context) ([]notice.Message, error) {
	name, err := s.metadata.InstanceID(ctx)
	if err != nil {
		return nil, err
	}
	body, err := s.awaitChange(ctx)
	if err != nil {
		return nil, err
	}
	notices, unreadable := s.read(body, time.Now())
	if s.key == keyUpcoming && len(notices) > 0 {
		// The announcement is the same for a VM that will migrate.
		policy, err := s.metadata.value(ctx, "scheduling/on-host-maintenance")
		if err != nil {
			s.etag = "" // so that the next poll does not wait
			return nil, err
		}
		if policy == "MIGRATE" {
			notices = nil
		}
	}
	for i := range notices {
		notices[i].Machine, notices[i].ID = name, s.key
	}
	return s.shown.Update(notices, unreadable), nil
}

// awaitChange returns the key's value once it differs from the last, or after longPoll.
func (s *keySource) awaitChange(ctx context.Context) (string, error) {
	query := url.Values{}
	if s.key == keyUpcoming {
		query.Set("alt", "json")
	}
	if s.etag != "" {
		query.Set("wait_for_change", "true")
		query.Set("last_etag", s.etag)
		query.Set("timeout_sec", strconv.Itoa(int(longPoll.Seconds())))
	}
	reply, err := s.metadata.get(ctx, s.key+"?"+query.Encode(), longPoll+requestTimeout)
	s.etag = ""
	switch {
	case err != nil:
		return "", err
	case reply.Status == http.StatusOK:
		s.etag = reply.ETag
		return reply.Body, nil
	case s.key == keyUpcoming && announcesNothing(reply):
		return none, nil
	case reply.Status == http.StatusNotFound:
		return "", fmt.Errorf("metadata %s: not found: in a GKE pod, set hostNetwork", s.key)
	default:
		return "", fmt.Errorf("metadata %s: status %d", s.key, reply.Status)
	}
}

// announcesNothing knows how a VM answers whose series has no advance notices,
// and one that has had none yet.
func announcesNothing(reply metadata.Reply) bool {
	neverNotified := reply.Status == http.StatusServiceUnavailable && strings.Contains(reply.Body, "no notifications have been received yet")
	return neverNotified || reply.Status == http.StatusNotFound
}
