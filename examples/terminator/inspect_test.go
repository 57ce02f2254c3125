package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func TestCheckFindsAFleetThatMatchesNoNode(t *testing.T) {
	client := must(must(nifitest.New(nifitest.Config{})).Client())
	named := func(name string) *types.Instance {
		return &types.Instance{InstanceId: new("i-a"), PrivateDnsName: &name}
	}
	for name, tt := range map[string]struct {
		api  *oneInstance
		says string
	}{
		"a match":       {&oneInstance{instance: named("nifi-1.ec2.internal")}, ""},
		"no instance":   {&oneInstance{}, ""},
		"other names":   {&oneInstance{instance: named("ip-10-0-0-7.ec2.internal")}, "none will be drained"},
		"no permission": {&oneInstance{err: errors.New("UnauthorizedOperation")}, "UnauthorizedOperation"},
	} {
		err := checkFleet(t.Context(), newFleet(tt.api, nil), client)
		if (err == nil) != (tt.says == "") || (err != nil && !strings.Contains(err.Error(), tt.says)) {
			t.Errorf("%s: error = %v, want %q", name, err, tt.says)
		}
	}
}

func TestCheckTakesNamesAsTheHandlerDoes(t *testing.T) {
	nodes := nifi.Nodes{{Address: "nifi.a:8443"}, {Address: "nifi.a:8444"}, {Address: "nifi.b:8443"}}
	for name, want := range map[string]bool{"nifi.a": true, "NIFI.b.": true, "nifi.a:8444": true, "nifi": false, "nifi.c": false} {
		if got := lists(nodes, name); got != want {
			t.Errorf("lists(%q) = %t, want %t", name, got, want)
		}
	}
}
