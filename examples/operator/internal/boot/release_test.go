//go:build realnifi && linux

package boot

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// testValues shorten the waits that only a large cluster needs, and do without Python.
const testValues = `
heap: 512m
python: false
properties:
  nifi.cluster.flow.election.max.wait.time: 15 secs
  nifi.cluster.protocol.heartbeat.interval: 2 sec
  nifi.cluster.protocol.heartbeat.missable.max: "20"
  nifi.cluster.node.read.timeout: 60 sec
  nifi.cluster.node.connection.timeout: 30 sec
  nifi.security.autoreload.interval: 2 secs
`

const flowFilesEach = 500

// A release is the chart, installed. Each step ends by counting the FlowFiles.
type release struct {
	*world
	replicas, flowFiles int
}

func (w *world) helm(command, values string) {
	w.Helper()
	w.run(fmt.Sprintf("helm %s nifi examples/kubernetes/chart -n nifi --timeout %s -f - <<'END'\n%s\nEND", command, patience, values))
}

func (w *world) install(replicas int, values string) *release {
	w.helm("install", fmt.Sprintf("%s%s\nreplicas: %d", testValues, values, replicas))
	r := &release{world: w, replicas: replicas}
	r.settle("the nodes form a cluster")
	w.await("the admin may open the flow", func() error { return w.admin("nifi-0").get("/process-groups/root", nil) })
	w.admin("nifi-0").enqueue(flowFilesEach)
	r.flowFiles = replicas * flowFilesEach
	w.await("FlowFiles are queued", r.countFlowFiles)
	return r
}

// installWithIssuer leaves the certificates to the stand-in for cert-manager.
func (w *world) installWithIssuer(values string) *release {
	w.createSecret("nifi-node", files{"password": []byte(password), "sensitive-props-key": []byte(password)})
	return w.install(3, "certificates: {issuerRef: {name: test}}\n"+values)
}

func (r *release) upgrade(values string) { r.helm("upgrade --reuse-values", values) }

func (r *release) pods() (names []string) {
	for i := range r.replicas {
		names = append(names, fmt.Sprint("nifi-", i))
	}
	return names
}

// settle waits until exactly the wanted pods are there, ready and connected.
func (r *release) settle(what string) {
	r.Helper()
	r.await(what, func() error {
		for _, name := range r.pods() {
			pod := r.pod(name)
			ready := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
				return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
			})
			if !ready || pod.DeletionTimestamp != nil {
				return fmt.Errorf("%s is not ready", name)
			}
		}
		members, err := r.admin("nifi-0").members()
		return errors.Join(err, equal(members, strings.Join(r.pods(), "=CONNECTED ")+"=CONNECTED"), equal(r.pod(fmt.Sprint("nifi-", r.replicas)).Name, ""))
	})
	check(r.T, r.countFlowFiles())
}

func (r *release) countFlowFiles() error {
	queued, err := r.admin("nifi-0").queued()
	if err = errors.Join(err, equal(queued, r.flowFiles)); err != nil {
		return fmt.Errorf("FlowFiles: %w", err)
	}
	return nil
}

func (r *release) scale(replicas int) {
	r.replicas = replicas
	r.upgrade(fmt.Sprint("replicas: ", replicas))
	r.settle(fmt.Sprintf("the cluster has %d nodes", replicas))
}

func (r *release) applySpec() {
	alice := caller{w: r.world, name: "alice", pod: "nifi-1"}
	if err := alice.get("/process-groups/root", nil); err == nil || !strings.Contains(err.Error(), "403") {
		r.Fatalf("before the spec, alice got %v", err)
	}
	r.upgrade("access: {users: [{identity: CN=alice}], groups: [{name: analysts, members: [CN=alice], roles: [reader]}]}")
	r.await("the spec lets alice in", func() error { return alice.get("/process-groups/root", nil) })
	r.settle("all nodes are still there")
}

// restartWiped stops all pods at once with their users and policies gone. A user
// who is in no spec must come back from the snapshot, under the same id.
func (r *release) restartWiped(identity, id string) {
	r.await("a snapshot has "+identity, func() error {
		snapshot := r.run(`kubectl -n nifi get secret nifi-snapshot --ignore-not-found -o go-template='{{index .data "snapshot.json" | base64decode}}'`)
		return equal(strings.Contains(snapshot, id), true)
	})
	for _, name := range []string{"users.xml", "authorizations.xml"} {
		paths := must(filepath.Glob(filepath.Join(r.kubelet.dir, "claims", "*", "conf", name)))
		check(r.T, equal(len(paths), r.replicas))
		for _, path := range paths {
			check(r.T, os.Truncate(path, 0))
		}
	}
	r.run("kubectl -n nifi delete pod " + strings.Join(r.pods(), " "))
	r.settle("all pods have restarted")
	for _, pod := range r.pods() {
		restored, err := r.admin(pod).userID(identity)
		check(r.T, errors.Join(err, equal(restored, id)))
	}
}

// renewCertificates asks every node all the while. No request may fail, and no pod restart.
func (r *release) renewCertificates() {
	served := func(pod string) string {
		serial, err := r.admin(pod).do(http.MethodGet, "/flow/status", "", nil)
		check(r.T, err)
		return serial
	}
	old, pods := served("nifi-0"), r.run("kubectl -n nifi get pods -l app.kubernetes.io/name=nifi -o jsonpath='{..metadata.uid}'")
	check(r.T, r.issuer.issueAll(r.Context(), r.kube, true))
	r.await("every node serves the renewed certificate", func() (err error) {
		for _, pod := range r.pods() {
			if served(pod) == old {
				err = fmt.Errorf("%s serves the old one", pod)
			}
		}
		return err
	})
	check(r.T, equal(r.run("kubectl -n nifi get pods -l app.kubernetes.io/name=nifi -o jsonpath='{..metadata.uid}'"), pods))
	r.settle("all nodes are still there")
}
