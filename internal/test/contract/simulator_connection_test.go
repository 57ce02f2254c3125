package contract

import (
	"net/http"

	"github.com/nifikit/nifikit/nifi/nifitest"
)

func (s *simulatedStage) addConnection() (id string) {
	var err error
	s.connection, err = s.cluster.AddQueueIn(s.canvas, "work", nifitest.QueueConfig{Inflow: 1e-9})
	s.must(err)
	client, err := s.cluster.Client()
	s.must(err)
	s.must(client.Do(s.t.Context(), http.MethodPut, "/processors/"+s.connection.SourceID()+"/run-status", `{"revision":{"version":1},"state":"RUNNING"}`, nil))
	return s.connection.ID()
}
