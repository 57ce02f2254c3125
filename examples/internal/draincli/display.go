package draincli

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/examples/internal/cli"
)

// A display shows events on standard error, and on a terminal also a bar.
type display struct {
	env    cli.Env
	bar    *progressbar.ProgressBar // nil until there is something to move
	warned map[drain.Target]string
	// description is the latest word on what is left, which another goroutine reads.
	description atomic.Pointer[string]
}

func newDisplay(env cli.Env) *display {
	return &display{env: env, warned: map[drain.Target]string{}}
}

// start returns a function that ends the display. Without a terminal, a line
// now and then stands in for the bar.
func (d *display) start() (stop func()) {
	if d.env.StderrIsTerminal {
		return d.clear
	}
	d.description.Store(new("waiting for the cluster"))
	return d.env.ShowProgress(func() string { return *d.description.Load() })
}

func (d *display) event(e drain.Event) {
	s := e.Status
	d.warn(s)
	if s.Done() {
		return // the result says it
	}
	d.clear()
	if s.Progress.MissesDeadline && s.Progress.TimeLeft > 0 {
		d.env.Progressf("%s, which will take about %s, beyond the timeout", s, s.Progress.TimeLeft.Round(time.Second))
		return
	}
	d.env.Progressf("%s", s)
}

// warn shows each warning once.
func (d *display) warn(s drain.Status) {
	if s.Warning != "" && s.Warning != d.warned[s.Target] {
		d.warned[s.Target] = s.Warning
		d.clear()
		d.env.Progressf("%s: warning: %s", s.Target, s.Warning)
	}
}

func (d *display) progress(statuses []drain.Status) {
	var left int64
	var counted bool
	var rate float64
	var timeLeft time.Duration
	for _, s := range statuses {
		if s.Progress.Left != nil && !s.Done() {
			counted = true
			left += s.Progress.Left.FlowFiles
			rate += s.Progress.Rate
			timeLeft = max(timeLeft, s.Progress.TimeLeft)
		}
	}
	description := fmt.Sprintf("%d FlowFiles left", left)
	if rate > 0 && timeLeft > 0 {
		description += fmt.Sprintf(", %.0f/s, about %s", rate, timeLeft.Round(time.Second))
	}
	if counted {
		d.description.Store(&description)
	}
	if nothingYet := d.bar == nil && left == 0; !d.env.StderrIsTerminal || nothingYet {
		return
	}
	if d.bar == nil {
		d.bar = progressbar.NewOptions64(left, progressbar.OptionSetWriter(d.env.Stderr), progressbar.OptionSetWidth(20),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false), progressbar.OptionShowDescriptionAtLineEnd())
	}
	if left > d.bar.GetMax64() { // a node takes data in until its offload starts
		d.bar.ChangeMax64(left)
	}
	_ = d.bar.Set64(d.bar.GetMax64() - left) // a bar that cannot be drawn must not stop a drain
	d.bar.Describe(description)
}

func (d *display) clear() {
	if d.bar != nil {
		_ = d.bar.Clear()
	}
}
