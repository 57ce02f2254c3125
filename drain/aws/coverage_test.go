package aws_test

import (
	"strings"
	"testing"

	"github.com/nifikit/nifikit/drain/aws"
)

func TestGaps(t *testing.T) {
	const manual = "manual stop or termination"
	for name, tt := range map[string]struct {
		setup aws.Setup
		want  string // a question mark means seen too late
	}{
		"nothing":                 {aws.Setup{}, "spot interruption, spot rebalance recommendation, maintenance, scale-in, zone rebalance, " + manual},
		"metadata":                {aws.Setup{Metadata: true}, "scale-in?, zone rebalance?, " + manual},
		"metadata and a hook":     {aws.Setup{Metadata: true, Hook: true}, manual},
		"only the spot signals":   {aws.Setup{Metadata: true, Hook: true, Ignore: []aws.Signal{aws.SignalTargetState, aws.SignalMaintenance}}, "maintenance, scale-in, zone rebalance, " + manual},
		"EventBridge":             {aws.Setup{Queue: true, EventBridge: true}, "scale-in?, zone rebalance?, " + manual + "?"},
		"EventBridge and a hook":  {aws.Setup{Queue: true, EventBridge: true, Hook: true}, manual + "?"},
		"a hook's own messages":   {aws.Setup{Queue: true, Hook: true}, "spot interruption?, spot rebalance recommendation, maintenance, " + manual},
		"rules that nobody reads": {aws.Setup{Metadata: true, EventBridge: true, Ignore: []aws.Signal{aws.SignalSpot}, Hook: true}, "spot interruption, " + manual},
	} {
		var causes []string
		for _, gap := range tt.setup.Gaps() {
			causes = append(causes, string(gap.Cause)+map[bool]string{true: "?"}[gap.Seen])
		}
		if got := strings.Join(causes, ", "); got != tt.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, tt.want)
		}
	}
}
