package main

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sqs"
)

func TestQueueOnMoto(t *testing.T) {
	a := startAccount(t)
	q := queue{sqs.NewFromConfig(a.cfg), a.queue}
	before := time.Now().Add(-time.Second)
	a.send("body")
	first := must(q.Receive(t.Context(), time.Hour))[0]
	if first.Body != "body" || first.Sent.Before(before) || first.Sent.After(time.Now()) {
		t.Errorf("delivery = %+v", first)
	}

	// Only a lease that was really changed brings the message back within the hour.
	if err := q.Extend(t.Context(), first.ReceiptHandle, time.Second); err != nil {
		t.Fatal(err)
	}
	again := must(q.Receive(t.Context(), time.Hour))
	if len(again) != 1 || again[0].ID != first.ID || again[0].ReceiptHandle == first.ReceiptHandle {
		t.Fatalf("deliveries = %+v, want %s under a new handle", again, first.ID)
	}
	if err := q.Delete(t.Context(), again[0].ReceiptHandle); err != nil || a.messages() != 0 {
		t.Errorf("after the delete: %d messages, %v", a.messages(), err)
	}
}
