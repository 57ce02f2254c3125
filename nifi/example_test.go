package nifi_test

import (
	"context"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"fmt"
	"log"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// simulated returns a client for a cluster of three nodes, of which nifi-2
// holds 120 FlowFiles.
func simulated() *nifi.Client {
	cluster, err := nifitest.New(nifitest.Config{})
	if err != nil {
		log.Fatal(err)
	}
	cluster.Node("nifi-2").Enqueue(120)
	client, err := cluster.Client()
	if err != nil {
		log.Fatal(err)
	}
	return client
}

func ExampleNewClient() {
	_, err := nifi.NewClient([]string{"https://nifi-0:8443", "nifi-1:8443"},
		nifi.WithCertificateFiles("tls.crt", "tls.key"), nifi.WithCAFile("ca.crt"))
	fmt.Println(err)
	// Output: invalid argument: URL 2 of 2: it must look like https://host:8443
}

func ExampleClient_Backlog() {
	ctx, client := context.Background(), simulated()

	nodes, err := client.Nodes(ctx)
	if err != nil {
		log.Fatal(err)
	}
	node, err := nodes.Find("nifi-2")
	if err != nil {
		log.Fatal(err)
	}
	backlog, err := client.Backlog(ctx, node)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(node.Address, node.State, backlog.FlowFiles, backlog.Empty())
	// Output: nifi-2:8443 CONNECTED 120 false
}

func ExampleClient_Grant() {
	ctx, client := context.Background(), simulated()

	group, err := client.CreateGroup(ctx, "analysts")
	if errors.Is(err, nifi.ErrExists) {
		group, err = client.FindGroup(ctx, "analysts")
	}
	if err != nil {
		log.Fatal(err)
	}
	root := nifi.ProcessGroup(nifi.RootGroup)
	if err := client.Grant(ctx, root, nifi.Read, group); err != nil {
		log.Fatal(err)
	}

	policy, err := client.Policy(ctx, root, nifi.Read)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(policy.Users[0].Name, "and", policy.Groups[0].Name)
	// Output: CN=admin and analysts
}

func ExampleIdentity() {
	subject := pkix.Name{CommonName: "nifi-0", Organization: []string{"Acme, Inc."}}
	raw, err := asn1.Marshal(subject.ToRDNSequence())
	if err != nil {
		log.Fatal(err)
	}
	cert, version := &x509.Certificate{RawSubject: raw}, nifi.Version{Major: 2, Minor: 6}

	fmt.Println(nifi.Identity(cert, version))
	fmt.Println(nifi.Identity(cert, version, nifi.IdentityMapping{Pattern: "^CN=(.*?), O=.*$", Value: "$1", Transform: "UPPER"}))
	// Output:
	// CN=nifi-0, O="Acme, Inc." <nil>
	// NIFI-0 <nil>
}

// This creates a process group, for which the client has no method.
func ExampleClient_Do() {
	ctx, client := context.Background(), simulated()

	var group struct {
		ID        string
		Revision  struct{ Version int }
		Component struct{ Name string }
	}
	body := `{"revision": {"version": 0}, "component": {"name": "Orders"}}`
	err := client.Do(ctx, "POST", "/process-groups/root/process-groups", body, &group)
	if err != nil {
		log.Fatal(err) // after ErrOutcomeUnknown, look for the group before you post again
	}
	fmt.Println(group.Component.Name)

	path := fmt.Sprintf("/process-groups/%s?version=%d", group.ID, group.Revision.Version)
	fmt.Println(client.Do(ctx, "DELETE", path, nil, nil))
	// Output:
	// Orders
	// <nil>
}
