package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nifikit/nifikit/drain/notice"
)

func get(handler http.Handler, path string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, path, nil))
	return response
}

func TestHealthAndMetrics(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stats := notice.Stats{LastPoll: map[string]time.Time{"queue": {}, "metadata/spot": {}}, Machines: 2, Overdue: 1, Messages: 3, OldestMessage: time.Now()}
		routes := newMonitor().routes(func() notice.Stats { return stats })
		if got := get(routes, "/healthz"); got.Code != http.StatusOK {
			t.Errorf("at the start: %d %s", got.Code, got.Body)
		}

		time.Sleep(61 * time.Second)
		stats.LastPoll["metadata/spot"] = time.Now()
		if got := get(routes, "/healthz"); got.Code != http.StatusServiceUnavailable || !strings.Contains(got.Body.String(), `["queue"]`) {
			t.Errorf("with a silent queue: %d %s", got.Code, got.Body)
		}
		metrics := get(routes, "/metrics").Body.String()
		for _, want := range []string{
			"instances 2", "instances_overdue 1", "messages 3", "oldest_message_age_seconds 61", `outcomes_total{outcome="undrained"} 0`,
			`last_poll_timestamp_seconds{source="queue"} 0`, `last_poll_timestamp_seconds{source="metadata/spot"} 9.46684861e+08`,
		} {
			if !strings.Contains(metrics, "\nterminator_"+want+"\n") {
				t.Errorf("the metrics lack %s", want)
			}
		}

		stats.LastPoll["queue"] = time.Now()
		if got := get(routes, "/healthz"); got.Code != http.StatusOK {
			t.Errorf("after a good poll: %d %s", got.Code, got.Body)
		}
	})
}
