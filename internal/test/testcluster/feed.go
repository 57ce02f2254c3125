package testcluster

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"testing"
)

// Load describes FlowFiles to queue.
type Load struct {
	// PerNode is how many FlowFiles each connected node gets.
	PerNode int
	// Size is the size of each in bytes. Zero means 16.
	Size int
	// Group is the id of the process group to queue them under. Empty means the root.
	Group string
	// BackPressure is the connection's limit in FlowFiles, which PerNode may
	// exceed. Zero means a million.
	BackPressure int
}

// feed is a process group in which a generator fills a queue that nothing reads.
type feed struct {
	group, processor, connection string
}

// Queue puts perNode FlowFiles on each connected node, in a new connection whose
// id it returns. They stay there until a node is offloaded.
func (c *Cluster) Queue(tb testing.TB, perNode int) string {
	tb.Helper()
	return c.QueueLoad(tb, Load{PerNode: perNode})
}

// QueueLoad is Queue with more to choose.
func (c *Cluster) QueueLoad(tb testing.TB, load Load) string {
	tb.Helper()
	f, err := c.queue(load)
	check(tb, err)
	return f.connection
}

func (c *Cluster) queue(load Load) (feed, error) {
	f, err := c.addFeed(load, "1 hour")
	if err != nil {
		return f, err
	}
	if err := c.setRunStatus(f, "RUN_ONCE"); err != nil {
		return f, err
	}
	return f, c.awaitQueued(f, load.PerNode)
}

// Generate starts a processor that queues about 50 FlowFiles a second on each
// node, and waits until each has some. It runs until [Cluster.StopGenerators]
// or, on one node, until that is offloaded.
func (c *Cluster) Generate(tb testing.TB) {
	tb.Helper()
	f, err := c.addFeed(Load{PerNode: 10}, "200 millis")
	check(tb, err)
	check(tb, c.setRunStatus(f, "RUNNING"))
	check(tb, c.awaitQueued(f, 1))
}

// StopGenerators stops what Generate started, on the connected nodes, and waits
// until their last FlowFiles are queued.
func (c *Cluster) StopGenerators(tb testing.TB) {
	tb.Helper()
	check(tb, c.stopFeeds())
}

func (c *Cluster) addFeed(load Load, period string) (f feed, err error) {
	if load.PerNode < 1 {
		return f, errors.New("a load needs at least one FlowFile for each node")
	}
	if err := c.openCanvas(); err != nil {
		return f, err
	}
	create := func(group, kind string, component object) string {
		var created ref
		if err == nil {
			err = c.insist(http.MethodPost, "/process-groups/"+group+"/"+kind, creation(component), &created)
		}
		return created.ID
	}
	f.group = create(cmp.Or(load.Group, c.root), "process-groups", object{"name": "load " + rand.Text(), "position": origin()})
	f.processor = create(f.group, "processors", object{
		"type": "org.apache.nifi.processors.standard.GenerateFlowFile", "position": origin(),
		"config": object{"schedulingPeriod": period, "properties": object{
			"Batch Size": strconv.Itoa(load.PerNode), "File Size": fmt.Sprintf("%d B", cmp.Or(load.Size, 16)),
		}},
	})
	funnel := create(f.group, "funnels", object{"position": origin()})
	f.connection = create(f.group, "connections", object{
		"source":                      object{"id": f.processor, "groupId": f.group, "type": "PROCESSOR"},
		"destination":                 object{"id": funnel, "groupId": f.group, "type": "FUNNEL"},
		"selectedRelationships":       []string{"success"},
		"backPressureObjectThreshold": cmp.Or(load.BackPressure, 1_000_000),
	})
	if err == nil {
		c.feeds, c.canvases = append(c.feeds, f), append(c.canvases, f.group)
	}
	return f, err
}

func (c *Cluster) setRunStatus(f feed, state string) error {
	path := "/processors/" + f.processor
	return c.await("the generator to accept "+state, nil, func() error {
		var processor entity
		if err := c.call(http.MethodGet, path, nil, &processor); err != nil {
			return err
		}
		if status := processor.Component.ValidationStatus; status != "VALID" {
			return fmt.Errorf("it is %s", status)
		}
		return c.call(http.MethodPut, path+"/run-status", object{"revision": processor.Revision, "state": state}, nil)
	})
}

// awaitQueued waits until each connected node holds at least least in f.
func (c *Cluster) awaitQueued(f feed, least int) error {
	_, err := c.awaitHoldings(f.group, "FlowFiles on every node", func(h holding) bool { return h.FlowFiles >= least })
	return err
}

func (c *Cluster) stopFeeds() error {
	for _, f := range c.feeds {
		if err := c.stopGroup(f.group); err != nil {
			return err
		}
	}
	return nil
}
