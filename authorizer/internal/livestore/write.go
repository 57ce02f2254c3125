package livestore

import (
	"context"
	"fmt"
	"time"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/nifi"
)

// Apply writes one step at a time, since NiFi rewrites a whole file for each under one lock.
func (v *liveView) Apply(ctx context.Context, _ *access.Model, steps []access.Step, done func([]access.Step)) ([]string, error) {
	for i := range steps {
		write := v.writeTenant
		if steps[i].Policy != nil {
			write = v.writePolicy
		}
		if err := write(ctx, &steps[i]); err != nil {
			return nil, err
		}
		done(steps[i : i+1])
	}
	return nil, nil
}

func (v *liveView) writeTenant(ctx context.Context, s *access.Step) (err error) {
	t := s.Tenant
	user, group := asUser(t), asGroup(t)
	members := make([]nifi.User, len(s.Members))
	for i, member := range s.Members {
		members[i] = asUser(member)
	}
	switch s.Kind {
	case access.CreateUser:
		user, err = v.client.CreateUser(ctx, t.Name)
		t.ID, t.Written = user.ID, err == nil
	case access.CreateGroup:
		group, err = v.client.CreateGroup(ctx, t.Name, members...)
		t.ID, t.Written = group.ID, err == nil
	case access.RenameUser:
		_, err = v.client.RenameUser(ctx, user, t.Name)
	case access.RenameGroup:
		_, err = v.client.RenameGroup(ctx, group, t.Name)
	case access.AddMember:
		err = v.client.AddMembers(ctx, group, members...)
	case access.RemoveMember:
		err = v.client.RemoveMembers(ctx, group, members...)
	case access.DeleteUser:
		err = v.client.DeleteUser(ctx, user)
	default:
		err = v.client.DeleteGroup(ctx, group)
	}
	return err
}

func (v *liveView) writePolicy(ctx context.Context, s *access.Step) (err error) {
	key := s.Policy.PolicyKey
	members := make([]nifi.Tenant, len(s.Members))
	for i, member := range s.Members {
		if members[i] = asUser(member); member.IsGroup {
			members[i] = asGroup(member)
		}
	}
	switch s.Kind {
	case access.CreatePolicy:
		v.policies[key], err = v.client.CreatePolicy(ctx, key.Resource, key.Action, members...)
	case access.AddGrant:
		v.policies[key], err = v.client.ChangePolicy(ctx, v.policies[key], nifi.PolicyChange{Grant: members})
	case access.DeletePolicy:
		err = v.client.DeletePolicy(ctx, s.Policy.ID)
	default:
		v.policies[key], err = v.client.ChangePolicy(ctx, v.policies[key], nifi.PolicyChange{Revoke: members})
	}
	if err != nil && s.Kind != access.CreatePolicy {
		return fmt.Errorf("%s: %w", key, err)
	}
	return err
}

func asUser(t *access.Tenant) nifi.User { return nifi.User{ID: t.ID, Identity: t.StoredName} }

func asGroup(t *access.Tenant) nifi.Group { return nifi.Group{ID: t.ID, Name: t.StoredName} }

// absentNodesTimeout keeps a cluster in trouble from holding up a finished result.
const absentNodesTimeout = 10 * time.Second

// AbsentNodes returns the addresses of the members that are neither connected nor connecting.
func AbsentNodes(ctx context.Context, client *nifi.Client) (addresses []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, absentNodesTimeout)
	defer cancel()
	summary, err := client.Summary(ctx)
	if err != nil || summary.ConnectedNodes == summary.TotalNodes {
		return nil, err
	}
	nodes, err := client.Nodes(ctx)
	for _, node := range nodes {
		// A connecting node is about to take the cluster's tenants.
		if !node.State.InCluster() {
			addresses = append(addresses, node.Address)
		}
	}
	return addresses, err
}
