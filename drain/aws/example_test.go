package aws_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/nifikit/nifikit/drain/aws"
)

// The sources are meant for notice.NewHandler. Here they are polled by hand,
// on an instance that its group is about to terminate.
func ExampleNewMetadata() {
	paths := http.NewServeMux()
	for path, body := range map[string]string{"instance-id": "i-0abc", "autoscaling/target-lifecycle-state": "Terminated"} {
		paths.HandleFunc("/latest/meta-data/"+path, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
	}
	service := httptest.NewServer(paths)

	metadata, err := aws.NewMetadata(service.URL, aws.MetadataOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, source := range metadata.Sources() {
		messages, err := source.Poll(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		for _, message := range messages {
			fmt.Println(source.Name(), "shows the", message.Notices[0].Kind, "of", message.Notices[0].Machine)
		}
	}
	service.Close()
	// Output: metadata/target-state shows the termination of i-0abc
}

func ExampleParse() {
	message, err := aws.Parse([]byte(`{
		"source": "aws.ec2",
		"detail-type": "EC2 Spot Instance Interruption Warning",
		"time": "2026-03-04T12:00:00Z",
		"detail": {"instance-id": "i-0abc", "instance-action": "terminate"}
	}`))
	if err != nil {
		log.Fatal(err)
	}
	for _, n := range message.Notices {
		fmt.Println(n.Kind, "of", n.Machine, "at", n.Deadline)
	}
	// Output: termination of i-0abc at 2026-03-04 12:02:00 +0000 UTC
}

func ExampleSetup_Gaps() {
	for _, gap := range (aws.Setup{Metadata: true}).Gaps() {
		fmt.Println(gap)
	}
	// Output:
	// scale-in is seen too late: give the group a termination lifecycle hook
	// zone rebalance is seen too late: give the group a termination lifecycle hook
	// manual stop or termination is not seen: drain the node first, or terminate the instance through its group
}
