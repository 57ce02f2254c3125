package notice

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nifikit/nifikit/internal/text"
)

// A Source yields the notices of one metadata path, queue or the like.
type Source interface {
	// Name identifies the source in events and statistics.
	Name() string

	// Poll returns the messages that are visible now. It may block to wait
	// for one, must bound its own requests, and is never called concurrently.
	// Messages may repeat and come in any order. Neither an error nor an empty
	// result withdraws anything: only a notice of KindWithdrawal does.
	Poll(ctx context.Context) ([]Message, error)
}

// A Message is what a [Source] delivers and has acknowledged as one unit.
type Message struct {
	// ID is the same on every redelivery. A message with a Receipt needs one.
	ID string `json:"id,omitempty"`
	// Sent is when the message entered its queue, if that is known.
	Sent time.Time `json:"sent,omitzero"`
	// Notices is empty for a message that asks for nothing, such as a test.
	Notices []Notice `json:"notices,omitempty"`
	// Err says why the message could not be read.
	Err error `json:"-"`
	// Receipt is nil when there is nothing to acknowledge.
	Receipt *Receipt `json:"-"`
}

// A Receipt is the lease on one delivery of a message. When the message is
// delivered again, only the newest receipt is used. Nil functions are skipped.
type Receipt struct {
	// Extend keeps the message from other consumers for at least 30 seconds.
	// It is called every 10 seconds.
	Extend func(ctx context.Context) error
	// Acknowledge deletes the message. It is called once every machine that
	// the message names is finished and has had its hooks released, or has a
	// newer message that changes the deadline.
	Acknowledge func(ctx context.Context) error
}

// A Hook holds a machine back from its end. Nil functions are skipped.
type Hook struct {
	// Renew asks for more time. It is called every 10 seconds.
	Renew func(ctx context.Context) error
	// Release lets the machine go. safe is false if data may remain on it.
	Release func(ctx context.Context, safe bool) error
}

// ErrSettled is wrapped by the functions of a [Hook] that holds nothing any
// more, because it was released or has lapsed. Other errors are retried.
var ErrSettled = errors.New("the hook is no longer active")

// Kind says what a notice means for its machine. The set may grow.
type Kind string

// The kinds of notice.
const (
	// KindTermination says that the machine will stop, and is not due back.
	KindTermination Kind = "termination"
	// KindReboot says that the machine will come back with its disks.
	KindReboot Kind = "reboot"
	// KindAdvisory warns of a risk, and promises nothing.
	KindAdvisory Kind = "advisory"
	// KindGone says that the machine has stopped already.
	KindGone Kind = "gone"
	// KindWithdrawal calls off the machine's notice with the same ID.
	KindWithdrawal Kind = "withdrawal"
)

// A Notice says that something will happen, or has happened, to a machine.
type Notice struct {
	Kind Kind `json:"kind"`
	// Machine is the platform's name for the machine, such as an instance id.
	Machine string `json:"machine"`
	// ID tells this notice from the machine's others. Repeats must share it,
	// so it never holds the time of a poll. Each hook needs an ID of its own.
	ID string `json:"id"`
	// Cause names the reason, for people.
	Cause string `json:"cause,omitempty"`
	// Time is when the platform issued the notice. It is zero for a notice
	// that describes the present, as one read from a metadata service does.
	Time time.Time `json:"time,omitzero"`
	// Deadline is when the machine goes whatever we do, if that is known. Of
	// the repeats of a notice the earliest counts, unless a newer one postpones it
	// to more than ten minutes ahead.
	Deadline time.Time `json:"deadline,omitzero"`
	// Hook is nil unless the machine waits for us. The hook of a notice that
	// is only reported is left alone.
	Hook *Hook `json:"-"`
}

// maxNameBytes bounds each name that a record keeps.
const maxNameBytes = 1024

func (n Notice) check() error {
	if max(len(n.Kind), len(n.Machine), len(n.ID), len(n.Cause)) > maxNameBytes {
		return fmt.Errorf("a notice has a name of more than %d bytes", maxNameBytes)
	}
	if err := text.CheckName(n.Machine); err != nil {
		return fmt.Errorf("a notice names no usable machine: %w", err)
	}
	if n.ID == "" {
		return fmt.Errorf("a notice for %q has no id", n.Machine)
	}
	switch n.Kind {
	case KindTermination, KindReboot, KindAdvisory, KindGone, KindWithdrawal:
		return nil
	default:
		return fmt.Errorf("a notice for %q is of the unknown kind %q", n.Machine, n.Kind)
	}
}

// A Locator says what is known of a machine. It is called concurrently, and
// again while the machine is being drained. An error is retried, and releases
// nothing. The zero Machine stands for a machine of another cluster.
type Locator func(ctx context.Context, machine string) (Machine, error)

// Machine is a [Locator]'s answer.
type Machine struct {
	// Names are the names that NiFi may have for the machine's nodes. A host
	// name or IP address matches every node on that host; an id, a host:port
	// or a unique first DNS label matches one.
	Names []string `json:"names,omitempty"`
	// Ours says that the machine belongs to this cluster even if NiFi lists no
	// node on it. Without it, such a machine is a stranger.
	Ours bool `json:"ours,omitempty"`
	// Gone says that the machine has stopped.
	Gone bool `json:"gone,omitempty"`
}
