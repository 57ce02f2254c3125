package nifi_test

import (
	"net/http"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func TestSetURLsReachesACallThatIsRetrying(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScript(t, "old")
		s.on("old GET "+summaryPath, refuse)
		s.on("new GET "+summaryPath, ok(connected))
		s.on("new GET /tenants/users", ok(noUsers))
		c := s.client()
		time.AfterFunc(200*time.Millisecond, func() { wantIs(t, c.SetURLs([]string{"https://new:8443", "https://NEW:8443/nifi"}), nil) })
		must(c.Users(t.Context()))(t)

		wantIs(t, c.SetURLs(nil), nifi.ErrInvalid)
		wantIs(t, c.SetURLs([]string{"https://old:8443", "newer:8443"}), nifi.ErrInvalid, "URL 2 of 2")
		wantEqual(t, c.GivenAddresses(), []string{"new:8443"})
	})
}

func TestSetURLsKeepsLoginsAndCloseRevokesThemAll(t *testing.T) {
	cluster := nifitest.NewForTest(t, nifitest.Config{Passwords: map[string]string{nifitest.Admin: "pw"}})
	c, urls := must(cluster.ClientAs("", nifi.WithLogin(nifitest.Admin, "pw")))(t), cluster.URLs()
	for _, i := range []int{0, 0, 1, 0, 1} {
		wantIs(t, c.SetURLs(urls[i:i+1]), nil)
		must(c.Users(t.Context()))(t)
	}
	wantIs(t, c.Close(t.Context()), nil)
	var got []string
	for _, r := range cluster.Requests() {
		if r.Method != http.MethodGet {
			got = append(got, r.Node+r.Path)
		}
	}
	slices.Sort(got)
	wantEqual(t, got, []string{"nifi-0/access/logout", "nifi-0/access/token", "nifi-1/access/logout", "nifi-1/access/token"})
}

func TestSetURLsBesideCalls(t *testing.T) {
	cluster := nifitest.NewForTest(t, nifitest.Config{})
	c, urls := must(cluster.Client())(t), cluster.URLs()
	var wg sync.WaitGroup
	for i := range 12 {
		wg.Go(func() {
			for j := range 20 {
				setErr := c.SetURLs(urls[(i+j)%3:][:1])
				if nodes, err := c.Nodes(t.Context()); setErr != nil || len(nodes) != 3 {
					t.Errorf("SetURLs() = %v, then Nodes() = %v, %v", setErr, nodes, err)
				}
			}
		})
	}
	wg.Wait()
}
