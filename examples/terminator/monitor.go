package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/nifikit/nifikit/drain/notice"
)

// maxSilence is how long a source may go without a good poll. It spans three
// long polls of a queue.
const maxSilence = time.Minute

// monitor serves the health endpoint and the metrics. No label names an
// instance or a node, since those never stop changing.
type monitor struct {
	started          time.Time
	events, outcomes *prometheus.CounterVec
}

func newMonitor() *monitor {
	// Counters start at zero, or an alert on their increase would miss the first.
	counter := func(name, help, label string, values ...string) *prometheus.CounterVec {
		vec := prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{label})
		for _, value := range values {
			vec.WithLabelValues(value)
		}
		return vec
	}
	return &monitor{
		started: time.Now(),
		events: counter("terminator_events_total", "Events, by kind.", "kind",
			string(notice.EventOverdue), string(notice.EventUnreadable), string(notice.EventFailed)),
		outcomes: counter("terminator_outcomes_total", "Finished instances, by outcome.", "outcome",
			string(notice.OutcomeDrained), string(notice.OutcomeUndrained), string(notice.OutcomeNotMember)),
	}
}

func (m *monitor) count(e notice.Event) {
	m.events.WithLabelValues(string(e.Kind)).Inc()
	if e.Kind == notice.EventFinished {
		m.outcomes.WithLabelValues(string(e.Outcome)).Inc()
	}
}

func (m *monitor) serve(ctx context.Context, address string, stats func() notice.Stats, log *slog.Logger) (stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("-listen: %w", err)
	}
	log.Info("listening", "address", listener.Addr().String())
	server := &http.Server{Handler: m.routes(stats), ReadHeaderTimeout: 5 * time.Second}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			log.Error("failed", "operation", "serve", "error", err)
		}
	}()
	return func() { _ = server.Close() }, nil
}

func (m *monitor) routes(stats func() notice.Stats) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(m.events, m.outcomes, collectors.NewGoCollector())
	gauge := func(name, help string, labels prometheus.Labels, value func(notice.Stats) float64) {
		opts := prometheus.GaugeOpts{Name: name, Help: help, ConstLabels: labels}
		registry.MustRegister(prometheus.NewGaugeFunc(opts, func() float64 { return value(stats()) }))
	}
	gauge("terminator_instances", "Instances being worked on.", nil, func(s notice.Stats) float64 { return float64(s.Machines) })
	gauge("terminator_instances_overdue", "Instances whose time is up.", nil, func(s notice.Stats) float64 { return float64(s.Overdue) })
	gauge("terminator_messages", "Messages that await their acknowledgement.", nil, func(s notice.Stats) float64 { return float64(s.Messages) })
	gauge("terminator_oldest_message_age_seconds", "Age of the oldest of them.", nil, func(s notice.Stats) float64 {
		if s.OldestMessage.IsZero() {
			return 0
		}
		return time.Since(s.OldestMessage).Seconds()
	})
	for source := range stats().LastPoll {
		gauge("terminator_last_poll_timestamp_seconds", "End of a source's last good poll, or 0.", prometheus.Labels{"source": source},
			func(s notice.Stats) float64 { return float64(max(s.LastPoll[source].Unix(), 0)) })
	}

	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		if silent := m.silentSources(stats()); len(silent) > 0 {
			http.Error(w, fmt.Sprintf("no good poll for %s: %q", maxSilence, silent), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return mux
}

// silentSources leaves NiFi out of health: a restart would not mend it, and
// would interrupt the heartbeats that keep instances alive meanwhile.
func (m *monitor) silentSources(stats notice.Stats) []string {
	var silent []string
	for source, last := range stats.LastPoll {
		if min(time.Since(last), time.Since(m.started)) > maxSilence {
			silent = append(silent, source)
		}
	}
	slices.Sort(silent)
	return silent
}
