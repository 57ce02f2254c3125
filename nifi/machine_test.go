package nifi_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/nifi"
)

func TestOnMachine(t *testing.T) {
	nodes := nifi.Nodes{
		{ID: "a", Address: "big.example.com:8443"}, {ID: "b", Address: "big.example.com:9443"},
		{ID: "c", Address: "10.0.0.1:8443"}, {ID: "d", Address: "small.example.com:8443"},
		{ID: "e", Address: "[2001:db8:0:0:0:0:0:9]:8443"},
	}
	for names, want := range map[string]string{
		"BIG.example.com.":     "ab",
		"big.example.com:9443": "b",
		"big big.example.com":  "ab",
		"big.example.com big":  "ab",
		"small 10.0.0.1 d":     "cd",
		"2001:db8::9":          "e",
		"10 10.0.0.11 other":   "",
	} {
		matches, err := nodes.OnMachine(strings.Fields(names)...)
		got := ""
		for _, n := range matches {
			got += n.ID
		}
		if got != want || err != nil {
			t.Errorf("OnMachine(%s) = %q, %v; want %q", names, got, err, want)
		}
	}
	if _, err := nodes.OnMachine("big"); !errors.Is(err, nifi.ErrAmbiguous) {
		t.Errorf("a label that fits two nodes: %v, want ErrAmbiguous", err)
	}
}
