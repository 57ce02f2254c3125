package contract

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
)

func TestClientReplay(t *testing.T) {
	forEach(t, func(t *testing.T, version string, sc scenario) {
		on := &recordedStage{t: t, recording: load(t, version, sc.name)}
		play(t, sc, on, nil)
		on.endStep()
		if on.next < len(on.steps) {
			t.Errorf("the scenario ended after %d of %d steps", on.next, len(on.steps))
		}
	})
}

// A recordedStage answers as the real NiFi did.
type recordedStage struct {
	recording
	t       *testing.T
	next    int
	current *cue
}

func (r *recordedStage) setting() setting { return r.label.setting }

func (*recordedStage) password() string { return standInPassword }

func (r *recordedStage) endStep() {
	if r.current != nil {
		if err := r.current.finish(); err != nil {
			r.t.Errorf("step %d: %v", r.next, err)
		}
	}
	r.current = nil
}

func (r *recordedStage) nextStep(identity string, a action) step {
	r.endStep()
	if r.next == len(r.steps) {
		r.t.Fatalf("the recording ends after %d steps", r.next)
	}
	s := r.steps[r.next]
	r.next++
	if s.Identity != identity || !slices.Equal(s.Action, a) {
		r.t.Fatalf("step %d is %q %q, but %q %q was recorded", r.next, identity, a, s.Identity, s.Action)
	}
	return s
}

func (r *recordedStage) perform(a action) string { return r.nextStep("", a).Made }

func (r *recordedStage) connect(identity string) http.RoundTripper {
	s := r.nextStep(identity, nil)
	r.current = &cue{exchanges: s.Exchanges, summaries: summaries(r.steps, r.next)}
	return r.current
}

// summaries returns the successful cluster summaries that may stand in for one
// that a step lacks: the earlier ones, latest first, and then the later ones.
func summaries(steps []step, at int) []exchange {
	earlier := slices.Clone(steps[:at])
	slices.Reverse(earlier)
	var found []exchange
	for _, s := range slices.Concat(earlier, steps[at:]) {
		for _, x := range s.Exchanges {
			if x.isSummary() && x.Status == http.StatusOK {
				found = append(found, x)
			}
		}
	}
	return found
}

// A cue answers the requests of one step. Writes must come exactly as recorded.
// Between two writes, reads may come in any order, repeat or be left out.
type cue struct {
	mu        sync.Mutex
	exchanges []exchange
	summaries []exchange
	lastWrite int // the exchanges before this index are over
	problems  []error
}

func (c *cue) RoundTrip(request *http.Request) (*http.Response, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	asked, err := describe(request)
	if err != nil {
		return nil, err
	}
	x, found := c.find(asked)
	switch {
	case !found:
		err := fmt.Errorf("the real NiFi was not asked %v", asked)
		c.problems = append(c.problems, err)
		return nil, err
	case x.Status == 0:
		return nil, &net.OpError{Op: "dial", Net: "tcp", Err: syscall.ECONNREFUSED}
	}
	return x.response(request), nil
}

func (c *cue) find(asked exchange) (exchange, bool) {
	for i, x := range c.exchanges[c.lastWrite:] {
		matches := sameRequest(x, asked)
		if x.Method != http.MethodGet && matches {
			c.lastWrite += i + 1
		}
		if matches {
			return x, true
		}
		if x.Method != http.MethodGet {
			break
		}
	}
	if !asked.isSummary() {
		return exchange{}, false
	}
	for _, candidates := range [][]exchange{c.exchanges, c.summaries} {
		if i := slices.IndexFunc(candidates, func(x exchange) bool { return x.isSummary() && x.Node == asked.Node }); i >= 0 {
			return candidates[i], true
		}
	}
	// A node that was never asked is as the whole cluster was at first.
	x := exchange{Status: http.StatusOK, ContentType: "application/json"}
	x.Text = `{"clusterSummary":{"connectedNodeCount":3,"totalNodeCount":3,"connectedToCluster":true,"clustered":true}}`
	return x, true
}

func (c *cue) finish() error {
	for _, x := range c.exchanges[c.lastWrite:] {
		if x.Method != http.MethodGet {
			c.problems = append(c.problems, fmt.Errorf("the client no longer sends %v", x))
		}
	}
	return errors.Join(c.problems...)
}

// sameRequest ignores how a request is spelled.
func sameRequest(a, b exchange) bool {
	meaning := func(x exchange) []any {
		path, query, _ := strings.Cut(x.Target, "?")
		values, _ := url.ParseQuery(query)
		var body any
		if json.Unmarshal([]byte(x.Body), &body) != nil {
			body = x.Body
		}
		return []any{x.Node, x.Method, path, values, body, x.Header["Authorization"], x.Header["X-ProxiedEntitiesChain"]}
	}
	return reflect.DeepEqual(meaning(a), meaning(b))
}

func TestCueToleratesOnlyHarmlessChanges(t *testing.T) {
	const summary, read, write = "GET /nifi-api/flow/cluster/summary", "GET /g?a=1&b=2", `PUT /g {"x":1,"y":2}`
	parse := func(line string) exchange {
		parts := append(strings.SplitN(line, " ", 3), "")
		return exchange{Node: "n:1", Method: parts[0], Target: parts[1], Body: parts[2], Status: http.StatusOK}
	}
	for _, tt := range []struct {
		sent     []string
		harmless bool
	}{
		{[]string{summary, read, write}, true},
		{[]string{read, summary, summary, read, write, summary}, true},
		{[]string{"GET /g?b=2&a=1", `PUT /g {"y": 2, "x": 1}`}, true},
		{[]string{read}, false},
		{[]string{read, write, write}, false},
		{[]string{write, read}, false},
		{[]string{read, `PUT /g {"x":1}`}, false},
		{[]string{"GET /other", write}, false},
	} {
		c := &cue{exchanges: []exchange{parse(summary), parse(read), parse(write)}}
		for _, line := range tt.sent {
			x := parse(line)
			_, _ = capture(c, newRequest(t, x.Node, x.Method, x.Target, x.Body, nil)) // The cue keeps the errors.
		}
		if err := c.finish(); (err == nil) != tt.harmless {
			t.Errorf("sending %q: %v, want harmless = %t", tt.sent, err, tt.harmless)
		}
	}
}
