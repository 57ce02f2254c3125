package aws_test

import (
	"fmt"
	"log"

	"github.com/nifikit/nifikit/drain/aws"
)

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
