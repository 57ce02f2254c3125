package aws

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nifikit/nifikit/drain/internal/metadata"
	"github.com/nifikit/nifikit/drain/internal/shown"
	"github.com/nifikit/nifikit/drain/notice"
)

// MetadataOptions configure [NewMetadata]. The zero value watches every signal
// and makes no call that needs credentials.
type MetadataOptions struct {
	// Ignore lists signals that are not to be watched.
	Ignore []Signal

	// Lifecycle, Group and Hook go together. With them, the group's termination
	// hook is renewed during a drain and completed after it. Without them it
	// runs for exactly its timeout, which must then cover the longest drain.
	Lifecycle   Lifecycle
	Group, Hook string
}

// Metadata watches the instance that it runs on. It is safe for concurrent use.
type Metadata struct {
	service  *imds
	opts     MetadataOptions
	instance metadata.MachineName
}

// NewMetadata touches no network. The endpoint has no default: on EC2 it is
// http://169.254.169.254, or http://[fd00:ec2::254] over IPv6. Requests use
// session tokens where they are offered, take no proxy and follow no redirect.
func NewMetadata(endpoint string, opts MetadataOptions) (*Metadata, error) {
	service, err := metadata.New(endpoint, "/latest/meta-data", "/latest")
	if err != nil {
		return nil, err
	}
	for _, signal := range opts.Ignore {
		if !slices.ContainsFunc(signals(), func(r reader) bool { return r.signal == signal }) {
			return nil, fmt.Errorf("unknown signal %q: use spot, rebalance, maintenance or target-state", signal)
		}
	}
	if hooked := opts.Lifecycle != nil; hooked != (opts.Group != "") || hooked != (opts.Hook != "") {
		return nil, errors.New("completing a hook needs all three of the lifecycle API, the group and the hook's name")
	}
	opts.Ignore = slices.Clone(opts.Ignore)
	return &Metadata{service: &imds{service: service}, opts: opts, instance: metadata.MachineName{Key: "instance-id", What: "an instance id", Form: instanceID}}, nil
}

// InstanceID returns the id by which this instance's notices name it. It asks
// the service until that has answered once.
func (m *Metadata) InstanceID(ctx context.Context) (string, error) {
	return m.instance.Get(func() (string, error) {
		return m.service.get(ctx, "instance-id")
	})
}

// Sources returns a new source for each signal, named "metadata/" and the
// signal, so that a path which fails or hangs hides no other.
func (m *Metadata) Sources() []notice.Source {
	var sources []notice.Source
	for _, r := range signals() {
		if !slices.Contains(m.opts.Ignore, r.signal) {
			sources = append(sources, &signalSource{metadata: m, reader: r})
		}
	}
	return sources
}

type signalSource struct {
	metadata *Metadata
	reader
	shown shown.Notices
}

func (s *signalSource) Name() string { return "metadata/" + string(s.signal) }

func (s *signalSource) Poll(ctx context.Context) ([]notice.Message, error) {
	// Every path of a wrong endpoint is 404, which looks idle. This one is not.
	instance, err := s.metadata.InstanceID(ctx)
	if err != nil {
		return nil, err
	}
	var message notice.Message
	switch body, err := s.metadata.service.get(ctx, s.path); {
	case err == nil:
		message.Notices, message.Err = s.read(body)
	case !errors.Is(err, errAbsent):
		return nil, err
	}
	for i := range message.Notices {
		s.complete(&message.Notices[i], instance)
	}
	return s.shown.Update(message.Notices, message.Err), nil
}

// complete adds what the body of a signal does not say.
func (s *signalSource) complete(n *notice.Notice, instance string) {
	n.Machine = instance
	if opts := s.metadata.opts; opts.Lifecycle != nil && s.signal == SignalTargetState && n.Kind == notice.KindTermination {
		n.Hook = earlyHook(hookFor(opts.Lifecycle, LifecycleAction{Group: opts.Group, Hook: opts.Hook, Instance: instance}))
	}
}
