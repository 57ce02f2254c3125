package contract

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// forEach runs a test for every version and scenario, in virtual time.
func forEach(t *testing.T, test func(t *testing.T, version string, sc scenario)) {
	t.Helper()
	for _, version := range versions {
		for _, sc := range scenarios {
			t.Run(version+"/"+sc.name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) { test(t, version, sc) })
			})
		}
	}
}

func TestSimulator(t *testing.T) {
	forEach(t, func(t *testing.T, version string, sc scenario) { play(t, sc, newSimulatedStage(t, version), nil) })
}

type simulatedStage struct {
	t          *testing.T
	cluster    *nifitest.Cluster
	found      setting
	groups     map[string]string // ids by path
	canvas     string            // the id of the last one
	connection *nifitest.Queue
}

func newSimulatedStage(t *testing.T, version string) *simulatedStage {
	t.Helper()
	s := &simulatedStage{t: t}
	var err error
	s.cluster, err = nifitest.New(nifitest.Config{Version: version, Passwords: map[string]string{loginUser: standInPassword}})
	s.must(err)
	s.found = setting{Version: version, RootID: s.cluster.RootGroupID()}
	s.groups = map[string]string{"": s.found.RootID}
	for _, node := range s.cluster.Nodes() {
		s.found.Members = append(s.found.Members, member{node.ID, node.Address, "CN=" + node.Name})
	}
	return s
}

func (s *simulatedStage) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *simulatedStage) setting() setting { return s.found }

func (*simulatedStage) password() string { return standInPassword }

func (s *simulatedStage) connect(identity string) http.RoundTripper {
	client, err := s.cluster.HTTPClient(identity)
	s.must(err)
	return client.Transport
}

func (s *simulatedStage) perform(a action) string {
	switch a[0] {
	case "queue":
		for _, node := range s.cluster.Nodes() {
			s.cluster.Node(node.Name).Enqueue(queued)
		}
	case "group":
		id, err := s.cluster.AddProcessGroup(s.groups[strings.Join(a[1:len(a)-1], "/")], a[len(a)-1])
		s.must(err)
		s.groups[strings.Join(a[1:], "/")] = id
		return id
	case "grant":
		s.cluster.Grant(a[1], nifi.Resource(a[3]), nifi.Action(a[2]))
	case "distrust":
		s.must(s.cluster.EditAccess(func(access *nifitest.Access) {
			user := access.Users[slices.IndexFunc(access.Users, func(u nifitest.User) bool { return u.Identity == a[1] })]
			policy := &access.Policies[slices.IndexFunc(access.Policies, func(p nifitest.Policy) bool { return p.Resource == "/proxy" })]
			policy.Users = slices.DeleteFunc(policy.Users, func(id string) bool { return id == user.ID })
		}))
	case "trust":
		s.cluster.Grant(a[1], "/proxy", "write")
	case "kill":
		s.cluster.Node(strings.TrimSuffix(a[1], ":8443")).Kill()
	default:
		return s.buildFlow(a)
	}
	return ""
}
