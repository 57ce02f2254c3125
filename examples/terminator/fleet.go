package main

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/nifikit/nifikit/drain/notice"
)

const (
	groupTag        = "aws:autoscaling:groupName"
	refreshInterval = 5 * time.Minute
	// rememberFor is how long an instance is remembered once EC2 stops listing it.
	rememberFor = 24 * time.Hour
)

// fleet maps instances to their names. EC2 forgets the names as an instance
// ends, and soon the instance too, so they are learnt ahead and kept.
type fleet struct {
	api    ec2.DescribeInstancesAPIClient
	groups []string

	mu    sync.Mutex
	known map[string]instance
}

type instance struct {
	notice.Machine
	seen time.Time
}

func newFleet(api ec2.DescribeInstancesAPIClient, groups []string) *fleet {
	return &fleet{api: api, groups: groups, known: map[string]instance{}}
}

// locate asks EC2, and falls back on what it said before.
func (f *fleet) locate(ctx context.Context, id string) (notice.Machine, error) {
	// A filter finds nothing where InstanceIds would be an error.
	found, err := f.describe(ctx, types.Filter{Name: new("instance-id"), Values: []string{id}})
	f.mu.Lock()
	defer f.mu.Unlock()
	known, ok := f.known[id]
	switch {
	case !ok:
		return notice.Machine{}, err
	case err != nil:
		known.Gone = false // it may have started again
	case found == 0:
		known.Gone = true
	}
	return known.Machine, nil
}

// keepFresh lists the instances until ctx ends.
func (f *fleet) keepFresh(ctx context.Context, log *slog.Logger) {
	for failing := false; ctx.Err() == nil; {
		listCtx, cancel := context.WithTimeout(ctx, refreshInterval)
		err := f.refresh(listCtx)
		if err != nil && !failing && ctx.Err() == nil {
			log.Warn("failed", "operation", "list instances", "error", err)
		}
		failing = err != nil
		<-listCtx.Done()
		cancel()
		f.mu.Lock()
		maps.DeleteFunc(f.known, func(_ string, i instance) bool { return !failing && time.Since(i.seen) > rememberFor })
		f.mu.Unlock()
	}
}

// refresh lists all instances that may be the cluster's.
func (f *fleet) refresh(ctx context.Context) error {
	var filters []types.Filter
	if len(f.groups) > 0 {
		filters = append(filters, types.Filter{Name: new("tag:" + groupTag), Values: f.groups})
	}
	_, err := f.describe(ctx, filters...)
	return err
}

// names refreshes the list, and returns the names of all that have not stopped.
func (f *fleet) names(ctx context.Context) (names []string, err error) {
	if err := f.refresh(ctx); err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, known := range f.known {
		if !known.Gone {
			names = append(names, known.Names...)
		}
	}
	return names, nil
}

func (f *fleet) describe(ctx context.Context, filters ...types.Filter) (found int, err error) {
	pages := ec2.NewDescribeInstancesPaginator(f.api, &ec2.DescribeInstancesInput{Filters: filters, MaxResults: new(int32(1000))})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return found, err
		}
		for _, reservation := range page.Reservations {
			for _, described := range reservation.Instances {
				f.remember(described)
				found++
			}
		}
	}
	return found, nil
}

func (f *fleet) remember(described types.Instance) {
	f.mu.Lock()
	defer f.mu.Unlock()
	id := sdk.ToString(described.InstanceId)
	known := f.known[id]
	known.seen = time.Now()
	known.Ours = known.Ours || slices.ContainsFunc(described.Tags, func(tag types.Tag) bool {
		return sdk.ToString(tag.Key) == groupTag && slices.Contains(f.groups, sdk.ToString(tag.Value))
	})
	if names := namesOf(described); len(names) > 0 && (known.Ours || len(f.groups) == 0) {
		known.Names = names
	}
	if state := described.State; state != nil {
		known.Gone = state.Name == types.InstanceStateNameTerminated || state.Name == types.InstanceStateNameStopped
	}
	f.known[id] = known
}

// namesOf returns every name and address that a node on the instance may
// advertise, on any of its network interfaces.
func namesOf(i types.Instance) []string {
	var names []string
	add := func(more ...*string) {
		for _, name := range sdk.ToStringSlice(more) {
			if name != "" && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	addPrivate := func(dnsName, address *string) {
		host, _, _ := strings.Cut(sdk.ToString(dnsName), ".") // a VPC may set another domain
		add(dnsName, &host, address)
	}
	addPrivate(i.PrivateDnsName, i.PrivateIpAddress)
	add(i.Ipv6Address, i.PublicDnsName, i.PublicIpAddress)
	for _, nic := range i.NetworkInterfaces {
		for _, private := range nic.PrivateIpAddresses {
			addPrivate(private.PrivateDnsName, private.PrivateIpAddress)
			if public := private.Association; public != nil {
				add(public.PublicDnsName, public.PublicIp)
			}
		}
		for _, v6 := range nic.Ipv6Addresses {
			add(v6.Ipv6Address)
		}
	}
	return names
}
