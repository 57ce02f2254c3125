package authorizer

import (
	"errors"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/authorizer/internal/home"
	"github.com/nifikit/nifikit/authorizer/internal/planner"
)

// Errors to test for with [errors.Is]. Failures of a live cluster wrap those
// of package nifi.
var (
	// ErrInvalidSpec means that a spec is malformed, contradicts itself, or
	// names a member that is neither declared nor stored. Nothing was written.
	ErrInvalidSpec = planner.ErrInvalidSpec
	// ErrLockOut means that the lock-out guard refused a plan. Nothing was written.
	ErrLockOut = planner.ErrLockOut
	// ErrTooManyRemovals means that [Spec.Owns] would remove more than
	// [Options.MaxRemovals] allows. Nothing was written.
	ErrTooManyRemovals = planner.ErrTooManyRemovals
	// ErrUnmetExpectation means that the planned access fails [Spec.Expect], or
	// that this cannot be judged. [Plan.Unmet] says how. The plan was not applied.
	ErrUnmetExpectation = errors.New("an expectation is not met")
	// ErrNotApproved means that the plan is not the one that [Options.Approved]
	// names. Nothing was written, unless another writer overtook the run.
	ErrNotApproved = errors.New("the plan is not the approved one")
	// ErrIncomplete means that [Options.Complete] refused a plan. It was not applied.
	ErrIncomplete = errors.New("the plan is incomplete")
	// ErrReadOnly means that a store from [OpenSnapshot] was asked to change.
	ErrReadOnly = errors.New("a snapshot is a read-only store")
	// ErrRunning means that NiFi is running on the files. It would ignore an
	// edit and later overwrite it, so nothing was written.
	ErrRunning = home.ErrRunning
	// ErrDamaged means that a users file, an authorizations file or a snapshot
	// cannot be parsed, or that NiFi would not start from it. Such a file is
	// never taken for empty.
	ErrDamaged = access.ErrDamaged
	// ErrNotWiped means that a snapshot was not restored, because the store
	// is intact and the snapshot could revive access that was revoked.
	ErrNotWiped = planner.ErrNotWiped
	// ErrWiped means that a snapshot of a wiped store was not allowed to
	// replace a good one.
	ErrWiped = errors.New("the store looks wiped")
)
