package bench

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/nifikit/nifikit/nifi/nifitest"
	"github.com/nifikit/nifikit/scale"
)

// BenchmarkIdleStep times a step with nothing to do on a simulated cluster,
// beside the one read that it cannot do without.
func BenchmarkIdleStep(b *testing.B) {
	for _, size := range []int{3, 300} {
		cluster, err := nifitest.New(nifitest.Config{Nodes: nifitest.Names(size)})
		if err != nil {
			b.Fatal(err)
		}
		client, err := cluster.Client()
		if err != nil {
			b.Fatal(err)
		}
		var fleet steadyFleet
		for _, node := range cluster.Nodes() {
			fleet = append(fleet, scale.Instance{Name: node.Name, Address: node.Address})
		}
		scaler := scale.New(client, fleet, scale.Options{})

		b.Run(fmt.Sprintf("nodes=%d/list", size), func(b *testing.B) {
			countRequests(b, cluster, func() error {
				_, err := client.Nodes(b.Context())
				return err
			})
		})
		b.Run(fmt.Sprintf("nodes=%d/step", size), func(b *testing.B) {
			countRequests(b, cluster, func() error {
				status, err := scaler.Step(b.Context(), fleet)
				if err == nil && !status.Done() {
					err = fmt.Errorf("not idle: %s", status)
				}
				return err
			})
		})
	}
}

func countRequests(b *testing.B, cluster *nifitest.Cluster, work func() error) {
	b.ReportAllocs()
	requests := 0
	for b.Loop() {
		cluster.ClearRequests()
		if err := work(); err != nil {
			b.Fatal(err)
		}
		requests += len(cluster.Requests())
	}
	b.ReportMetric(float64(requests)/float64(b.N), "requests/op")
}

// steadyFleet is a provider whose instances all run, and need no order.
type steadyFleet []scale.Instance

func (f steadyFleet) List(context.Context) ([]scale.Instance, error) { return f, nil }
func (steadyFleet) Start(context.Context, scale.StartRequest) error  { return errors.ErrUnsupported }
func (steadyFleet) Stop(context.Context, scale.StopRequest) error    { return errors.ErrUnsupported }
