package main

import (
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/cli/clitest"
	"github.com/nifikit/nifikit/internal/test/fakeaws"
	"github.com/nifikit/nifikit/internal/test/fakecloud"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// newCluster returns a simulated cluster, and the address of a node with data.
func newCluster(t *testing.T) (c clitest.Cluster, node string) {
	c = clitest.NewCluster(t, nifitest.Config{})
	c.Node("nifi-2").Enqueue(100)
	return c, c.Node("nifi-2").Status().Address
}

func wantOneDrain(t *testing.T, c clitest.Cluster) {
	t.Helper()
	writes := slices.DeleteFunc(c.Requests(), func(r nifitest.Request) bool { return r.Method == http.MethodGet })
	if node := c.Node("nifi-2").Status(); len(writes) != 3 || node.State != "" || node.FlowFiles != 0 {
		t.Errorf("node = %+v, after the writes %+v", node, writes)
	}
}

func TestOneDrain(t *testing.T) {
	for name, drain := range map[string]func(*testing.T, []string, string){
		"zone rebalance in the metadata": drainOnZoneRebalance,
		"repeated and late messages":     drainOnRepeatedNotices,
		"Compute Engine":                 onComputeEngine().drain,
		"Azure":                          onAzure().drain,
		"every signal of the mock at once": func(t *testing.T, connection []string, node string) {
			isolate(t, "")
			p := start(t, connection, "-metadata", startMetadataMock(t), "-node", node, "-poll", "20ms")
			p.untilResult()
			p.stop(mockInstance + " drained " + node)
			for _, cause := range []string{"spot interruption", "spot rebalance", "maintenance system-reboot", "target state"} {
				if log := p.stderr.String(); strings.Count(log, `cause="`+cause) != 1 {
					t.Errorf("want one notice of %s:\n%s", cause, log)
				}
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			c, node := newCluster(t)
			drain(t, c.Flags, node)
			wantOneDrain(t, c)
		})
	}
}

func TestSkipDiskCheck(t *testing.T) {
	c, node := newCluster(t)
	c.Node("nifi-0").Configure(func(c *nifitest.NodeConfig) { c.FreeDisk = 1 })
	var metadata fakeaws.Metadata
	metadata.Set(fakeaws.TargetStatePath, "Terminated")
	isolate(t, "")
	args := []string{"-metadata", fakecloud.Serve(t, &metadata), "-node", node}

	p := start(t, c.Flags, args...)
	p.until("the drain is blocked", func() bool { return strings.Contains(p.stderr.String(), "noSpace") })
	p.stop()
	p = start(t, c.Flags, append(args, "-skip-disk-check")...)
	p.untilResult()
	p.stop(fakeaws.Instance + " drained " + node)
}

func TestMetadataCompletesAHookThatStartsLate(t *testing.T) {
	c, node := newCluster(t)
	var metadata fakeaws.Metadata
	var hooks fakeaws.Hooks
	metadata.Set(fakeaws.TargetStatePath, "Warmed:Stopped")
	isolate(t, fakecloud.Serve(t, hookAPI(&hooks, http.NotFoundHandler())))
	p := start(t, c.Flags, "-metadata", fakecloud.Serve(t, &metadata), "-node", node, "-group", fakeaws.Group, "-hook", fakeaws.Hook)
	p.until("a heartbeat is refused", func() bool { return hooks.State(fakeaws.Instance, fakeaws.Hook).Calls > 0 })
	hooks.Start(fakeaws.Instance, fakeaws.Hook, time.Hour)
	p.until("the hook is completed", func() bool { return hooks.State(fakeaws.Instance, fakeaws.Hook).Result == "CONTINUE" })
	p.stop(fakeaws.Instance + " drained " + node)
	wantOneDrain(t, c)
}

func TestUndrainedInstanceInJSONAndMetrics(t *testing.T) {
	c, node := newCluster(t)
	c.Node("nifi-2").Configure(func(config *nifitest.NodeConfig) { config.OffloadBlocked = true })
	var metadata fakeaws.Metadata
	metadata.Set(fakeaws.TargetStatePath, "Terminated")
	isolate(t, "")
	p := start(t, c.Flags, "-metadata", fakecloud.Serve(t, &metadata), "-node", node, "-json", "-listen", "127.0.0.1:0", "-timeout", "3s", "-release-overdue")
	p.untilResult()

	var result notice.Event
	if err := json.Unmarshal([]byte(p.stdout.String()), &result); err != nil || result.Outcome != notice.OutcomeUndrained ||
		result.Machine != fakeaws.Instance || result.Nodes[0].Target.Address != node || result.Nodes[0].Progress.Left.FlowFiles != 100 {
		t.Errorf("result = %s, %v", &p.stdout, err)
	}
	address := regexp.MustCompile(`"address":"([^"]+)"`).FindStringSubmatch(p.stderr.String())[1]
	p.until("the metrics count the outcome", func() bool {
		response, err := http.Get("http://" + address + "/metrics")
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		return strings.Contains(string(must(io.ReadAll(response.Body))), `terminator_outcomes_total{outcome="undrained"} 1`)
	})
	p.stop(strings.TrimSpace(p.stdout.String()))
	if log := p.stderr.String(); !strings.Contains(log, `"level":"ERROR","msg":"overdue"`) {
		t.Errorf("no error about the overdue drain:\n%s", log)
	}
	if state := c.Node("nifi-2").Status().State; state == "" || state == nifi.Connected {
		t.Errorf("the node is %q, want it out of the flow but still a member", state)
	}
}

func TestBadUsage(t *testing.T) {
	c, _ := newCluster(t)
	isolate(t, "")
	local := fakecloud.Serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a source was polled") }))
	for args, want := range map[string]string{
		"":                                      "nothing to watch",
		"-metadata URL":                         "go together",
		"-queue URL -node n":                    "go together",
		"-queue URL -hook drain":                "need -metadata",
		"-metadata URL -node n -hook drain":     "exactly one -group",
		"-metadata URL -node n -instances i-=n": "needs -queue",
		"-metadata nowhere -node n":             "must be a URL",
		"-metadata URL -node n -ignore zone":    `unknown signal "zone"`,
		"-metadata URL -node n -reboots remove": "a reboot never removes",
		"-metadata URL -node n, ":               "a value is empty",
		"-metadata URL -node n -work-off -1s":   "must not be negative",
		"-metadata URL -node n -cloud google":   "use aws, gcp or azure",
		"-queue URL -cloud gcp":                 "for AWS only",
		"-metadata URL -node n -approve":        "needs -cloud azure",
		"-queue nifi":                           "not its name",
		"-queue URL -instances i-0abc=":         "not an instance id and a node",
		"-queue URL -instances nifi-2=i-0abc":   "not an instance id and a node",
		"-queue URL":                            "set AWS_REGION",
	} {
		got := clitest.Run(t, run, append(strings.Fields(strings.ReplaceAll(args, "URL", local)), c.Flags...)...)
		if got.Status != cli.ExitUsage || !strings.Contains(got.Stderr, want) {
			t.Errorf("%s: %+v, want %q", args, got, want)
		}
	}
}

func TestCheckFindsAMissingPermission(t *testing.T) {
	c, node := newCluster(t)
	isolate(t, "")
	c.Grant("CN=reader", nifi.ResourceFlow, nifi.Read)
	c.Grant("CN=reader", nifi.ResourceController, nifi.Read)
	reader := must(c.Credentials("CN=reader"))
	got := clitest.Run(t, run, "-url", c.URLs()[0], "-ca", reader.CAFile, "-cert", reader.CertFile, "-key", reader.KeyFile,
		"-check", "-json", "-metadata", fakecloud.Serve(t, new(fakeaws.Metadata)), "-node", node)
	var r report
	if err := json.Unmarshal([]byte(got.Stdout), &r); err != nil || got.Status != cli.ExitFailed ||
		!slices.Equal(r.Problems, []string{`"CN=reader" cannot drain: grant it write on /controller`}) {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestRegionComesFromTheQueueURL(t *testing.T) {
	isolate(t, "")
	if cfg, err := loadConfig(t.Context(), "https://sqs.ap-south-1.amazonaws.com/123456789012/nifi"); err != nil || cfg.Region != "ap-south-1" {
		t.Errorf("region = %q, %v", cfg.Region, err)
	}
}
