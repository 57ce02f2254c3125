package main

import (
	"cmp"
	"context"
	"fmt"
	"regexp"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/nifikit/nifikit/drain/aws"
	"github.com/nifikit/nifikit/drain/azure"
	"github.com/nifikit/nifikit/drain/gcp"
	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/examples/internal/cli"
)

var queueRegion = regexp.MustCompile(`^sqs\.([a-z0-9-]+)\.amazonaws\.com`)

// metadata is any cloud's view of the instance that this runs on.
type metadata interface {
	InstanceID(ctx context.Context) (string, error)
	Sources() []notice.Source
}

// cloud is the parts of a cloud that the flags name. The others are nil.
type cloud struct {
	settings  settings
	sources   []notice.Source
	metadata  metadata
	lifecycle *lifecycle
	fleet     *fleet
}

// newCloud touches no network. It reads the AWS configuration only for flags
// that need it, so that the metadata alone works without any.
func newCloud(ctx context.Context, s settings) (*cloud, error) {
	c := &cloud{settings: s}
	if s.queue != "" || len(s.groups) > 0 {
		if err := c.connect(ctx); err != nil {
			return nil, err
		}
	}
	if s.metadata == "" {
		return c, nil
	}
	var err error
	if c.metadata, err = c.newMetadata(); err != nil {
		return nil, cli.Usagef("%w", err)
	}
	c.sources = append(c.sources, c.metadata.Sources()...)
	return c, nil
}

func (c *cloud) newMetadata() (metadata, error) {
	s := c.settings
	switch s.cloud {
	case cloudGCP:
		return gcp.NewMetadata(s.metadata)
	case cloudAzure:
		return azure.NewMetadata(s.metadata, azure.MetadataOptions{Approve: s.approve})
	}
	opts := aws.MetadataOptions{Ignore: s.ignore}
	if s.hook != "" {
		opts.Lifecycle, opts.Group, opts.Hook = c.lifecycle, s.groups[0], s.hook
	}
	return aws.NewMetadata(s.metadata, opts)
}

func (c *cloud) connect(ctx context.Context) error {
	s := c.settings
	cfg, err := loadConfig(ctx, s.queue)
	if err != nil {
		return err
	}
	c.lifecycle = &lifecycle{autoscaling.NewFromConfig(cfg)}
	if s.queue == "" {
		return nil
	}
	if len(s.instances) == 0 {
		c.fleet = newFleet(ec2.NewFromConfig(cfg), s.groups)
	}
	source, err := aws.NewQueueSource(queue{sqs.NewFromConfig(cfg), s.queue}, c.lifecycle)
	c.sources = append(c.sources, source)
	return err
}

func loadConfig(ctx context.Context, queueURL string) (sdk.Config, error) {
	cfg, err := config.LoadDefaultConfig(ctx)
	if err != nil {
		return cfg, fmt.Errorf("AWS configuration: %w", err)
	}
	if m := queueRegion.FindStringSubmatch(hostOf(queueURL)); m != nil {
		cfg.Region = m[1]
	}
	if cfg.Region == "" {
		return cfg, cli.Usagef("no AWS region is configured: set AWS_REGION")
	}
	// The handler retries everything itself, and reports that it does.
	cfg.RetryMaxAttempts = cmp.Or(cfg.RetryMaxAttempts, 1)
	return cfg, nil
}

// locate is the handler's [notice.Locator].
func (c *cloud) locate(ctx context.Context, instance string) (notice.Machine, error) {
	if names := c.settings.instances[instance]; names != nil {
		return notice.Machine{Ours: true, Names: names}, nil
	}
	var err error
	if c.metadata != nil {
		var self string
		if self, err = c.metadata.InstanceID(ctx); self == instance {
			return notice.Machine{Ours: true, Names: c.settings.nodes}, nil
		}
	}
	if c.fleet != nil {
		return c.fleet.locate(ctx, instance)
	}
	return notice.Machine{}, err
}

func (c *cloud) sourceNames() []string {
	var names []string
	for _, source := range c.sources {
		names = append(names, source.Name())
	}
	return names
}
