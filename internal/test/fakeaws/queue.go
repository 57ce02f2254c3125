package fakeaws

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/nifikit/nifikit/drain/aws"
)

// Queue is an SQS queue. As in SQS, every receive issues a new receipt handle,
// and a delete with an older one reports success and deletes nothing.
type Queue struct {
	// OnDelete, if set before use, sees each body as it is really deleted.
	OnDelete func(body string)

	mu       sync.Mutex
	messages []*message
	byHandle map[string]*message
	sent     int
	arrived  chan struct{} // closed and replaced when a message appears
	err      error
}

type message struct {
	aws.Delivery
	visibleAt time.Time
	receives  int
}

// NewQueue returns an empty queue.
func NewQueue() *Queue {
	return &Queue{byHandle: map[string]*message{}, arrived: make(chan struct{})}
}

// Send adds a message for each body.
func (q *Queue) Send(bodies ...string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, body := range bodies {
		q.sent++
		q.messages = append(q.messages, &message{Delivery: aws.Delivery{ID: strconv.Itoa(q.sent), Body: body, Sent: time.Now()}})
	}
	q.wake()
}

// Repeat delivers every message again, although its lease has not run out.
func (q *Queue) Repeat() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, m := range q.messages {
		m.visibleAt = time.Time{}
	}
	q.wake()
}

func (q *Queue) wake() {
	close(q.arrived)
	q.arrived = make(chan struct{})
}

// Fail makes every call return err, until it is called with nil.
func (q *Queue) Fail(err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.err = err
	q.wake()
}

// Receives returns how often each message that is not deleted was received.
func (q *Queue) Receives() []int {
	q.mu.Lock()
	defer q.mu.Unlock()
	counts := make([]int, len(q.messages))
	for i, m := range q.messages {
		counts[i] = m.receives
	}
	return counts
}

// Len counts the messages that are not deleted.
func (q *Queue) Len() int { return len(q.Receives()) }

// Receive implements [aws.Queue].
func (q *Queue) Receive(ctx context.Context, visibility time.Duration) ([]aws.Delivery, error) {
	for limit := time.Now().Add(20 * time.Second); ; {
		deliveries, arrived, err := q.take(visibility)
		if err != nil || len(deliveries) > 0 || !time.Now().Before(limit) {
			return deliveries, err
		}
		select {
		case <-arrived:
		case <-time.After(time.Second): // a lease may have run out
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (q *Queue) take(visibility time.Duration) (deliveries []aws.Delivery, arrived <-chan struct{}, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	now := time.Now()
	for _, m := range q.messages {
		if q.err != nil || len(deliveries) == 10 {
			break
		}
		if now.Before(m.visibleAt) {
			continue
		}
		delete(q.byHandle, m.ReceiptHandle)
		m.receives++
		m.visibleAt, m.ReceiptHandle = now.Add(visibility), fmt.Sprintf("%s/%d", m.ID, m.receives)
		q.byHandle[m.ReceiptHandle] = m
		deliveries = append(deliveries, m.Delivery)
	}
	return deliveries, q.arrived, q.err
}

// Extend implements [aws.Queue].
func (q *Queue) Extend(_ context.Context, handle string, visibility time.Duration) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	m, current := q.byHandle[handle]
	switch {
	case q.err != nil:
		return q.err
	case !current:
		return errors.New("ReceiptHandleIsInvalid")
	}
	m.visibleAt = time.Now().Add(visibility)
	return nil
}

// Delete implements [aws.Queue].
func (q *Queue) Delete(_ context.Context, handle string) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	m, current := q.byHandle[handle]
	if q.err != nil || !current {
		return q.err
	}
	delete(q.byHandle, handle)
	q.messages = slices.DeleteFunc(q.messages, func(other *message) bool { return other == m })
	if q.OnDelete != nil {
		q.OnDelete(m.Body)
	}
	return nil
}
