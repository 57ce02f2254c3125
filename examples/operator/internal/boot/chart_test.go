//go:build realnifi && linux

package boot

import (
	"os"
	"strings"
	"testing"
)

// optIn asks for the tests that take many minutes.
const optIn = "NIFI_TEST_OPERATOR"

func onRequest(t *testing.T) {
	if os.Getenv(optIn) == "" {
		t.Skipf("takes many minutes: set %s=1", optIn)
	}
}

// Without optIn, the pods neither restart nor grow in number.
func TestRealNiFiChart(t *testing.T) {
	w := newWorld(t, false)
	r := w.installWithIssuer("route: {host: nifi.example.com}\nsnapshots: {schedule: '* * * * *'}")
	carol := w.admin("nifi-0").create("/tenants/users", `{"identity": "CN=carol"}`)
	r.applySpec()

	// What a proxy would send for the route, to where the route's Service leads.
	check(t, caller{w: w, name: "alice", pod: "nifi-2", host: "nifi.example.com"}.get("/flow/status", nil))
	service := w.run("kubectl -n nifi get ingress nifi-ui -o jsonpath='{..backend.service.name}'")
	w.await("the route's Service has every pod", func() error {
		return equal(strings.Count(w.run("kubectl -n nifi get endpointslices -l kubernetes.io/service-name="+service+" -o jsonpath='{..conditions.ready}'"), "true"), 3)
	})

	if os.Getenv(optIn) != "" {
		r.restartWiped("CN=carol", carol)
		r.scale(4)
	}
	r.renewCertificates()
	r.scale(2)
}

func TestRealNiFiDrainOnStopWithGivenSecrets(t *testing.T) {
	onRequest(t)
	w := newWorld(t, false)
	node := w.issuer.issue(certificate{CommonName: "nifi-node", DNSNames: []string{"*" + domain}, Usages: []string{"server auth", "client auth"}}, password)
	w.createSecret("nifi-node", files{"keystore.p12": node["keystore.p12"], "truststore.p12": node["truststore.p12"],
		"password": []byte(password), "sensitive-props-key": []byte(password)})
	w.createSecret("nifi-admin", w.issuer.issue(certificate{CommonName: "admin", Usages: []string{"client auth"}}, ""))
	r := w.install(2, "drainOnStop: true")

	w.run("kubectl -n nifi delete pvc data-nifi-1 --wait=false; kubectl -n nifi delete pod nifi-1")
	check(t, r.countFlowFiles())
	r.settle("the pod is back on a new volume")
}
