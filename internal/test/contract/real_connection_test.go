//go:build realnifi

package contract

import "github.com/nifikit/nifikit/internal/test/testcluster"

// addConnection returns the ids of a connection, and of its source, which runs and
// makes nothing. The source is made and started with one write each, as on the simulator.
func (r *realStage) addConnection() (connection, source string) {
	add := func(name, class string) testcluster.Component {
		return r.canvas.Processor(testcluster.Processor{Type: class, Name: name, Idle: true})
	}
	end := func(p testcluster.Component) testcluster.Settings {
		return testcluster.Settings{"id": p.ID, "groupId": r.canvas.ID, "type": "PROCESSOR"}
	}
	from, to := add("work source", "GenerateFlowFile"), add("work consumer", "RouteOnAttribute")
	connection = r.canvas.Create("connections", testcluster.Settings{"name": "work", "source": end(from), "destination": end(to), "selectedRelationships": []string{"success"}})
	r.canvas.SetRunStatus(from, "RUNNING")
	return connection, from.ID
}
