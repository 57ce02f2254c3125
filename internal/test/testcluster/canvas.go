package testcluster

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"testing"
)

// Settings are fields of a component, under the names that NiFi's API gives them.
type Settings = object

// Canvas is a process group in which a test builds a flow. Its methods end that
// test when they fail.
type Canvas struct {
	// ID is the process group's id.
	ID string

	tb      testing.TB
	cluster *Cluster
}

// Component is something on a canvas.
type Component struct {
	// ID is the component's id.
	ID string

	group string
	kind  string // as a connection names it, such as "PROCESSOR"
}

// Processor describes one of NiFi's standard processors.
type Processor struct {
	// Type is its class without the package, such as "GetFile".
	Type string
	// Name is by default its type.
	Name string
	// Idle makes it count as running once it is started, and yet never run.
	Idle bool
	// Properties are under their names in the API.
	Properties map[string]string
	// Period is the pause between runs. Empty means none.
	Period string
	// Terminate lists the relationships that lead nowhere.
	Terminate []string
}

// NewCanvas makes a process group in the group with the id parent, or in the root
// group if that is empty. The next call of [Shared] stops, empties and deletes it.
func (c *Cluster) NewCanvas(tb testing.TB, parent, name string) Canvas {
	tb.Helper()
	check(tb, c.openCanvas())
	canvas := Canvas{ID: cmp.Or(parent, c.root), tb: tb, cluster: c}.Child(name, nil)
	c.canvases = append(c.canvases, canvas.ID)
	return canvas
}

// Create adds a component of a kind, such as "labels", and returns its id.
func (v Canvas) Create(kind string, settings Settings) string {
	v.tb.Helper()
	component := object{"position": origin()}
	maps.Copy(component, settings)
	var created ref
	check(v.tb, v.cluster.insist(http.MethodPost, "/process-groups/"+v.ID+"/"+kind, creation(component), &created))
	return created.ID
}

// Update changes the component at path, such as "/processors/ID".
func (v Canvas) Update(path string, settings Settings) {
	v.tb.Helper()
	check(v.tb, v.cluster.await("a change to "+path, nil, func() error {
		var current entity
		if err := v.cluster.call(http.MethodGet, path, nil, &current); err != nil {
			return err
		}
		component := object{"id": current.ID}
		maps.Copy(component, settings)
		return v.cluster.call(http.MethodPut, path, object{"revision": current.Revision, "component": component}, nil)
	}))
}

// Child adds a process group. Its settings may be nil.
func (v Canvas) Child(name string, settings Settings) Canvas {
	v.tb.Helper()
	child := Canvas{ID: v.Create("process-groups", object{"name": name}), tb: v.tb, cluster: v.cluster}
	if len(settings) > 0 { // NiFi ignores most of them on creation
		v.Update("/process-groups/"+child.ID, settings)
	}
	return child
}

// Processor adds a processor.
func (v Canvas) Processor(p Processor) Component {
	v.tb.Helper()
	config := object{"properties": p.Properties, "schedulingPeriod": cmp.Or(p.Period, "0 sec"), "autoTerminatedRelationships": p.Terminate}
	if p.Idle {
		config["schedulingStrategy"], config["schedulingPeriod"] = "CRON_DRIVEN", "0 0 0 29 2 ?"
	}
	settings := object{"type": "org.apache.nifi.processors.standard." + p.Type, "name": cmp.Or(p.Name, p.Type), "config": config}
	return Component{v.Create("processors", settings), v.ID, "PROCESSOR"}
}

// Funnel adds a funnel. Data stays in front of one that leads nowhere.
func (v Canvas) Funnel() Component {
	v.tb.Helper()
	return Component{v.Create("funnels", nil), v.ID, "FUNNEL"}
}

// InputPort adds an input port, which takes site-to-site transfers if it is remote.
func (v Canvas) InputPort(name string, remote bool) Component {
	v.tb.Helper()
	return Component{v.Create("input-ports", object{"name": name, "allowRemoteAccess": remote}), v.ID, "INPUT_PORT"}
}

// OutputPort adds an output port, which serves site-to-site transfers if it is remote.
func (v Canvas) OutputPort(name string, remote bool) Component {
	v.tb.Helper()
	return Component{v.Create("output-ports", object{"name": name, "allowRemoteAccess": remote}), v.ID, "OUTPUT_PORT"}
}

// Connect adds a connection and returns its id. Only a processor has relationships.
func (v Canvas) Connect(from, to Component, relationships ...string) string {
	v.tb.Helper()
	end := func(c Component) object { return object{"id": c.ID, "groupId": c.group, "type": c.kind} }
	return v.Create("connections", object{"source": end(from), "destination": end(to), "selectedRelationships": relationships})
}

// Start starts everything in the group and below it, and waits until all of it runs.
func (v Canvas) Start() {
	v.tb.Helper()
	check(v.tb, v.cluster.await("the flow to start", nil, func() error {
		// NiFi passes over what it is still validating, so ask until nothing is left.
		if err := v.cluster.call(http.MethodPut, "/flow/process-groups/"+v.ID, object{"id": v.ID, "state": "RUNNING"}, nil); err != nil {
			return err
		}
		var counts struct {
			Stopped int `json:"stoppedCount"`
			Invalid int `json:"invalidCount"`
		}
		if err := v.cluster.call(http.MethodGet, "/process-groups/"+v.ID, nil, &counts); err != nil {
			return err
		}
		if counts.Stopped+counts.Invalid > 0 {
			return fmt.Errorf("%d components are stopped and %d invalid", counts.Stopped, counts.Invalid)
		}
		return nil
	}))
}

// Stop stops everything in the group and below it, and waits for its threads to end.
func (v Canvas) Stop() {
	v.tb.Helper()
	check(v.tb, v.cluster.stopGroup(v.ID))
}

// Queued returns how many FlowFiles each connected node holds in the group, by its name.
func (v Canvas) Queued() map[string]int {
	v.tb.Helper()
	return v.cluster.queuedIn(v.tb, v.ID)
}

func (c *Cluster) stopGroup(id string) error {
	if err := c.insist(http.MethodPut, "/flow/process-groups/"+id, object{"id": id, "state": "STOPPED"}, nil); err != nil {
		return err
	}
	_, err := c.awaitHoldings(id, "the flow to stop", func(h holding) bool { return h.Threads == 0 })
	return err
}

// removeGroup stops, empties and deletes a process group, unless a test has deleted it.
func (c *Cluster) removeGroup(id string) error {
	path := "/process-groups/" + id
	if statusOf(c.call(http.MethodGet, path, nil, nil)) == http.StatusNotFound {
		return nil
	}
	if err := c.stopGroup(id); err != nil {
		return err
	}
	// The deletion fails until the queues, which empty in the background, are empty.
	return c.await("the removal of a flow", nil, func() error {
		// NiFi answers 500 if the group has no connection, so only the deletion counts.
		emptyErr := c.call(http.MethodPost, path+"/empty-all-connections-requests", nil, nil)
		var group entity
		if err := c.call(http.MethodGet, path, nil, &group); err != nil {
			return err
		}
		if err := c.call(http.MethodDelete, fmt.Sprintf("%s?version=%d", path, group.Revision.Version), nil, nil); err != nil {
			return errors.Join(err, emptyErr)
		}
		return nil
	})
}

// removeFlows removes all that tests have built with NewCanvas, Queue and Generate.
func (c *Cluster) removeFlows() error {
	for _, id := range c.canvases {
		if err := c.removeGroup(id); err != nil {
			return err
		}
	}
	c.canvases, c.feeds = nil, nil
	return nil
}
