package scale

import (
	"context"
	"time"
)

// A Provider runs NiFi processes on some platform. Its methods should order a
// change and return, without waiting for it, and must be safe to repeat.
// One [Scaler] never calls them concurrently.
type Provider interface {
	// List returns every instance that this provider manages. It must fail
	// rather than return a part of them.
	List(ctx context.Context) ([]Instance, error)

	// Start starts the named instance, on its old volume if it has one.
	// It leaves a running instance as it is. With [Options.Rescue], it may be
	// one that is not wanted.
	Start(ctx context.Context, r StartRequest) error

	// Stop ends the named instance, and keeps the platform from restarting it.
	// It must do nothing if the instance was started again after r.Since,
	// because the request is about a process that no longer exists.
	Stop(ctx context.Context, r StopRequest) error
}

// A State says whether an instance has a process. Later releases may add
// states. One that this release does not know counts as [Running].
type State string

// The states of an instance.
const (
	// Running means that the instance was started and not stopped. It may still
	// be waiting for a machine, booting or crashing. An empty State means this.
	Running State = "running"
	// Stopping means that the instance is going away, on anyone's order.
	Stopping State = "stopping"
	// Stopped means that at most a volume is left, as for an instance that is
	// not listed at all.
	Stopped State = "stopped"
	// Failed means that the process has ended and that the platform will not
	// restart it. The scaler clears it away with Stop.
	Failed State = "failed"
)

// An Instance is one NiFi node as its platform knows it. In a wanted list only
// Name, Address and Identity count.
type Instance struct {
	// Name is the platform's name for the instance.
	Name string `json:"name"`
	// Address is the host:port that the node advertises to its cluster, which
	// ties the instance to a member. It may be empty until the instance runs.
	Address string `json:"address,omitempty"`
	// Identity is the user that NiFi sees in the node's certificate. Only
	// [Options.Admit] needs it.
	Identity string `json:"identity,omitempty"`

	State State `json:"state,omitempty"`
	// Since is when the instance was last started, by anyone. Without it a new
	// Scaler cannot tell a node that is starting from one that is stuck.
	Since time.Time `json:"since,omitzero"`
	// HasFlow says that the instance's volume holds the cluster's flow, because
	// it has been a member. While no node is connected only such instances are
	// started, so list a volume that was kept as a [Stopped] instance.
	HasFlow bool `json:"hasFlow,omitempty"`
	// MayHoldData says that FlowFiles may be queued on the instance's volume. Set it
	// once the instance has been a member, and clear it on a Stop with
	// [StopRequest.Empty]. An unwanted, stopped instance that has it is stranded.
	MayHoldData bool `json:"mayHoldData,omitempty"`
	// Volume names the instance's volume, where two instances can have the same one or
	// copies of it, as from a snapshot. Neither is rescued while the other runs.
	Volume string `json:"volume,omitempty"`
	// Outdated asks for a rolling restart, as after a change of configuration.
	// It must be false once the instance has been started again.
	Outdated bool `json:"outdated,omitempty"`
}

// running reports whether the instance has a process that is meant to last.
func (i Instance) running() bool {
	return i.State != Stopping && i.State != Stopped && i.State != Failed
}

// A StartRequest names the instance to start.
type StartRequest struct {
	Instance
}

// A StopRequest names the instance to stop, as it was listed.
type StopRequest struct {
	Instance
	// Empty is true only if the node has left the cluster and then confirmed
	// that it holds no FlowFile. Otherwise keep its volume.
	Empty bool `json:"empty"`
	// Restart is true if the instance is still wanted, so that a Start follows.
	Restart bool `json:"restart,omitempty"`
}
