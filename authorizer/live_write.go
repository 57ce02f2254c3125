package authorizer

import (
	"context"
	"fmt"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// apply writes one step at a time: NiFi rewrites a whole file for each, under one lock.
func (v *liveView) apply(ctx context.Context, _ *model, steps []step, done func([]step)) ([]string, error) {
	for i := range steps {
		write := v.writeTenant
		if steps[i].policy != nil {
			write = v.writePolicy
		}
		if err := write(ctx, &steps[i]); err != nil {
			return nil, err
		}
		done(steps[i : i+1])
	}
	return nil, nil
}

func (v *liveView) writeTenant(ctx context.Context, s *step) (err error) {
	t := s.tenant
	user, group := asUser(t), asGroup(t)
	members := make([]nifi.User, len(s.members))
	for i, member := range s.members {
		members[i] = asUser(member)
	}
	switch s.kind {
	case stepCreateUser:
		user, err = v.client.CreateUser(ctx, t.name)
		t.id, t.written = user.ID, err == nil
	case stepCreateGroup:
		group, err = v.client.CreateGroup(ctx, t.name, members...)
		t.id, t.written = group.ID, err == nil
	case stepRenameUser:
		_, err = v.client.RenameUser(ctx, user, t.name)
	case stepRenameGroup:
		_, err = v.client.RenameGroup(ctx, group, t.name)
	case stepAddMember:
		err = v.client.AddMembers(ctx, group, members...)
	case stepRemoveMember:
		err = v.client.RemoveMembers(ctx, group, members...)
	case stepDeleteUser:
		err = v.client.DeleteUser(ctx, user)
	default:
		err = v.client.DeleteGroup(ctx, group)
	}
	return err
}

func (v *liveView) writePolicy(ctx context.Context, s *step) (err error) {
	key := s.policy.policyKey
	members := make([]nifi.Tenant, len(s.members))
	for i, member := range s.members {
		if members[i] = asUser(member); member.isGroup {
			members[i] = asGroup(member)
		}
	}
	switch s.kind {
	case stepCreatePolicy:
		v.policies[key], err = v.client.CreatePolicy(ctx, key.resource, key.action, members...)
	case stepAddGrant:
		v.policies[key], err = v.client.ChangePolicy(ctx, v.policies[key], nifi.PolicyChange{Grant: members})
	default:
		v.policies[key], err = v.client.ChangePolicy(ctx, v.policies[key], nifi.PolicyChange{Revoke: members})
	}
	if err != nil && s.kind != stepCreatePolicy {
		return fmt.Errorf("%s: %w", key, err)
	}
	return err
}

func asUser(t *tenant) nifi.User { return nifi.User{ID: t.id, Identity: t.storedName} }

func asGroup(t *tenant) nifi.Group { return nifi.Group{ID: t.id, Name: t.storedName} }

// absentNodesTimeout keeps a cluster in trouble from holding up a finished result.
const absentNodesTimeout = 10 * time.Second

// absentNodes returns the members that are not connected.
func absentNodes(ctx context.Context, client *nifi.Client) (addresses []string, err error) {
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
