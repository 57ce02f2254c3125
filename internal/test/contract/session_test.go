package contract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/nifi"
)

const (
	admin     = "CN=admin"
	loginUser = "login-user"
	// unknownID is well formed, and belongs to nothing.
	unknownID = "00000000-0000-0000-0000-000000000000"
	patience  = 2 * time.Minute
	pollPause = 50 * time.Millisecond
)

type scenario struct {
	name string
	run  func(*session)
}

// scenarios share a real cluster, so each uses names of its own. Only the last
// may leave nodes that need a restart.
var scenarios = []scenario{
	{"reads", reads},
	{"flow", flow},
	{"activity", activity},
	{"connectors", connectors},
	{"connections", connections},
	{"refusals", refusals},
	{"credentials", credentials},
	{"tenants", tenants},
	{"revisions", revisions},
	{"policies", policies},
	{"permissions", permissions},
	{"memberships", memberships},
	{"names", oddNames},
	{"components", components},
	{"inventory", inventory},
	{"embedding", embedding},
	{"offload", offload},
	{"coordinator", coordinator},
	{"removal", removal},
}

// A stage is a cluster to run a scenario on: real, simulated or recorded.
type stage interface {
	setting() setting
	password() string
	// connect begins a step: what one new client sends.
	connect(identity string) http.RoundTripper
	// perform does what the API under test cannot, and returns any id it made.
	perform(action) string
}

// A setting is how a scenario finds the cluster.
type setting struct {
	Version string   `json:"version"`
	RootID  string   `json:"rootId"`
	Members []member `json:"members"` // the coordinator first
}

type member struct {
	ID       string `json:"id"`
	Address  string `json:"address"`
	Identity string `json:"identity"`
}

func (m member) node() nifi.Node { return nifi.Node{ID: m.ID, Address: m.Address} }

// An action is one of:
//
//	queue                           200 FlowFiles of 1 KiB on each node
//	group NAME...                   a process group, by its path from the root
//	grant IDENTITY ACTION RESOURCE
//	distrust IDENTITY               takes write on /proxy from a node
//	trust IDENTITY                  gives it back
//	kill ADDRESS
//	canvas NAME                     a process group that lasts for one scenario
//	stateless NAME                  a stateless group on the last canvas
//	port NAME                       a remote input port there
//	place KIND NAME                 a processor, a service or a local port there
//	merge                           as queue, in front of a MergeContent
//	pipelines                       as queue, in front of a stopped processor; and an empty,
//	                                balanced connection behind a primary-only source
//	connection                      a connection there, whose source runs idle
//	connection source               nothing; it returns the id of that source
//	connector                       a connector that is stopped and empty
//	component KIND NAME [SOURCE]    one on the controller; a context may inherit from SOURCE
type action []string

const (
	queued       = 200
	flowFileSize = 1024
)

// A session is one run of a scenario.
type session struct {
	setting
	t     *testing.T
	ctx   context.Context
	stage stage
	tape  *tape // nil unless recording

	leader, first, second member
}

func play(t *testing.T, sc scenario, on stage, recorder *tape) {
	t.Helper()
	s := &session{setting: on.setting(), t: t, ctx: t.Context(), stage: on, tape: recorder}
	s.leader, s.first, s.second = s.Members[0], s.Members[1], s.Members[2]
	sc.run(s)
}

func (s *session) isOne() bool { return strings.HasPrefix(s.Version, "1.") }

func (s *session) do(a ...string) string {
	id := s.stage.perform(a)
	s.tape.acted(a, id)
	return id
}

func (s *session) httpClient(identity string) *http.Client {
	return &http.Client{
		Transport:     s.tape.listen(identity, s.stage.connect(identity)),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// client returns a client for one step. It is new, knows one node and does not
// retry, so that what it sends depends on nothing that went before.
func (s *session) client(via member, identity string, options ...nifi.Option) *nifi.Client {
	s.t.Helper()
	options = append(options, nifi.WithHTTPClient(s.httpClient(identity)), nifi.WithRetryTimeout(0))
	client, err := nifi.NewClient([]string{"https://" + via.Address}, options...)
	s.ok(err)
	return client
}

// admin returns a client that asks the coordinator as the administrator.
func (s *session) admin() *nifi.Client { return s.client(s.leader, admin) }

// A raw request is one that the client would not send.
type raw struct {
	via        member // by default the coordinator
	as         string // by default the administrator; "-" for nobody
	line, body string // such as "GET /flow/about"
	header     map[string]string
}

// send checks the status of a raw request, and that its answer contains a text.
func (s *session) send(r raw, status int, text string) string {
	s.t.Helper()
	method, path, _ := strings.Cut(r.line, " ")
	if r.via == (member{}) {
		r.via = s.leader
	}
	switch r.as {
	case "":
		r.as = admin
	case "-":
		r.as = ""
	}
	response, err := s.httpClient(r.as).Do(newRequest(s.t, r.via.Address, method, "/nifi-api"+path, r.body, r.header))
	s.ok(err)
	answer, err := io.ReadAll(response.Body)
	s.ok(errors.Join(err, response.Body.Close()))
	if response.StatusCode != status || !strings.Contains(string(answer), text) {
		s.t.Errorf("%s = %d %s\nwant %d with %q", r.line, response.StatusCode, answer, status, text)
	}
	return string(answer)
}

func newRequest(t *testing.T, address, method, target, body string, header map[string]string) *http.Request {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, "https://"+address+target, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	if body != "" {
		request.Header.Set("Content-Type", "application/json")
	}
	for name, value := range header {
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	return request
}

// errNotYet is how an observation says what it still lacks.
var errNotYet = errors.New("not yet")

// watch polls until it observes the last of the states. It may miss the others,
// but must not see anything else, nor see them out of order. An observation
// that fails with errNotYet, or because the cluster is busy, does not count.
func (s *session) watch(observe func() (string, error), states ...string) {
	s.t.Helper()
	reached := -1
	for deadline := time.Now().Add(patience); reached < len(states)-1; time.Sleep(pollPause) {
		mark := s.tape.mark()
		state, err := observe()
		busy := errors.Is(err, errNotYet) || errors.Is(err, nifi.ErrUnavailable) || errors.Is(err, nifi.ErrNotConnected)
		at := slices.Index(states, state)
		switch {
		case time.Now().After(deadline):
			s.t.Fatalf("still %q (%v) after %v, want %q", state, err, patience, states)
		case busy, err == nil && at == reached && at >= 0:
			s.tape.rewind(mark)
		case err != nil, at <= reached:
			s.t.Fatalf("observed %q (%v) after %q, want the order %q", state, err, states[:reached+1], states)
		default:
			s.tape.awaited(mark)
			reached = at
		}
	}
}

// stateOf observes how one node lists another.
func (s *session) stateOf(via, m member) func() (string, error) {
	return func() (string, error) {
		nodes, err := s.client(via, admin).Nodes(s.ctx)
		if err != nil {
			return "", err
		}
		if node, err := nodes.Find(m.ID); err == nil {
			return string(node.State), nil
		}
		return "absent", nil
	}
}

// opinionOf observes whether a node speaks for the cluster or for itself.
func (s *session) opinionOf(m member) func() (string, error) {
	return func() (string, error) {
		switch backlog, err := s.client(m, admin).Backlog(s.ctx, m.node()); {
		case err != nil:
			return "", err
		case backlog.Detached:
			return "detached", nil
		case backlog.Known:
			return "member", nil
		}
		return "speaks for the others", nil
	}
}

// happened waits until a node's history has events of these kinds. NiFi adds
// an event only after it has told every node of the new state.
func (s *session) happened(m member, kinds ...nifi.NodeEventKind) {
	s.t.Helper()
	s.watch(func() (string, error) {
		nodes, err := s.admin().Nodes(s.ctx)
		if err != nil {
			return "", err
		}
		node, err := nodes.Find(m.ID)
		if err != nil {
			return "", err
		}
		for _, kind := range kinds {
			if !slices.ContainsFunc(node.Events, func(e nifi.NodeEvent) bool { return e.Kind == kind }) {
				return "", fmt.Errorf("%w: no %s event in %+v", errNotYet, kind, node.Events)
			}
		}
		return "on record", nil
	}, "on record")
}

func (s *session) ok(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *session) fails(want, err error) {
	s.t.Helper()
	if !errors.Is(err, want) {
		s.t.Errorf("got error %v, want %v", err, want)
	}
}

func (s *session) equal(got, want any) {
	s.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		s.t.Errorf("(-want +got):\n%s", diff)
	}
}

func errOf[T any](_ T, err error) error { return err }

func names(members []nifi.Member) []string {
	var all []string
	for _, m := range members {
		all = append(all, m.Name)
	}
	slices.Sort(all)
	return all
}
