//go:build linux

package bench

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"
)

// A cost is what one run took. CPU time stays telling on a busy machine.
type cost struct {
	wall, cpu time.Duration
	bytes     int64
}

func cpuTime(usage *syscall.Rusage) time.Duration {
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// costs are the runs of one kind of work.
type costs []cost

func (c costs) median(of func(cost) float64) float64 {
	values := make([]float64, len(c))
	for i, run := range c {
		values[i] = of(run)
	}
	slices.Sort(values)
	return values[len(values)/2]
}

func measures() map[string]func(cost) float64 {
	return map[string]func(cost) float64{
		"ms":     func(c cost) float64 { return c.wall.Seconds() * 1000 },
		"cpu-ms": func(c cost) float64 { return c.cpu.Seconds() * 1000 },
		"MiB":    func(c cost) float64 { return float64(c.bytes) / (1 << 20) },
	}
}

// report gives the medians, and their ratio to those of each named baseline.
func (c costs) report(b *testing.B, baselines map[string]costs) {
	b.ReportMetric(0, "ns/op") // a round is several runs
	for unit, of := range measures() {
		b.ReportMetric(c.median(of), unit)
		for name, baseline := range baselines {
			b.ReportMetric(c.median(of)/baseline.median(of), unit+"/"+name)
		}
	}
}

func writeFixture(tb testing.TB, dir string, files map[string][]byte) {
	tb.Helper()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			tb.Fatal(err)
		}
	}
}
