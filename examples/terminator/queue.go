package main

import (
	"context"
	"strconv"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/nifikit/nifikit/drain/aws"
)

// queue adapts the SDK to [aws.Queue].
type queue struct {
	api *sqs.Client
	url string
}

func (q queue) Receive(ctx context.Context, visibility time.Duration) ([]aws.Delivery, error) {
	const sent = types.MessageSystemAttributeNameSentTimestamp
	out, err := q.api.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{
		QueueUrl:                    &q.url,
		MaxNumberOfMessages:         10,
		WaitTimeSeconds:             20,
		VisibilityTimeout:           int32(visibility.Seconds()),
		MessageSystemAttributeNames: []types.MessageSystemAttributeName{sent},
	})
	if err != nil {
		return nil, err
	}
	var deliveries []aws.Delivery
	for _, m := range out.Messages {
		d := aws.Delivery{ID: sdk.ToString(m.MessageId), ReceiptHandle: sdk.ToString(m.ReceiptHandle), Body: sdk.ToString(m.Body)}
		if milliseconds, err := strconv.ParseInt(m.Attributes[string(sent)], 10, 64); err == nil {
			d.Sent = time.UnixMilli(milliseconds)
		}
		deliveries = append(deliveries, d)
	}
	return deliveries, nil
}

func (q queue) Extend(ctx context.Context, handle string, visibility time.Duration) error {
	_, err := q.api.ChangeMessageVisibility(ctx, &sqs.ChangeMessageVisibilityInput{
		QueueUrl: &q.url, ReceiptHandle: &handle, VisibilityTimeout: int32(visibility.Seconds()),
	})
	return err
}

func (q queue) Delete(ctx context.Context, handle string) error {
	_, err := q.api.DeleteMessage(ctx, &sqs.DeleteMessageInput{QueueUrl: &q.url, ReceiptHandle: &handle})
	return err
}
