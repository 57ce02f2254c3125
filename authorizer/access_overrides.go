package authorizer

import (
	"context"

	"github.com/nifikit/nifikit/authorizer/internal/access"
)

// WhoCanWithin is [WhoCan] for a process group and all that is in it. Beside
// those who have the permission on the group itself, it returns the holders of
// each policy that overrides it on a group or component below. Someone who may
// read the /data of one processor sees the group's FlowFiles there, without any
// permission on the group. For other resources there are no overrides.
//
// On a live cluster it also reads each policy of that kind on a component.
func WhoCanWithin(ctx context.Context, store *Store, permission Grant) (onGroup, overrides []Access, err error) {
	err = store.explain(ctx, permission, func(in *access.Inquiry, key access.PolicyKey) error {
		entitlements, err := in.AccessTo(key, access.Everyone)
		onGroup, overrides = accessList(in.Flow, entitlements), accessList(in.Flow, in.AccessBelow(key))
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	return sortedAccess(onGroup), sortedAccess(overrides), nil
}
