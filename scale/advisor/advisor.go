package advisor

import (
	"context"
	"fmt"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// stepsPerWindow is how many intervals between samples make a window.
const stepsPerWindow = 4

// An Advisor samples one cluster and advises on it. Its advice is that of
// [Advise] for all its samples, of which it keeps only the last window. Keep one
// for as long as the program runs. It is not safe for concurrent use.
type Advisor struct {
	sampler *Sampler
	history *history
}

// New returns an Advisor for the cluster that client talks to. It sends no
// request. The error is that of [Options.Validate].
func New(client *nifi.Client, opts Options) (*Advisor, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	return &Advisor{sampler: NewSampler(client), history: newHistory(opts)}, nil
}

// Interval is how often to call [Advisor.Step]: a quarter of [Options.Window].
func (a *Advisor) Interval() time.Duration { return a.history.opts.Window / stepsPerWindow }

// Step takes one sample and returns the advice. It changes nothing in NiFi. If
// the sample fails, the error comes with the last count and [ReasonUnknown].
func (a *Advisor) Step(ctx context.Context) (Advice, error) {
	sample, err := a.sampler.Sample(ctx)
	if err != nil {
		last := a.history.last
		return Advice{Nodes: last.Nodes, Current: last.Current, Reason: ReasonUnknown, Message: err.Error()}, fmt.Errorf("sample the load: %w", err)
	}
	return a.history.add(sample), nil
}

// Measure takes steps until it has a window of samples, or another reason than
// [ReasonMeasuring], and returns that advice. It ends at the first error.
func (a *Advisor) Measure(ctx context.Context) (Advice, error) {
	return a.stepUntil(ctx, func(_ Advice, err error) bool { return err != nil || !a.history.filling })
}

// Run takes steps until ctx ends, and hands the outcome of each to report. It
// goes on after an error, and returns that of ctx.
func (a *Advisor) Run(ctx context.Context, report func(Advice, error)) error {
	_, err := a.stepUntil(ctx, func(advice Advice, err error) bool {
		if ctx.Err() == nil {
			report(advice, err)
		}
		return false
	})
	return err
}

func (a *Advisor) stepUntil(ctx context.Context, done func(Advice, error) bool) (Advice, error) {
	for {
		advice, err := a.Step(ctx)
		if done(advice, err) {
			return advice, err
		}
		select {
		case <-ctx.Done():
			return advice, ctx.Err()
		case <-time.After(a.Interval()):
		}
	}
}
