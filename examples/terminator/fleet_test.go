package main

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/drain/notice"
)

// oneInstance is an EC2 with at most one instance, whatever is asked.
type oneInstance struct {
	mu       sync.Mutex
	instance *types.Instance
	err      error
}

func (o *oneInstance) set(instance *types.Instance, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.instance, o.err = instance, err
}

func (o *oneInstance) DescribeInstances(context.Context, *ec2.DescribeInstancesInput, ...func(*ec2.Options)) (*ec2.DescribeInstancesOutput, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	var out ec2.DescribeInstancesOutput
	if o.instance != nil {
		out.Reservations = []types.Reservation{{Instances: []types.Instance{*o.instance}}}
	}
	return &out, o.err
}

func TestFleetRemembersAnInstanceAfterItsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api := &oneInstance{instance: &types.Instance{
			InstanceId: new("i-a"), PrivateDnsName: new("ip-10-0-0-7.ec2.internal"), PrivateIpAddress: new("10.0.0.7"),
			Tags: []types.Tag{{Key: new(groupTag), Value: new("nifi")}},
		}}
		f := newFleet(api, []string{"nifi"})
		go f.keepFresh(t.Context(), slog.New(slog.DiscardHandler))
		synctest.Wait()

		names := []string{"ip-10-0-0-7.ec2.internal", "ip-10-0-0-7", "10.0.0.7"}
		terminated := &types.Instance{InstanceId: new("i-a"), State: &types.InstanceState{Name: types.InstanceStateNameTerminated}}
		throttled := errors.New("throttled")
		for _, step := range []struct {
			name     string
			instance *types.Instance
			err      error
			after    time.Duration
			want     notice.Machine
			wantErr  error
		}{
			{"EC2 fails", nil, throttled, 25 * time.Hour, notice.Machine{Ours: true, Names: names}, nil},
			{"terminated", terminated, nil, time.Hour, notice.Machine{Ours: true, Names: names, Gone: true}, nil},
			{"no longer listed", nil, nil, 23 * time.Hour, notice.Machine{Ours: true, Names: names, Gone: true}, nil},
			{"forgotten", nil, nil, 2 * time.Hour, notice.Machine{}, nil},
			{"unknown while EC2 fails", nil, throttled, 0, notice.Machine{}, throttled},
		} {
			api.set(step.instance, step.err)
			time.Sleep(step.after + time.Second)
			got, err := f.locate(t.Context(), "i-a")
			if diff := cmp.Diff(step.want, got); diff != "" || !errors.Is(err, step.wantErr) {
				t.Errorf("%s: error %v, (-want +got):\n%s", step.name, err, diff)
			}
		}
	})
}

func TestFleetKnowsSecondaryAddresses(t *testing.T) {
	api := &oneInstance{instance: &types.Instance{
		InstanceId: new("i-a"), PrivateIpAddress: new("10.0.0.7"),
		NetworkInterfaces: []types.InstanceNetworkInterface{
			{PrivateIpAddresses: []types.InstancePrivateIpAddress{{PrivateIpAddress: new("10.0.0.7")}, {PrivateIpAddress: new("10.0.0.8")}}},
			{
				PrivateIpAddresses: []types.InstancePrivateIpAddress{{
					PrivateIpAddress: new("10.0.1.9"), PrivateDnsName: new("ip-10-0-1-9.ec2.internal"),
					Association: &types.InstanceNetworkInterfaceAssociation{PublicIp: new("203.0.113.5")},
				}},
				Ipv6Addresses: []types.InstanceIpv6Address{{Ipv6Address: new("2001:db8::9")}},
			},
		},
	}}
	want := []string{"10.0.0.7", "10.0.0.8", "ip-10-0-1-9.ec2.internal", "ip-10-0-1-9", "10.0.1.9", "203.0.113.5", "2001:db8::9"}
	if diff := cmp.Diff(want, must(newFleet(api, nil).locate(t.Context(), "i-a")).Names); diff != "" {
		t.Errorf("names (-want +got):\n%s", diff)
	}
}

func TestFleetOnMoto(t *testing.T) {
	a := startAccount(t)
	api := ec2.NewFromConfig(a.cfg)
	launch := func(group string) types.Instance {
		return must(api.RunInstances(t.Context(), &ec2.RunInstancesInput{
			ImageId: new("ami-12c6146b"), MinCount: new(int32(1)), MaxCount: new(int32(1)),
			TagSpecifications: []types.TagSpecification{{ResourceType: types.ResourceTypeInstance, Tags: []types.Tag{{Key: new(groupTag), Value: &group}}}},
		})).Instances[0]
	}
	ours, other := launch("nifi"), launch("web")
	check := func(f *fleet, instance types.Instance, ours, named, gone bool) {
		t.Helper()
		got := must(f.locate(t.Context(), *instance.InstanceId))
		if got.Ours != ours || got.Gone != gone || slices.Contains(got.Names, *instance.PrivateIpAddress) != named {
			t.Errorf("machine = %+v, want ours %t, named %t, gone %t", got, ours, named, gone)
		}
	}
	grouped := newFleet(api, []string{"nifi"})
	check(grouped, ours, true, true, false)
	check(grouped, other, false, false, false)
	check(grouped, types.Instance{InstanceId: new("i-0000"), PrivateIpAddress: new("")}, false, false, false)
	check(newFleet(api, nil), other, false, true, false)
	must(api.TerminateInstances(t.Context(), &ec2.TerminateInstancesInput{InstanceIds: []string{*ours.InstanceId}}))
	check(grouped, ours, true, true, true)
}
