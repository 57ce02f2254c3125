package drain_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// connect returns a client of a simulated cluster of nifi-0, nifi-1 and nifi-2.
func connect() *nifi.Client {
	cluster, err := nifitest.New(nifitest.Config{})
	if err != nil {
		log.Fatal(err)
	}
	cluster.Node("nifi-2").Enqueue(100)
	client, err := cluster.Client()
	if err != nil {
		log.Fatal(err)
	}
	return client
}

func Example() {
	ctx := context.Background()
	d := drain.New(connect(), drain.Options{OnEvent: func(e drain.Event) { fmt.Println(e.Status.Phase) }})

	target, err := d.Resolve(ctx, "nifi-2")
	if err != nil {
		log.Fatal(err)
	}
	status, err := d.Run(ctx, target)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("safe to stop:", status.SafeToStop())
	// Output:
	// disconnecting
	// offloading
	// drained
	// safe to stop: true
}

// A reconcile loop takes one step per pass, and stores the verdict before the
// membership goes.
func ExampleDrainer_StepAll() {
	ctx := context.Background()
	d := drain.New(connect(), drain.Options{})
	target, err := d.Resolve(ctx, "nifi-2")
	if err != nil {
		log.Fatal(err)
	}

	var status drain.Status
	for ; !status.Done(); time.Sleep(status.RetryAfter) {
		statuses, err := d.StepAll(ctx, drain.Request{Target: target, KeepMembership: true})
		if err != nil {
			log.Print(err) // the next pass tries again
		}
		status = statuses[0]
	}
	if status.SafeToStop() {
		fmt.Println(status.Target, "is empty and", status.Member) // store this, and stop the node
		fmt.Println(d.Forget(ctx, target))
	}
	// Output:
	// nifi-2:8443 is empty and OFFLOADED
	// <nil>
}

func ExampleDrainer_Plan() {
	ctx := context.Background()
	d := drain.New(connect(), drain.Options{MinSurvivors: 3})
	target, err := d.Resolve(ctx, "nifi-2")
	if err != nil {
		log.Fatal(err)
	}
	statuses, err := d.Plan(ctx, drain.Request{Target: target})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(statuses[0].Phase, statuses[0].Reason)
	// Output: blocked noSurvivor
}
