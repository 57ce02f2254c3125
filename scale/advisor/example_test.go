package advisor_test

import (
	"context"
	"fmt"
	"log"

	"github.com/nifikit/nifikit/nifi/nifitest"
	"github.com/nifikit/nifikit/scale/advisor"
)

// A reconcile loop calls Step every Interval, and hands the count to its scaler.
func ExampleAdvisor_Step() {
	cluster, err := nifitest.New(nifitest.Config{Nodes: nifitest.Names(2)})
	if err != nil {
		log.Fatal(err)
	}
	client, err := cluster.Client()
	if err != nil {
		log.Fatal(err)
	}

	a, err := advisor.New(client, advisor.Options{Min: 3, Max: 6})
	if err != nil {
		log.Fatal(err)
	}
	advice, err := a.Step(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(advice)
	fmt.Println("again in", a.Interval())
	// Output:
	// nodes: 3 (now 2): belowMin: the minimum is 3
	// again in 15s
}
