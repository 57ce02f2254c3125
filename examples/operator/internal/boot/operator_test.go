//go:build realnifi && linux

package boot

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestRealNiFiOperator(t *testing.T) {
	onRequest(t)
	w := newWorld(t, true)
	w.run(`cd examples/operator/config; kubectl -n nifi apply -f rbac.yaml -f deployment.yaml -f evictions.yaml
		kubectl -n nifi patch deployment nifi-operator --patch-file evictions-patch.yaml`)
	w.run(fmt.Sprintf(`kubectl patch validatingwebhookconfiguration nifi-operator --type json -p '[{"op": "add", "path": "/webhooks/0/clientConfig/caBundle", "value": %q}]'`,
		base64.StdEncoding.EncodeToString(w.issuer.pem()))) // as cert-manager would
	r := w.installWithIssuer("operator: {enabled: true, spec: {drainOnDisruption: {}}}")

	carol := w.admin("nifi-0").create("/tenants/users", `{"identity": "CN=carol"}`)
	r.applySpec()
	r.restartWiped("CN=carol", carol)
	r.taintMachineOf("nifi-2")
	r.drainMachineOf("nifi-1")
	r.scale(4)
	r.renewCertificates()
	r.scale(2)
}

// drainMachineOf runs kubectl drain, first as a dry run.
func (r *release) drainMachineOf(name string) {
	old := r.pod(name)
	drain := fmt.Sprintf("kubectl drain %s --delete-emptydir-data --timeout %s", old.Spec.NodeName, patience)
	if output := r.run(drain + " --dry-run=server"); !strings.Contains(output, "would be drained first") {
		r.Errorf("the dry run did not reach the webhook:\n%s", output)
	}
	check(r.T, equal(fmt.Sprint(r.pod(name).UID, r.pod(name).Annotations), fmt.Sprint(old.UID, old.Annotations)))
	r.settle("the dry run has changed nothing")

	output := r.run(drain)
	r.Log(output)
	// The pod and its volume are gone, so only an offload can have kept the count.
	check(r.T, errors.Join(equal(strings.Contains(output, "will retry"), true), r.countFlowFiles()))
	r.settle("the pod is back")
	if moved := r.pod(name); moved.UID == old.UID || moved.Spec.NodeName == old.Spec.NodeName {
		r.Fatalf("%s is still on %s", name, old.Spec.NodeName)
	}
	r.run("kubectl uncordon " + old.Spec.NodeName)
}

func (r *release) taintMachineOf(name string) {
	old := r.pod(name)
	taint := "kubectl taint node " + old.Spec.NodeName + " karpenter.sh/disrupted:NoSchedule"
	r.run(taint)
	r.await("the tainted machine's pod is gone", func() error { return equal(r.pod(name).UID == old.UID, false) })
	check(r.T, r.countFlowFiles())
	r.settle("the pod is back")
	r.run(taint + "-")
}
