package drain

import (
	"errors"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func (w *world) wantForecasts(notice time.Duration, rate Rate, want ...string) []Forecast {
	w.Helper()
	forecasts, err := w.Forecast(w.Context(), notice, rate)
	w.must(err)
	var got []string
	for _, f := range forecasts {
		got = append(got, fmt.Sprint(f.Verdict, " ", f.Reason, " ", f.Takes.Round(time.Second)))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		w.Errorf("Forecast(%s, %+v) (-want +got):\n%s", notice, rate, diff)
	}
	return forecasts
}

func TestForecast(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		w.Node("nifi-0").Enqueue(-1000)
		w.Node("nifi-2").Enqueue(21_000)
		w.wantForecasts(2*time.Minute, Rate{FlowFiles: 100}, "inTime  10s", "inTime  20s", "tooSlow  3m50s")
		w.wantForecasts(2*time.Minute, Rate{FlowFiles: 1e6, Bytes: 1000 << 10}, "inTime  10s", "inTime  11s", "inTime  32s")
		w.wantForecasts(5*time.Second, Rate{}, "tooSlow  10s", "tooSlow  10s", "tooSlow  10s")
		if needs := w.wantForecasts(2*time.Minute, Rate{}, "inTime  10s", "unknown  0s", "unknown  0s")[2].Needs; needs != (Rate{200, 200 << 10}) {
			t.Errorf("the fullest node needs %+v, want 200 FlowFiles of 1 KiB a second", needs)
		}
		w.restartCaller(Options{WorkOff: time.Hour})
		w.wantForecasts(2*time.Minute, Rate{FlowFiles: 100}, "inTime  10s", "inTime  1m20s", "tooSlow  4m50s")

		w.Node("nifi-0").Configure(func(c *nifitest.NodeConfig) { c.FreeDisk = 1 << 20 })
		w.restartCaller(Options{})
		w.wantForecasts(time.Hour, Rate{FlowFiles: 100}, "inTime  10s", "inTime  20s", "blocked noSpace 0s")
		w.wantWrites()

		w.run(Request{Target: w.target("nifi-1"), Hold: true}, time.Minute, "held")
		w.Node("nifi-2").Stop()
		w.wantForecasts(time.Hour, Rate{FlowFiles: 100}, "blocked noSurvivor 0s", "inTime  20s", "unknown  0s")
	})
}

func TestForecastOfASharedAddress(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		w.Node("nifi-2").AddStaleEntry()
		w.wantForecasts(time.Hour, Rate{FlowFiles: 100}, "inTime  20s", "inTime  20s", "blocked sharedAddress 0s", "blocked sharedAddress 0s")
	})
}

// TestForecastHoldsForTheDrain measures one drain, and checks the forecast for the next.
func TestForecastHoldsForTheDrain(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		for _, name := range []string{"nifi-1", "nifi-2"} {
			w.Node(name).Configure(offloadRate(50))
		}
		w.drain("nifi-2")
		if rate := w.MeasuredRate(); rate.FlowFiles < 45 || rate.FlowFiles > 50 {
			t.Errorf("MeasuredRate() = %+v, want a little under 50", rate)
		}
		forecasts, err := w.Forecast(w.Context(), time.Minute, Rate{})
		w.must(err)
		began := time.Now()
		w.drain("nifi-1")
		if took, f := time.Since(began), forecasts[1]; f.Verdict != VerdictInTime || took > f.Takes || took < f.Takes-2*drainOverhead {
			t.Errorf("the drain took %s, after the forecast %+v", took, f)
		}
	})
}

func TestForecastRefusesNonsense(t *testing.T) {
	for notice, rate := range map[time.Duration]Rate{0: {}, 1: {FlowFiles: -1}, 2: {Bytes: math.NaN()}, 3: {Bytes: math.Inf(1)}} {
		if _, err := New(nil, Options{}).Forecast(t.Context(), notice, rate); !errors.Is(err, nifi.ErrInvalid) {
			t.Errorf("Forecast(%s, %+v) = %v, want ErrInvalid", notice, rate, err)
		}
	}
}
