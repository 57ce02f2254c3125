package scale_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
	"github.com/nifikit/nifikit/scale"
)

// keepCalling is one caller, which comes back without its memory after a crash.
func (s *simulation) keepCalling(ctx context.Context, rng *rand.Rand) {
	for sleep(ctx, upTo(rng, time.Millisecond)); ctx.Err() == nil; {
		life, crash := context.WithCancel(ctx)
		c := &caller{simulation: s, life: rng.Uint64(), attempts: make(map[string]int), crash: crash}
		client, err := s.clientThrough(c.send)
		if err != nil {
			s.violate("%v", err)
			crash()
			return
		}
		scaler := scale.New(client, c, scale.Options{
			Admit: s.Admit, GhostGrace: 30 * time.Second, JoinTimeout: 2 * time.Minute, ReconnectAfter: 20 * time.Second,
			Rescue: s.rescues(),
			OnEvent: func(e scale.Event) {
				if e.Node.Phase == scale.PhaseStarting && !e.Node.Wanted {
					s.count("rescue")
				}
				if e.Node.Phase == scale.PhaseReaped {
					s.count(string(scale.PhaseReaped))
				}
			},
		})
		var idle time.Duration
		for last := ""; life.Err() == nil; {
			var wanted []scale.Instance
			s.locked(func() { wanted = s.wanted })
			status, _ := scaler.Step(life, wanted)
			// Like a controller it slows down while nothing changes, which keeps runs cheap.
			if idle = min(2*idle+time.Second, 2*time.Minute); status.String() != last {
				last, idle = status.String(), 0
			}
			sleep(life, idle+upTo(rng, 4*time.Second))
		}
		crash()
	}
}

// A caller is one life of a program that embeds a Scaler. All that it asks of
// NiFi and of the platform passes through here, to meet its faults.
type caller struct {
	*simulation
	life     uint64         // seeds its faults
	attempts map[string]int // by call, under the simulation's lock
	crash    func()
}

// dice depend only on how often this life has made the named call, so that calls
// which a step makes at once meet the same faults in whichever order they run.
func (c *caller) dice(name string) *rand.Rand {
	c.attempts[name]++
	return rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, c.life, name, c.attempts[name]))))
}

// attempt runs call, unless the caller crashes first, and fails if the reply is lost.
func (c *caller) attempt(ctx context.Context, name string, writes bool, call func() error) error {
	var fault string
	var delay time.Duration
	c.locked(func() {
		odds := 80
		if writes {
			odds = 16
		}
		dice := c.dice(name)
		if i := dice.IntN(odds); i < 4 && !c.calm && ctx.Err() == nil {
			fault = []string{"crash before", "crash after", "lost reply", "delay"}[i]
			delay = upTo(dice, 4*time.Second)
			c.tally[fault]++
		}
	})
	switch fault {
	case "crash before":
		c.crash()
	case "delay": // what the caller knows goes stale
		sleep(ctx, delay)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	err := call()
	switch fault {
	case "crash after":
		c.crash()
		return context.Canceled
	case "lost reply":
		return io.ErrUnexpectedEOF
	}
	return err
}

func (c *caller) send(request *http.Request, direct http.RoundTripper) (response *http.Response, err error) {
	writes := request.Method != http.MethodGet
	c.count("request")
	err = c.attempt(request.Context(), request.Method+request.URL.String(), writes, func() error {
		response, err = direct.RoundTrip(request) //nolint:bodyclose // the client closes it, or else the lines below
		if writes && !slices.ContainsFunc(c.cluster.Nodes(), func(n nifitest.NodeStatus) bool { return n.State != "" }) {
			c.violate("%s %s removed the last member", request.Method, request.URL.Path)
		}
		return err
	})
	switch {
	case err != nil && response != nil:
		response.Body.Close()
		return nil, err
	case err == nil && (c.falsify || request.Method == http.MethodPut):
		return response, c.inspect(request, response)
	}
	return response, err
}

var (
	counts     = regexp.MustCompile(`"(flowFilesQueued|activeThreadCount|runningCount)":\d+`)
	notStarted = regexp.MustCompile(`"status":"DISCONNECTED"`)
)

// inspect counts reconnections, and falsifies a reply if that is asked for.
func (c *caller) inspect(request *http.Request, response *http.Response) error {
	body, err := io.ReadAll(response.Body)
	response.Body.Close()
	if request.Method == http.MethodPut && bytes.Contains(body, []byte(`"status":"CONNECTING"`)) {
		c.count("reconnect")
	}
	if c.falsify {
		body = notStarted.ReplaceAll(counts.ReplaceAll(body, []byte(`"$1":0`)), []byte(`"status":"OFFLOADED"`))
	}
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return err
}

func (c *caller) List(ctx context.Context) (listed []scale.Instance, err error) {
	err = c.attempt(ctx, "list", false, func() error {
		listed, err = c.Provider.List(ctx)
		return err
	})
	return listed, err
}

func (c *caller) Start(ctx context.Context, r scale.StartRequest) error {
	return c.attempt(ctx, "start "+r.Name, true, func() error {
		if c.cluster.RootGroupID() == c.flow && !c.cluster.Allowed(r.Identity, nifi.ResourceProxy, nifi.Write) {
			c.violate("%s was started before it was admitted", r.Name)
		}
		return c.Provider.Start(ctx, r)
	})
}

func (c *caller) Stop(ctx context.Context, r scale.StopRequest) error {
	serving := func() int {
		return len(slices.DeleteFunc(c.cluster.Nodes(), func(n nifitest.NodeStatus) bool { return !n.Running || n.State != nifi.Connected }))
	}
	return c.attempt(ctx, "stop "+r.Name, true, func() error {
		before, held := serving(), c.cluster.Node(r.Name).Status().FlowFiles
		err := c.Provider.Stop(ctx, r)
		switch {
		case r.Empty:
			c.count("stop empty")
		case held > 0:
			c.count("stop with data")
		}
		if !r.Restart && before > 0 && serving() == 0 {
			c.violate("%s was the last connected node, and was stopped for good", r.Name)
		}
		return err
	})
}
