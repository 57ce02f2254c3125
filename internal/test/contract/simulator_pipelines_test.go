package contract

import (
	"time"

	"github.com/nifikit/nifikit/nifi/nifitest"
)

func (s *simulatedStage) addPipelines() {
	orders, err := s.cluster.AddQueue("orders", nifitest.QueueConfig{Inflow: float64(queued * len(s.found.Members))})
	s.must(err)
	time.Sleep(time.Second)
	orders.Configure(func(c *nifitest.QueueConfig) { c.Inflow = 0 })
	_, err = s.cluster.AddQueue("listing", nifitest.QueueConfig{PrimaryOnly: true, Balanced: true})
	s.must(err)
}
