package contract

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"
)

// NiFi changes a node's state, tells the other nodes, and only then adds the
// event. No scenario may count on seeing both at once.
func TestScenariosWaitForLateEvents(t *testing.T) {
	forEach(t, func(t *testing.T, version string, sc scenario) {
		play(t, sc, &lateEvents{stage: newSimulatedStage(t, version)}, nil)
	})
}

// lateEvents lists a node without events until it has kept its state for a second.
type lateEvents struct {
	stage
	seen map[string]sighting // the nodes of the last list, by id
}

type sighting struct {
	state any
	since time.Time
}

func (l *lateEvents) connect(identity string) http.RoundTripper {
	transport := l.stage.connect(identity)
	return transportFunc(func(request *http.Request) (*http.Response, error) {
		x, err := capture(transport, request)
		if err == nil && x.Status == http.StatusOK && strings.HasSuffix(x.Target, "/controller/cluster") {
			x.JSON, err = l.withhold(x.JSON)
		}
		if err != nil {
			return nil, err
		}
		return x.response(request), nil
	})
}

func (l *lateEvents) withhold(answer []byte) ([]byte, error) {
	var list struct {
		Cluster struct {
			Nodes     []map[string]any `json:"nodes"`
			Generated string           `json:"generated"`
		} `json:"cluster"`
	}
	if err := json.Unmarshal(answer, &list); err != nil {
		return nil, err
	}
	before := l.seen
	l.seen = map[string]sighting{}
	for _, node := range list.Cluster.Nodes {
		id := node["nodeId"].(string)
		if l.seen[id] = before[id]; l.seen[id].state != node["status"] {
			l.seen[id] = sighting{node["status"], time.Now()}
		}
		if time.Since(l.seen[id].since) < time.Second {
			delete(node, "events")
		}
	}
	return json.Marshal(list)
}
