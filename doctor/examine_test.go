package doctor_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/doctor"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// A patient is a simulated cluster, and how the admin connects to it.
type patient struct {
	*nifitest.Cluster
	t    *testing.T
	urls []string
	opts doctor.Options
}

func newPatient(t *testing.T, config nifitest.Config) *patient {
	config.TLSDir = t.TempDir()
	p := &patient{Cluster: nifitest.NewForTest(t, config), t: t}
	p.urls = p.URLs()[:1]
	p.connectAs(nifitest.Admin)
	return p
}

func (p *patient) credentials(identity string) nifitest.Credentials {
	credentials, err := p.Credentials(identity)
	if err != nil {
		p.t.Fatal(err)
	}
	return credentials
}

func (p *patient) connectAs(identity string) {
	credentials := p.credentials(identity)
	p.with(nifi.WithCAFile(credentials.CAFile), nifi.WithCertificateFiles(credentials.CertFile, credentials.KeyFile))
}

func (p *patient) with(opts ...nifi.Option) { p.opts.Client = append(p.opts.Client, opts...) }

// problems returns a line for each failure and warning.
func (p *patient) problems() (doctor.Report, []string) {
	p.t.Helper()
	report, err := doctor.Examine(p.t.Context(), p.urls, p.opts)
	if err != nil {
		p.t.Fatal(err)
	}
	var lines []string
	for _, c := range report.Checks {
		if c.Outcome != doctor.Failed && c.Outcome != doctor.Warning {
			continue
		}
		if c.Fix == "" {
			p.t.Errorf("%s has no fix", c)
		}
		lines = append(lines, string(c.Outcome)+" "+c.String()+" => "+c.Fix)
	}
	return report, lines
}

func TestHealthy(t *testing.T) {
	t.Parallel()
	for _, config := range []nifitest.Config{{}, {Version: "1.28.1"}, {Standalone: true}} {
		p := newPatient(t, config)
		p.urls = p.URLs()
		p.ClearRequests()
		report, problems := p.problems()
		if !report.Healthy() || len(problems) > 0 {
			t.Errorf("%+v: %q", config, problems)
		}
		passed := map[doctor.Kind]int{}
		for _, c := range report.Checks {
			if c.Outcome == doctor.OK {
				passed[c.Kind]++
			}
		}
		if n := len(p.urls); passed[doctor.KindTLS] != n || passed[doctor.KindIdentity] != 1 || (passed[doctor.KindRoute] == n) == config.Standalone {
			t.Errorf("%+v: passed %v", config, passed)
		}
		if slices.ContainsFunc(p.Requests(), func(r nifitest.Request) bool { return r.Method != http.MethodGet }) {
			t.Errorf("%+v: something was written", config)
		}
	}
}

func TestEachFaultIsNamedWithItsFix(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		cause func(p *patient)
		// want has words of the first problem, in order.
		want     []string
		problems int
	}{
		"name": {func(p *patient) {
			noDNS := &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("no server") }}
			p.with(nifi.WithHTTPClient(&http.Client{Transport: &http.Transport{DialContext: (&net.Dialer{Resolver: noDNS}).DialContext}}))
			p.urls = append([]string{"https://nifi.invalid:8443"}, p.urls...)
		}, []string{"failed name nifi.invalid:8443: lookup", "correct the host name"}, 1},
		"port": {func(p *patient) {
			gone := newPatient(p.t, nifitest.Config{Standalone: true})
			p.urls = append(gone.urls, p.urls...)
			_ = gone.Close()
		}, []string{"failed port", "refused", "start NiFi"}, 1},
		"authority": {func(p *patient) {
			p.with(nifi.WithCAFile(newPatient(p.t, nifitest.Config{}).credentials("CN=x").CAFile))
		}, []string{"failed tls", "unknown authority", "=> trust the node's authority"}, 1},
		"server name": {func(p *patient) { p.with(nifi.WithServerName("other")) }, []string{"failed tls", "other", "=> use a name in the node's certificate"}, 1},
		"path":        {func(p *patient) { p.urls[0] += "/elsewhere" }, []string{"failed api", "302", "=> this is not NiFi's API"}, 1},
		"stranger":    {func(p *patient) { p.connectAs("CN=stranger") }, []string{"failed identity", "403", "=> the caller needs read on /flow"}, 1},
		"no token": {func(p *patient) {
			p.urls = p.URLs()
			p.with(nifi.WithTokenFile("missing.jwt"))
		}, []string{"failed identity", "missing.jwt"}, 1},
		"foreign token": {func(p *patient) {
			p.with(nifi.WithTokenSource(func(context.Context) (string, error) { return "a.b.c", nil }))
		}, []string{"failed identity", "401", "does not know the token's issuer"}, 1},
		"permissions": {func(p *patient) {
			p.Grant("CN=watcher", nifi.ResourceFlow, nifi.Read)
			p.Grant("CN=watcher", "/controller", nifi.Read)
			p.connectAs("CN=watcher")
			p.opts.Jobs = []doctor.Job{doctor.JobNodes, doctor.JobDrain}
		}, []string{"failed permissions drain", `=> grant write on /controller to "CN=watcher"`}, 1},
		"optional permission": {func(p *patient) {
			p.Grant("CN=drainer", nifi.ResourceFlow, nifi.Read)
			p.Grant("CN=drainer", "/controller", nifi.Read)
			p.Grant("CN=drainer", "/controller", nifi.Write)
			p.connectAs("CN=drainer")
			p.opts.Jobs = []doctor.Job{doctor.JobDrain}
		}, []string{"warning permissions drain", "free disk", "=> grant read on /system"}, 1},
		"firewall": {func(p *patient) {
			p.Node("nifi-2").Configure(func(n *nifitest.NodeConfig) { n.APIBlocked = true })
		}, []string{"failed route", "CONNECTED", "open its port"}, 1},
		"stopped node": {func(p *patient) { p.Node("nifi-2").Stop() }, []string{"warning route", "DISCONNECTED", "start it"}, 1},
		"stale entry":  {func(p *patient) { p.Node("nifi-2").AddStaleEntry() }, []string{"warning route", "shares its address"}, 2},
		"one URL for all": {func(p *patient) {
			p.with(nifi.WithNodeURL(func(string) string { return p.urls[0] }))
		}, []string{"warning route", "CONNECTED", "shares its address", "=> ", "an address of its own"}, 3},
		"node without /proxy": {func(p *patient) {
			p.Node("nifi-2").Configure(func(n *nifitest.NodeConfig) { n.Identity = "CN=renamed" })
			p.urls = []string{p.URLs()[2], p.URLs()[0]}
		}, []string{"failed api", "403", "write on /proxy"}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPatient(t, nifitest.Config{})
			tt.cause(p)
			report, problems := p.problems()
			if len(problems) != tt.problems || report.Healthy() != strings.HasPrefix(tt.want[0], "warning") {
				t.Fatalf("healthy: %t, problems: %q", report.Healthy(), problems)
			}
			t.Log(problems[0])
			rest := problems[0]
			for _, words := range tt.want {
				var found bool
				if _, rest, found = strings.Cut(rest, words); !found {
					t.Fatalf("%q is missing from %q", words, problems[0])
				}
			}
		})
	}
}

func TestTwoUnsecuredNiFisAreNotOneCluster(t *testing.T) {
	t.Parallel()
	p := &patient{t: t}
	for _, root := range []string{"one", "two"} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"identity": "anonymous", "anonymous": true, "clusterSummary": {"clustered": false},
				"about": {"version": "1.19.1"}, "processGroupFlow": {"id": %q}}`, root)
		}))
		defer server.Close()
		p.urls = append(p.urls, server.URL)
	}
	_, problems := p.problems()
	for _, want := range []string{"not encrypted", "another flow", "warning identity", "failed version"} {
		if !strings.Contains(strings.Join(problems, "\n"), want) {
			t.Errorf("%q is missing from %q", want, problems)
		}
	}
}

func TestAWrongPasswordIsTriedOnce(t *testing.T) {
	t.Parallel()
	p := newPatient(t, nifitest.Config{Passwords: map[string]string{"alice": "right"}})
	p.urls = p.URLs()
	p.with(nifi.WithLogin("alice", "wrong"))
	p.ClearRequests()
	if _, problems := p.problems(); len(problems) != 1 || !strings.Contains(problems[0], "password") || len(p.Requests()) != 1 {
		t.Errorf("problems %q, after %+v", problems, p.Requests())
	}
}

func TestBadArgumentsAndInterruptionsAreErrors(t *testing.T) {
	t.Parallel()
	p := newPatient(t, nifitest.Config{})
	for _, urls := range [][]string{nil, {"nifi:8443"}} {
		if _, err := doctor.Examine(t.Context(), urls, p.opts); !errors.Is(err, nifi.ErrInvalid) {
			t.Errorf("%q: %v", urls, err)
		}
	}
	if _, err := doctor.Examine(t.Context(), p.urls, doctor.Options{Jobs: []doctor.Job{"drian"}}); !errors.Is(err, nifi.ErrInvalid) {
		t.Errorf("unknown job: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	p.opts.OnCheck = func(doctor.Check) { cancel() }
	if report, err := doctor.Examine(ctx, p.urls, p.opts); !errors.Is(err, context.Canceled) || !report.Healthy() {
		t.Errorf("interrupted: %+v, %v", report, err)
	}
}
