package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/examples/internal/cli/clitest"
	"github.com/nifikit/nifikit/examples/operator/api/v1alpha1"
	"github.com/nifikit/nifikit/examples/operator/internal/testenv"
)

// prelude makes kubectl strict: it refuses unknown fields by default, and here
// warnings too. These commands cannot run as they are, and are checked instead:
//
//   - docker build needs a daemon and a registry. Its Dockerfile must exist, and
//     a manifest must use its tag. Other tests run the Dockerfile's build step.
//   - helm's hooks need pods, and are left out. Package boot runs them.
//   - kubectl wait needs controllers. kubectl judges its flags, and the object must exist.
//   - go test needs five real nodes and many minutes. It must select a test.
const prelude = `
docker() { test "$1 $2 $4 $6" = "build -f -t ." && test -f "$3" && grep -rqx " *image: $5" "${3%/*}"; }
go() { (unset NIFI_TEST_OPERATOR; cd -P examples/.. && command go "$@" -list "$(echo "$*" | sed 's/.* -run //; s/ .*//')") | grep -q ^Test; }
helm() { command helm "$@" --no-hooks; }
kubectl() {
	case " $* " in
	*" wait "*) command kubectl "$@" --help >/dev/null; for object; do :; done; command kubectl "$1" "$2" get "$object" ;;
	*" create namespace "*) command kubectl "$@"; command kubectl label namespace "$3" pod-security.kubernetes.io/warn=restricted ;;
	*) command kubectl --warnings-as-errors "$@" ;;
	esac
}
`

var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")

// The pages share a namespace, as the operator's builds on the recipe's.
func TestREADMEs(t *testing.T) {
	server := testenv.Shared(t)
	home := t.TempDir()
	check(t, os.Symlink(testenv.Path("examples"), filepath.Join(home, "examples")))
	for _, file := range strings.Fields("keystore.p12 truststore.p12 password sensitive-props-key ca.crt tls.crt tls.key") {
		check(t, os.WriteFile(filepath.Join(home, file), []byte("x"), 0o600))
	}
	values := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(read(t, "examples/kubernetes/README.md"))[1]
	check(t, os.WriteFile(filepath.Join(home, "values.yaml"), []byte(values), 0o600))
	for _, page := range []string{"examples/kubernetes/README.md", "examples/kubernetes/upgrades.md", "examples/kubernetes/plain.md", "examples/operator/README.md"} {
		if strings.HasSuffix(page, "plain.md") { // an alternative to the pages before
			server.Run(t, "helm -n nifi uninstall nifi; kubectl -n nifi delete secret nifi-node")
		}
		if strings.HasSuffix(page, "upgrades.md") {
			server.Run(t, "helm upgrade nifi examples/kubernetes/chart -n nifi --reuse-values --no-hooks --set replicas=5")
		}
		blocks := shellBlock.FindAllStringSubmatch(read(t, page), -1)
		if len(blocks) == 0 {
			t.Fatalf("%s: no commands found", page)
		}
		for _, block := range blocks {
			// A failure to the left of && would not end the script.
			server.Run(t, fmt.Sprintf("cd '%s'%s%s", home, prelude, strings.ReplaceAll(block[1], "&&\n", "\n")))
		}
		if strings.HasSuffix(page, "upgrades.md") {
			var set appsv1.StatefulSet
			if get(t, server, "nifi", &set); *set.Spec.Replicas != 5 {
				t.Errorf("%s took the count from 5 to %d without a drain", page, *set.Spec.Replicas)
			}
		}
	}

	t.Run("NiFi's pods may elect leaders and keep state", func(t *testing.T) {
		var set appsv1.StatefulSet
		get(t, server, "nifi", &set)
		server.Run(t, "sh examples/operator/testdata/nifi-calls.sh "+set.Spec.Template.Spec.ServiceAccountName)
	})
	t.Run("the operator takes the flags in its Deployment", func(t *testing.T) {
		var deployment appsv1.Deployment
		get(t, server, "nifi-operator", &deployment)
		if got := clitest.Run(t, parseOnly, deployment.Spec.Template.Spec.Containers[0].Command[1:]...); got.Status != 0 {
			t.Error(got.Stderr)
		}
	})
	t.Run("the specs are valid", func(t *testing.T) {
		var (
			configMap corev1.ConfigMap
			cluster   v1alpha1.NiFiCluster
		)
		get(t, server, "nifi-access", &configMap)
		get(t, server, "nifi", &cluster)
		_, err := authorizer.ParseSpec([]byte(configMap.Data["spec.yaml"]))
		check(t, err)
		check(t, cluster.Spec.Access.Validate())
	})
	t.Run("applying again keeps the replica count", func(t *testing.T) {
		server.Run(t, "kubectl -n nifi scale statefulset nifi --replicas 7; kubectl apply -f examples/kubernetes/cluster")
		var set appsv1.StatefulSet
		if get(t, server, "nifi", &set); *set.Spec.Replicas != 7 {
			t.Errorf("%d replicas, want 7", *set.Spec.Replicas)
		}
	})
}

func TestTheSchemaRefusesMistakes(t *testing.T) {
	server := testenv.Shared(t)
	sample := read(t, "examples/operator/config/sample.yaml")
	for _, tt := range []struct{ old, new, want string }{
		{"replicas: 3", "replicas: 0", "spec.replicas"},
		{"replicas: 3", "replicas: 3\n  autoscale: {min: 4, max: 2}", "max must not be below min"},
		{"replicas: 3", "replicas: 3\n  autoscale: {min: 0, max: 2}", "spec.autoscale.min"},
		{"replicas: 3", "replicas: 3\n  rebalance: {}", "whose FlowFiles may move"},
		{"size: 50Gi", "size: 50 GB", "spec.storage.size"},
		{"{name: nifi}", "{name: ni.fi}", "host names"},
		{"roles:", "role:", `unknown field "spec.access.users[0].role"`},
		{"action: read", "action: view", `Unsupported value: "view"`},
		{`identity: "CN=admin"`, "identity: no", "must be of type string"},
	} {
		cmd := server.Shell(t, "kubectl create --dry-run=server -f -")
		cmd.Stdin = strings.NewReader(strings.Replace(sample, tt.old, tt.new, 1))
		if output, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(output), tt.want) {
			t.Errorf("%s: %v, %s; want a refusal with %q", tt.new, err, output, tt.want)
		}
	}
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(testenv.Path(path...))
	check(t, err)
	return string(data)
}

func get(t *testing.T, server *testenv.Server, name string, object client.Object) {
	t.Helper()
	check(t, server.Client.Get(t.Context(), client.ObjectKey{Namespace: "nifi", Name: name}, object))
}
