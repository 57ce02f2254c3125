package main

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/drain/aws"
	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/cli/clitest"
	"github.com/nifikit/nifikit/internal/test/fakeaws"
	"github.com/nifikit/nifikit/internal/test/fakecloud"
)

// submatches returns the first group of each match, sorted and without repeats.
func submatches(pattern string, texts ...string) []string {
	var found []string
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(strings.Join(texts, "\n"), -1) {
		found = append(found, m[1])
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func readme() string { return string(must(os.ReadFile("README.md"))) }

// decodeBlocks decodes the README's JSON blocks that have the given key.
func decodeBlocks[T any](t *testing.T, key string) (values []T) {
	for _, block := range submatches("(?s)```json\\s(.*?)```", readme()) {
		var value T
		if !strings.Contains(block, `"`+key+`"`) {
			continue
		}
		if err := json.Unmarshal([]byte(block), &value); err != nil {
			t.Fatalf("%v in\n%s", err, block)
		}
		values = append(values, value)
	}
	return values
}

// stopAt calls stop once a text has been written.
type stopAt struct {
	io.Writer
	text string
	stop func()
}

func (s stopAt) Write(p []byte) (int, error) {
	if strings.Contains(string(p), s.text) {
		s.stop()
	}
	return s.Writer.Write(p)
}

func TestREADMECommands(t *testing.T) {
	c, _ := newCluster(t)
	a := startAccount(t)
	a.createGroup(&decodeBlocks[autoscaling.PutLifecycleHookInput](t, "HeartbeatTimeout")[0])
	var metadata fakeaws.Metadata
	metadata.Set(fakeaws.TargetStatePath, "Terminated")
	variables := strings.NewReplacer("$METADATA", fakecloud.Serve(t, &metadata), "$QUEUE_URL", a.queue, "$LISTEN", "127.0.0.1:0",
		"$GCP", fakecloud.Serve(t, new(fakecloud.GCP)), "$AZURE", fakecloud.Serve(t, new(fakecloud.Azure)))

	untilIdle := func(ctx context.Context, env cli.Env) error {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		env.Stdout = stopAt{env.Stdout, " drained ", stop}
		if slices.Contains(env.Args, "-queue") {
			env.Stderr = stopAt{env.Stderr, "msg=gap", stop}
		}
		return run(ctx, env)
	}
	clitest.RunREADME(t, "README.md", map[string]cli.Program{"terminator": untilIdle}, func(s string) string { return variables.Replace(c.Expand(s)) })

	// The README's hook closes every gap that can be closed.
	got := clitest.Run(t, run, append(c.Flags, "-check", "-queue", a.queue, "-group", fakeaws.Group)...)
	if got.Status != cli.ExitDone || strings.Count(got.Stdout, "\n") != 1 || !strings.HasPrefix(got.Stdout, "gap: manual") {
		t.Errorf("%+v", got)
	}
}

func TestREADMERulesSendOnlyWhatIsUnderstood(t *testing.T) {
	const detail = `{"instance-id":"i-a","state":"stopped","LifecycleTransition":"autoscaling:EC2_INSTANCE_TERMINATING",
		"AutoScalingGroupName":"g","LifecycleHookName":"h","EC2InstanceId":"i-a","eventArn":"e","service":"EC2",
		"eventTypeCategory":"scheduledChange","startTime":"2026-03-04T05:06:07Z","affectedEntities":[{"entityValue":"i-a"}]}`
	kinds := 0
	for _, rule := range decodeBlocks[struct {
		Source []string `json:"source"`
		Kinds  []string `json:"detail-type"`
	}](t, "detail-type") {
		for _, kind := range rule.Kinds {
			kinds++
			body := `{"source":"` + rule.Source[0] + `","detail-type":"` + kind + `","time":"2026-03-04T05:06:07Z","detail":` + detail + `}`
			if message, err := aws.Parse([]byte(body)); len(message.Notices) != 1 {
				t.Errorf("%s: %+v, %v", kind, message, err)
			}
		}
	}
	if kinds != 6 {
		t.Errorf("the rules send %d kinds of event, want 6", kinds)
	}
}

func TestREADMEPolicyAllowsExactlyTheCallsThatAreMade(t *testing.T) {
	var code, allowed []string
	for _, file := range must(filepath.Glob("*.go")) {
		if !strings.HasSuffix(file, "_test.go") {
			code = append(code, string(must(os.ReadFile(file))))
		}
	}
	for _, statement := range decodeBlocks[struct{ Statement []struct{ Action []string } }](t, "Statement")[0].Statement {
		allowed = append(allowed, statement.Action...)
	}
	calls := strings.ReplaceAll(strings.Join(submatches(`&(\w+\.\w+)Input\{`, code...), " "), ".", ":")
	slices.Sort(allowed)
	if diff := cmp.Diff(strings.Fields(calls), allowed); diff != "" {
		t.Errorf("(-called +allowed):\n%s", diff)
	}
}

func TestREADMENamesEveryMetric(t *testing.T) {
	const name = `(terminator_\w+)`
	routes := newMonitor().routes(func() notice.Stats { return notice.Stats{LastPoll: map[string]time.Time{"queue": {}}} })
	if diff := cmp.Diff(submatches(name, get(routes, "/metrics").Body.String()), submatches(name, readme())); diff != "" {
		t.Errorf("(-served +documented):\n%s", diff)
	}
}
