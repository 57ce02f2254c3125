package drain

import (
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nifikit/nifikit/nifi/nifitest"
)

func TestRecordsExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m memory
		for i := range 1000 {
			m.update(Target{ID: strconv.Itoa(i)}, func(*record, time.Time) {})
			m.update(Target{ID: "in use"}, func(r *record, _ time.Time) { r.offloads++ })
			time.Sleep(time.Minute)
		}
		if len(m.records) > 62 || m.records[Target{ID: "in use"}].offloads != 1000 {
			t.Errorf("%d records, and %+v for the one in use", len(m.records), m.records[Target{ID: "in use"}])
		}
	})
}

func TestAThousandStepsGiveOneEvent(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		w.Node("nifi-2").Kill()
		time.Sleep(time.Minute)
		for range 1000 {
			_, err := w.StepAll(w.Context(), Request{Target: w.target("nifi-2"), Deadline: time.Unix(0, 0)})
			w.must(err)
			time.Sleep(20 * time.Second)
		}
		w.wantEvents("blocked unreachable")
	})
}
