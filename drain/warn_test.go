package drain

import (
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func TestPlanAndDrainWarnOfFragments(t *testing.T) {
	for _, tt := range []struct{ consumer, caller, want string }{
		{"MergeContent", nifitest.Admin, `1000 FlowFiles wait for MergeContent "MergeContent"`},
		{"PutFile", nifitest.Admin, ""},
		{"MergeContent", "CN=drainer", "1000 FlowFiles wait for processors that the caller may not read"},
	} {
		simulate(t, nifitest.Config{}, func(w *world) {
			w.SetConsumer(tt.consumer)
			w.Grant(tt.caller, nifi.ResourceFlow, nifi.Read)
			w.Grant(tt.caller, nifi.ResourceController, nifi.Read)
			w.Grant(tt.caller, nifi.ResourceController, nifi.Write)
			client, err := w.ClientAs(tt.caller)
			w.must(err)
			planned, err := New(client, Options{}).Plan(w.Context(), w.requests("nifi-2")...)
			w.must(err)
			var atOffload Status
			final, err := New(client, Options{OnEvent: func(e Event) {
				if e.Status.Action == ActionOffload {
					atOffload = e.Status
				}
			}}).Run(w.within(time.Minute), w.target("nifi-2"))
			w.must(err)
			for _, status := range []Status{planned[0], atOffload, final} {
				if !strings.Contains(status.Warning, tt.want) || (tt.want == "") != (status.Warning == "") {
					t.Errorf("%v: warning = %q, want %q", status, status.Warning, tt.want)
				}
			}
		})
	}
}
