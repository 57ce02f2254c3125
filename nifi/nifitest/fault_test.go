package nifitest_test

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/nifi/nifitest"
)

func onBothTransports(t *testing.T, test func(*testing.T, *rig)) {
	t.Helper()
	t.Run("memory", func(t *testing.T) { test(t, newRig(t, nifitest.Config{})) })
	t.Run("loopback", func(t *testing.T) { test(t, newRig(t, nifitest.Config{TLSDir: t.TempDir()})) })
}

func TestFaults(t *testing.T) {
	onBothTransports(t, func(t *testing.T, r *rig) {
		for name, tt := range map[string]struct {
			fault   nifitest.Fault
			status  int // zero for no answer
			applied bool
		}{
			"none":          {nifitest.Fault{}, 201, true},
			"status before": {nifitest.Fault{Status: 503}, 503, false},
			"status after":  {nifitest.Fault{Status: 503, After: true}, 503, true},
			"drop before":   {nifitest.Fault{Drop: true}, 0, false},
			"drop after":    {nifitest.Fault{Drop: true, After: true}, 0, true},
			"node lost": {nifitest.Fault{Do: func() {
				r.Node("nifi-1").Configure(func(c *nifitest.NodeConfig) { c.APIBlocked = true })
			}}, 0, false},
		} {
			r.ClearRequests()
			remove := r.Intercept(func(nifitest.Request) nifitest.Fault { return tt.fault })
			status, _, err := r.send("nifi-1", "POST /tenants/users", creation(`{"identity":"`+name+`"}`))
			remove()
			r.Node("nifi-1").Configure(func(c *nifitest.NodeConfig) { c.APIBlocked = false })
			applied := slices.ContainsFunc(r.Access().Users, func(u nifitest.User) bool { return u.Identity == name })
			if status != tt.status || applied != tt.applied || (err != nil) != (tt.status == 0) {
				t.Errorf("%s: status %d, error %v, applied %t; want %d, applied %t", name, status, err, applied, tt.status, tt.applied)
			}
			if log := r.Requests(); len(log) != 1 || log[0].Status != tt.status {
				t.Errorf("%s: logged %+v, want one request with status %d", name, log, tt.status)
			}
		}
	})
}

func TestInterceptorSeesTheRequestAndMayRemoveItself(t *testing.T) {
	simulate(t, nifitest.Config{}, func(t *testing.T, r *rig) {
		start := time.Now()
		var seen []nifitest.Request
		var remove func()
		remove = r.Intercept(func(request nifitest.Request) nifitest.Fault {
			seen = append(seen, request)
			remove()
			return nifitest.Fault{Delay: time.Minute, Do: func() { r.expect("nifi-0", list, "", 200) }}
		})
		r.expect("nifi-1", "GET /tenants/search-results?q=a", "", 200)
		want := []nifitest.Request{{Time: start, Node: "nifi-1", Identity: nifitest.Admin, Method: "GET", Path: "/tenants/search-results", Query: "q=a"}}
		if diff := cmp.Diff(want, seen); diff != "" || time.Since(start) != time.Minute {
			t.Errorf("after %v, the interceptor saw (-want +got):\n%s", time.Since(start), diff)
		}
	})
}

func TestKilledNodeIsSilentUntilStarted(t *testing.T) {
	onBothTransports(t, func(t *testing.T, r *rig) {
		r.Node("nifi-2").Kill()
		if status, _, err := r.send("nifi-2", "GET /flow/about", ""); err == nil || len(r.Requests()) != 0 {
			t.Errorf("a dead node answered %d, and logged %v", status, r.Requests())
		}
		must(t, r.Node("nifi-2").Start())
		r.expect("nifi-2", "GET /flow/about", "", 200)
	})
}

func TestCredentials(t *testing.T) {
	if _, err := newRig(t, nifitest.Config{}).Credentials(nifitest.Admin); err == nil {
		t.Error("a cluster in memory has PEM files")
	}
	r := newRig(t, nifitest.Config{TLSDir: t.TempDir()})
	for identity, subject := range map[string]string{"CN=alice, OU=Data": "CN=alice,OU=Data", "../zoë@example.com": "CN=../zoë@example.com"} {
		files, err := r.Credentials(identity)
		must(t, err)
		pair, err := tls.LoadX509KeyPair(files.CertFile, files.KeyFile)
		must(t, err)
		authority, err := os.ReadFile(files.CAFile)
		must(t, err)
		config := &tls.Config{RootCAs: x509.NewCertPool(), Certificates: []tls.Certificate{pair}}
		config.RootCAs.AppendCertsFromPEM(authority)

		r.ClearRequests()
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, r.URLs()[1]+"/nifi-api/flow/about", nil)
		must(t, err)
		response, err := (&http.Transport{TLSClientConfig: config, DisableKeepAlives: true}).RoundTrip(request)
		must(t, err)
		must(t, response.Body.Close())
		if got := r.Requests()[0].Identity; got != identity || pair.Leaf.Subject.String() != subject {
			t.Errorf("the certificate for %q is seen as %q, with subject %s", identity, got, pair.Leaf.Subject)
		}
	}
	if _, _, err := r.as("").send("nifi-0", "GET /flow/about", ""); err == nil {
		t.Error("without a login provider, the handshake did not demand a certificate")
	}
}
