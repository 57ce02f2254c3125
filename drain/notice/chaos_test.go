package notice_test

import (
	"context"
	"errors"
	"flag"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/internal/test/fakeaws"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

var seeds = flag.Int("seeds", 20, "how many histories TestChaos tries")

// chaos is a cloud in which anything may happen to the machines nifi-2 to nifi-5.
type chaos struct {
	*world
	random *rand.Rand
	sent   []string
	hooked map[string]bool
	over   atomic.Bool
}

// locate is slow to learn of a death, so that the notices must do most of the work.
func (c *chaos) locate(ctx context.Context, instance string) (notice.Machine, error) {
	machine, err := locateByName(ctx, instance)
	machine.Gone = c.over.Load() && !c.cluster.Node(machine.Names[0]).Status().Running
	return machine, err
}

// restart checks that the last handler gave each machine at most one final event.
func (c *chaos) restart() {
	c.stop()
	finished := map[string]bool{}
	for _, e := range c.eventsOf(notice.EventFinished) {
		if finished[e.Machine] {
			c.Errorf("an event after the final one: %+v", e)
		}
		finished[e.Machine] = e.Outcome != notice.OutcomeOffloaded && e.Outcome != notice.OutcomeWithdrawn
	}
	c.events = nil
	c.start(notice.Options{Reboots: notice.Offload})
}

func (c *chaos) send(message string) {
	c.sent = append(c.sent, message)
	c.queue.Send(message)
}

func (c *chaos) aWhile() { c.pass(time.Duration(c.random.IntN(20_000)) * time.Millisecond) }

func (c *chaos) strike() {
	node := "nifi-" + strconv.Itoa(2+c.random.IntN(4))
	switch instance := "i-" + node; c.random.IntN(12) {
	case 0, 1:
		if !c.hooked[node] {
			c.hooked[node] = true
			c.sent = append(c.sent, c.scaleIn(node)...)
		}
	case 2:
		c.send(fakeaws.Spot(instance, time.Now()))
	case 3:
		c.send(maintenance(node, fakeaws.Reboot, "upcoming"))
	case 4:
		c.send(maintenance(node, fakeaws.Reboot, "closed"))
	case 5:
		c.cluster.Node(node).Kill()
		c.send(fakeaws.StateChange(instance, "terminated", time.Now()))
	case 6:
		c.queue.Send(c.sent[c.random.IntN(len(c.sent))])
		c.queue.Repeat()
	case 7:
		c.restart()
	case 8:
		defer c.outage()()
		c.aWhile()
	case 9:
		c.queue.Fail(errors.New("unavailable"))
		defer c.queue.Fail(nil)
		c.aWhile()
	case 10:
		c.blockOffload(node, true)
		defer c.blockOffload(node, false)
		c.aWhile()
	default:
		defer c.cluster.Intercept(func(r nifitest.Request) nifitest.Fault {
			return nifitest.Fault{After: true, Drop: r.Method != http.MethodGet}
		})()
		c.aWhile()
	}
}

// Whatever happens, no node is deleted and no hook says CONTINUE over data, and
// every message and hook is dealt with in the end.
func TestChaos(t *testing.T) {
	for seed := range *seeds {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			inWorld(t, 6, func(w *world) {
				c := &chaos{world: w, random: rand.New(rand.NewPCG(uint64(seed), 1)), sent: []string{fakeaws.TestMessage}, hooked: map[string]bool{}}
				w.locate = c.locate
				c.restart()
				for range 20 {
					c.strike()
					c.pass(time.Duration(c.random.IntN(3000)) * time.Millisecond)
				}
				c.over.Store(true)
				w.untilAcknowledged(5 * time.Minute)
				c.restart()
				for _, node := range w.cluster.Nodes() {
					result := w.hook(node.Name).Result
					if node.FlowFiles > 0 && (node.State == "" || result == "CONTINUE") {
						w.Errorf("data remains on %+v, whose hook said %q", node, result)
					}
					if c.hooked[node.Name] && (result == "" || (node.Running && result != "CONTINUE")) {
						w.Errorf("the hook of %+v said %q", node, result)
					}
				}
			})
		})
	}
}
