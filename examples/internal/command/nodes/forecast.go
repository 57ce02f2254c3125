package nodes

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/nifi"
)

const megabyte = 1e6

// forecastFlags ask whether each node could get its data out in time.
type forecastFlags struct {
	flags                *cli.Flags
	notice               time.Duration
	flowFiles, megabytes float64
}

func defineForecast(flags *cli.Flags) *forecastFlags {
	f := &forecastFlags{flags: flags}
	flags.DurationVar(&f.notice, "notice", 0, "say whether each node could get its data out within this `duration`")
	flags.Float64Var(&f.flowFiles, "flowfiles-per-second", 0, "with --notice: an offload moves at most this `number`")
	flags.Float64Var(&f.megabytes, "mb-per-second", 0, "with --notice: an offload moves at most this `number` of megabytes")
	return f
}

func (f *forecastFlags) check() error {
	isRate := func(name string, rate float64) bool { return !f.flags.Given(name) || rate > 0 && !math.IsInf(rate, 0) }
	switch asked := f.flags.Given("notice"); {
	case !isRate("flowfiles-per-second", f.flowFiles) || !isRate("mb-per-second", f.megabytes):
		return cli.Usagef("a rate must be a positive number")
	case !asked && f.flowFiles+f.megabytes > 0:
		return cli.Usagef("a rate needs --notice")
	case asked && f.notice <= 0:
		return cli.Usagef("--notice must be positive, such as 2m")
	case asked && f.flags.Given("ready"):
		return cli.Usagef("--notice does not go with --ready")
	}
	return nil
}

func (f *forecastFlags) run(ctx context.Context, env cli.Env, client *nifi.Client, asJSON bool) error {
	forecasts, err := drain.New(client, drain.Options{}).Forecast(ctx, f.notice, drain.Rate{FlowFiles: f.flowFiles, Bytes: f.megabytes * megabyte})
	if err != nil {
		return err
	}
	rows := [][]string{{"NODE", "FLOWFILES", "BYTES", "NEEDS", "VERDICT", "WHY"}}
	var unchecked bool
	for _, forecast := range forecasts {
		flowFiles, bytes := queueCells(forecast.Queued)
		rows = append(rows, []string{forecast.Target.Address, flowFiles, bytes, needs(forecast.Needs), string(forecast.Verdict), forecast.Message})
		unchecked = unchecked || forecast.Queued != nil && !forecast.DiskChecked
		if forecast.Verdict != drain.VerdictInTime {
			err = cli.Exit(cli.ExitUnsafe, fmt.Errorf("not every node is known to get its data out within %s", f.notice))
		}
	}
	if unchecked {
		env.Progressf("warning: the other nodes' free space was not checked: that needs read on /system")
	}
	if asJSON {
		return errors.Join(err, env.PrintJSON(forecasts))
	}
	return errors.Join(err, env.PrintTable(rows))
}

func needs(rate drain.Rate) string {
	if rate == (drain.Rate{}) {
		return "-"
	}
	return fmt.Sprintf("%.0f/s, %.1f MB/s", math.Ceil(rate.FlowFiles), math.Ceil(rate.Bytes/megabyte*10)/10)
}

func queueCells(queue *nifi.Queue) (flowFiles, bytes string) {
	if queue == nil {
		return "unknown", "unknown"
	}
	return strconv.FormatInt(queue.FlowFiles, 10), strconv.FormatInt(queue.Bytes, 10)
}
