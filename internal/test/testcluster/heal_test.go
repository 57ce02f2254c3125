package testcluster

import "testing"

func TestRemedyFor(t *testing.T) {
	for name, tt := range map[string]struct {
		patient patient
		want    remedy
	}{
		"connected":                 {patient{running: true, listKnown: true, status: connected}, leave},
		"connected, others overdue": {patient{running: true, listKnown: true, status: connected, overdue: true}, leave},
		"dead but still listed":     {patient{listKnown: true, status: connected}, restart},
		"offloaded":                 {patient{running: true, listKnown: true, status: "OFFLOADED"}, reconnect},
		"reconnecting":              {patient{running: true, listKnown: true, status: connecting, asked: true}, leave},
		"stuck reconnecting":        {patient{running: true, listKnown: true, status: connecting, overdue: true}, restart},
		"refused to reconnect":      {patient{running: true, listKnown: true, status: disconnected, asked: true}, restart},
		"deleted":                   {patient{running: true, listKnown: true}, restart},
		"during an election":        {patient{running: true}, leave},
		"nobody is connected":       {patient{running: true, overdue: true}, restart},
		"starting":                  {patient{running: true, listKnown: true, restarted: true, overdue: true}, leave},
	} {
		if got := remedyFor(tt.patient); got != tt.want {
			t.Errorf("%s: remedyFor() = %d, want %d", name, got, tt.want)
		}
	}
}
