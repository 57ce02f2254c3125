package aws

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nifikit/nifikit/drain/notice"
)

const (
	// visibility is short, so that the messages of a handler that has died
	// reach its successor while their hooks are still active.
	visibility = 30 * time.Second
	// receiveTimeout leaves room for SQS's longest poll.
	receiveTimeout = 30 * time.Second
)

// A Delivery is one receipt of a queue message.
type Delivery struct {
	ID            string    `json:"id"`
	ReceiptHandle string    `json:"receiptHandle"`
	Body          string    `json:"body"`
	Sent          time.Time `json:"sent,omitzero"`
}

// Queue is the part of the SQS API that the queue source needs, bound to one
// queue. Calls may be concurrent.
type Queue interface {
	// Receive calls ReceiveMessage, waiting for up to 20 seconds.
	Receive(ctx context.Context, visibility time.Duration) ([]Delivery, error)
	// Extend calls ChangeMessageVisibility.
	Extend(ctx context.Context, receiptHandle string, visibility time.Duration) error
	// Delete calls DeleteMessage.
	Delete(ctx context.Context, receiptHandle string) error
}

// NewQueueSource returns a source, named "queue", for the messages that [Parse]
// reads. It renews and completes their lifecycle hooks through lifecycle. Give
// each cluster a queue of its own, with one consumer at a time: messages about
// other clusters' instances are deleted.
//
// A message stays in the queue until its machine is finished, which is how a new
// handler learns of it. With [notice.Options.Lead] that can take weeks, so raise
// the queue's retention from SQS's default of 4 days to its maximum of 14.
func NewQueueSource(queue Queue, lifecycle Lifecycle) (notice.Source, error) {
	if queue == nil || lifecycle == nil {
		return nil, errors.New("a queue source needs a queue and the lifecycle API")
	}
	return queueSource{queue, lifecycle}, nil
}

type queueSource struct {
	queue     Queue
	lifecycle Lifecycle
}

func (queueSource) Name() string { return "queue" }

func (s queueSource) Poll(ctx context.Context) ([]notice.Message, error) {
	ctx, cancel := context.WithTimeout(ctx, receiveTimeout)
	defer cancel()
	deliveries, err := s.queue.Receive(ctx, visibility)
	if err != nil {
		return nil, fmt.Errorf("receive: %w", err)
	}
	var messages []notice.Message
	for _, delivery := range deliveries {
		messages = append(messages, s.message(delivery))
	}
	return messages, nil
}

func (s queueSource) message(d Delivery) notice.Message {
	parsed, err := Parse([]byte(d.Body))
	if parsed.Action != nil {
		parsed.Notices[0].Hook = hookFor(s.lifecycle, *parsed.Action)
	}
	handle := d.ReceiptHandle
	return notice.Message{
		ID: d.ID, Sent: d.Sent, Notices: parsed.Notices, Err: err,
		Receipt: &notice.Receipt{
			Extend:      func(ctx context.Context) error { return s.queue.Extend(ctx, handle, visibility) },
			Acknowledge: func(ctx context.Context) error { return s.queue.Delete(ctx, handle) },
		},
	}
}
