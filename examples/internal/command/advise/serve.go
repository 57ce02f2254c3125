package advise

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/scale/advisor"
)

// A reading is the outcome of the last sample.
type reading struct {
	advice advisor.Advice
	// at is when a sample last succeeded, or zero.
	at time.Time
}

func (r reading) known() bool { return r.advice.Reason != advisor.ReasonUnknown }

// serve samples and answers until ctx ends. An error that waiting cannot mend ends it
// only before the first sample: later, an autoscaler is better off being told so.
func serve(ctx context.Context, env cli.Env, a *advisor.Advisor, address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	var latest atomic.Pointer[reading]
	latest.Store(&reading{advice: advisor.Advice{Reason: advisor.ReasonUnknown, Message: "no sample has been taken yet"}})
	routes := http.NewServeMux()
	routes.HandleFunc("GET /advice", func(w http.ResponseWriter, _ *http.Request) { writeAdvice(w, *latest.Load()) })
	routes.HandleFunc("GET /metrics", func(w http.ResponseWriter, _ *http.Request) { writeMetrics(w, *latest.Load()) })
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	defer server.Close()

	sampling, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { stop(server.Serve(listener)) }()
	env.Progressf("serving /advice and /metrics on %s", listener.Addr())

	var logged advisor.Advice
	_ = a.Run(sampling, func(advice advisor.Advice, err error) { // it ends only with its context
		now := reading{advice: advice, at: latest.Load().at}
		if err == nil {
			now.at = time.Now()
		} else if now.at.IsZero() && nifi.IsPermanent(err) {
			stop(err)
			return
		}
		latest.Store(&now)
		if advice.Nodes != logged.Nodes || advice.Reason != logged.Reason {
			logged = advice
			env.Progressf("%s", advice)
		}
	})
	if cause := context.Cause(sampling); !errors.Is(cause, context.Cause(ctx)) {
		return cause
	}
	return nil
}

// writeAdvice gives no count while the load is unknown, so that an autoscaler keeps its own.
func writeAdvice(w http.ResponseWriter, r reading) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if !r.known() {
		http.Error(w, "the load is unknown: "+cli.Readable(r.advice.Message), http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(r.advice) // only a caller that has gone makes it fail
}
