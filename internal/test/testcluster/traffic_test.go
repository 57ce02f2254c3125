package testcluster

import "testing"

func TestAccountForRecords(t *testing.T) {
	accepted := []string{"node1-1\n", "node1-10\n"}
	for name, tt := range map[string]struct {
		accepted  []string
		delivered string
		doubled   int
		fails     bool
	}{
		"all, beside one that was not accepted": {accepted: accepted, delivered: "node1-10\nnode2-0\nnode1-1\n"},
		"one twice":                             {accepted: accepted, delivered: "node1-1\nnode1-10\nnode1-1\n", doubled: 1},
		"one missing that begins like another":  {accepted: accepted, delivered: "node1-10\n", fails: true},
		"nothing sent":                          {fails: true},
	} {
		if doubled, err := account(tt.accepted, tt.delivered); doubled != tt.doubled || (err != nil) != tt.fails {
			t.Errorf("%s: account() = %d, %v; want %d, and failure: %t", name, doubled, err, tt.doubled, tt.fails)
		}
	}
}
