package rebalance_test

import (
	"context"
	"fmt"
	"log"

	"github.com/nifikit/nifikit/nifi/nifitest"
	"github.com/nifikit/nifikit/scale/rebalance"
)

func ExampleRebalancer_Run() {
	cluster, err := nifitest.New(nifitest.Config{})
	if err != nil {
		log.Fatal(err)
	}
	orders, err := cluster.AddQueue("orders", nifitest.QueueConfig{})
	if err != nil {
		log.Fatal(err)
	}
	orders.Enqueue(cluster.Node("nifi-0"), 3000)
	client, err := cluster.Client()
	if err != nil {
		log.Fatal(err)
	}

	pass, err := rebalance.New(client, rebalance.Selection{Connections: []string{orders.ID()}}, rebalance.Options{
		OnEvent: func(c rebalance.ConnectionStatus) { fmt.Println(c.Phase, "-", c.Message) },
	})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := pass.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// moving - dealing out 3000 + 0 + 0 FlowFiles
	// balanced - 1000 + 1000 + 1000 FlowFiles
}
