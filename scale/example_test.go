package scale_test

import (
	"context"
	"fmt"
	"log"
	"maps"
	"slices"
	"time"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
	"github.com/nifikit/nifikit/scale"
)

// simulated is a Provider whose machines are simulated. A real one would create
// and delete pods or virtual machines.
type simulated struct {
	cluster *nifitest.Cluster
	running map[string]scale.Instance
}

func (s simulated) List(context.Context) ([]scale.Instance, error) {
	return slices.Collect(maps.Values(s.running)), nil
}

func (s simulated) Start(_ context.Context, r scale.StartRequest) error {
	if _, ok := s.running[r.Name]; ok {
		return nil
	}
	fmt.Println("start", r.Name)
	s.running[r.Name] = scale.Instance{Name: r.Name, Address: r.Address, State: scale.Running, Since: time.Now()}
	return s.cluster.Node(r.Name).Start()
}

func (s simulated) Stop(_ context.Context, r scale.StopRequest) error {
	if s.running[r.Name].Since.After(r.Since) {
		return nil // it was started again meanwhile
	}
	fmt.Printf("stop %s, and delete its volume: %t\n", r.Name, r.Empty)
	s.cluster.Node(r.Name).Stop()
	delete(s.running, r.Name)
	return nil
}

// twoNodes returns a client and a provider for a cluster of nifi-0 and nifi-1.
func twoNodes() (*nifi.Client, scale.Provider) {
	cluster, err := nifitest.New(nifitest.Config{Nodes: nifitest.Names(2)})
	if err != nil {
		log.Fatal(err)
	}
	provider := simulated{cluster, make(map[string]scale.Instance)}
	for _, node := range cluster.Nodes() {
		provider.running[node.Name] = scale.Instance{Name: node.Name, Address: node.Address, Since: time.Now()}
	}
	client, err := cluster.Client()
	if err != nil {
		log.Fatal(err)
	}
	return client, provider
}

// This replaces nifi-1 with nifi-2.
func Example() {
	client, provider := twoNodes()
	s := scale.New(client, provider, scale.Options{Admit: authorizer.Admit(client)})

	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	status, err := s.Run(ctx, []scale.Instance{
		{Name: "nifi-0", Address: "nifi-0:8443", Identity: "CN=nifi-0"},
		{Name: "nifi-2", Address: "nifi-2:8443", Identity: "CN=nifi-2"},
	})
	if err != nil {
		log.Print(err)
	}
	fmt.Println(status)
	// Output:
	// start nifi-2
	// stop nifi-1, and delete its volume: true
	// 2 ready
}

// A reconcile loop takes one step per pass.
func ExampleScaler_Step() {
	client, provider := twoNodes()
	s := scale.New(client, provider, scale.Options{})

	status, err := s.Step(context.Background(), []scale.Instance{{Name: "nifi-0"}})
	if err != nil {
		log.Print(err) // the status still says when to come back
	}
	for _, node := range status.Nodes {
		fmt.Println(node.Name, node.Member, node.Phase)
	}
	fmt.Println("come back:", !status.Done())
	// Output:
	// nifi-0 CONNECTED ready
	// nifi-1 DISCONNECTED draining
	// come back: true
}

func ExampleChoose() {
	candidates := []scale.Instance{
		{Name: "a", Address: "a:8443"},
		{Name: "b", Address: "b:8443"},
		{Name: "c", Address: "c:8443", State: scale.Stopped},
	}
	nodes := nifi.Nodes{ // as Client.Nodes returns them
		{ID: "1", Address: "a:8443", State: nifi.Connected, Queued: &nifi.Queue{FlowFiles: 10}},
		{ID: "2", Address: "b:8443", State: nifi.Connected, Queued: &nifi.Queue{FlowFiles: 9000}},
	}
	for _, instance := range scale.Choose(candidates, 1, nodes, scale.LeastBusy) {
		fmt.Println("keep", instance.Name)
	}
	// Output: keep b
}
