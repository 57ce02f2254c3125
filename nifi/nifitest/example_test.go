package nifitest_test

import (
	"context"
	"fmt"
	"log"
	"net/http"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// NiFi deletes a member whatever it holds, and so does the simulator. A test
// finds that out by looking behind the API.
func Example() {
	ctx := context.Background()
	cluster, err := nifitest.New(nifitest.Config{Version: "1.28.1"})
	if err != nil {
		log.Fatal(err)
	}
	client, err := cluster.Client()
	if err != nil {
		log.Fatal(err)
	}
	node := cluster.Node("nifi-2")
	node.Enqueue(500)

	id := node.Status().ID
	if _, err := client.DisconnectNode(ctx, id); err != nil {
		log.Fatal(err)
	}
	if err := client.DeleteNode(ctx, id); err != nil {
		log.Fatal(err)
	}
	node.Wipe()
	fmt.Println("FlowFiles lost:", cluster.Ledger().Lost)
	// Output: FlowFiles lost: 500
}

// A write is applied, but its answer never arrives.
func ExampleCluster_Intercept() {
	cluster, err := nifitest.New(nifitest.Config{})
	if err != nil {
		log.Fatal(err)
	}
	client, err := cluster.Client()
	if err != nil {
		log.Fatal(err)
	}
	posts := 0
	remove := cluster.Intercept(func(r nifitest.Request) nifitest.Fault {
		if r.Method != http.MethodPost {
			return nifitest.Fault{}
		}
		posts++
		return nifitest.Fault{After: true, Drop: true}
	})
	defer remove()

	user, err := client.CreateUser(context.Background(), "alice")
	fmt.Println(user.Identity, err, posts)
	// Output: alice <nil> 1
}

// A group from LDAP is granted access to a process group, and so to its children.
func ExampleCluster_EditAccess() {
	cluster, err := nifitest.New(nifitest.Config{})
	if err != nil {
		log.Fatal(err)
	}
	finance, err := cluster.AddProcessGroup(cluster.RootGroupID(), "Finance")
	if err != nil {
		log.Fatal(err)
	}
	err = cluster.EditAccess(func(a *nifitest.Access) {
		root := nifi.ProcessGroup(cluster.RootGroupID())
		a.Users = append(a.Users, nifitest.User{ID: "u1", Identity: "alice", ReadOnly: true})
		a.Groups = append(a.Groups, nifitest.Group{ID: "g1", Name: "auditors", Members: []string{"u1"}, ReadOnly: true})
		a.Policies = append(a.Policies, nifitest.Policy{Resource: root.ProvenanceData(), Action: nifi.Read, Groups: []string{"g1"}})
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(cluster.Allowed("alice", nifi.ProcessGroup(finance).ProvenanceData(), nifi.Read))
	// Output: true
}
