package draincli

import (
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/nifi"
)

func TestBarIsDrawnOnlyOnATerminal(t *testing.T) {
	for _, terminal := range []bool{true, false} {
		var stderr strings.Builder
		d := newDisplay(cli.Env{Stderr: &stderr, StderrIsTerminal: terminal})
		for _, left := range []int64{0, 900, 1000, 250} {
			d.progress([]drain.Status{{Progress: drain.Progress{Left: &nifi.Queue{FlowFiles: left}, Rate: 50, TimeLeft: 5 * time.Second}}})
		}
		got := stderr.String()
		drawn := strings.Contains(got, "75%") && strings.Contains(got, "250 FlowFiles left, 50/s, about 5s")
		if terminal && !drawn || !terminal && got != "" {
			t.Errorf("terminal %t: standard error = %q", terminal, got)
		}
	}
}
