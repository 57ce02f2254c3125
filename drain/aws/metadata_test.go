package aws_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/drain/aws"
	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/internal/test/fakeaws"
	"github.com/nifikit/nifikit/internal/test/fakecloud"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sources returns the sources of a metadata service by their signal.
func sources(url string, opts aws.MetadataOptions) map[aws.Signal]notice.Source {
	bySignal := map[aws.Signal]notice.Source{}
	for _, source := range must(aws.NewMetadata(url, opts)).Sources() {
		bySignal[aws.Signal(strings.TrimPrefix(source.Name(), "metadata/"))] = source
	}
	return bySignal
}

// poll returns a line for each notice and each error.
func poll(t *testing.T, source notice.Source) string {
	t.Helper()
	messages, err := source.Poll(t.Context())
	if err != nil {
		return "failed: " + err.Error()
	}
	var lines []string
	for _, message := range messages {
		for _, n := range message.Notices {
			line := string(n.Kind) + " " + n.ID
			if !n.Deadline.IsZero() {
				line += " by " + n.Deadline.Format(time.DateTime)
			}
			if n.Machine != instance || !n.Time.IsZero() {
				t.Errorf("notice %+v: want the instance's id and no time", n)
			}
			lines = append(lines, line)
		}
		if message.Err != nil {
			lines = append(lines, "unreadable")
		}
	}
	return strings.Join(lines, "; ")
}

func scheduled(events ...string) string {
	var entries []string
	for _, event := range events {
		f := strings.Fields(event)
		entries = append(entries, `{"EventId":"`+f[0]+`","Code":"`+f[1]+`","State":"`+f[2]+`","NotBefore":"4 Mar 2026 05:06:07 GMT"}`)
	}
	return "[" + strings.Join(entries, ",") + "]"
}

// Each case shows its bodies in turn to one source.
func TestSignals(t *testing.T) {
	const by = " by 2026-03-04 05:06:07"
	for _, tt := range []struct {
		signal aws.Signal
		path   string
		polls  [][2]string
	}{
		{aws.SignalSpot, fakeaws.SpotPath, [][2]string{
			{"", ""},
			{`{"action":"terminate","time":"2026-03-04T05:06:07Z"}`, "termination spot" + by},
			{`{"action":"stop","time":"2026-03-04T05:06:08Z"}`, "termination spot by 2026-03-04 05:06:08"},
			{`<html>`, "unreadable"},
			{`{"action":"dance","time":"2026-03-04T05:06:07Z"}`, "unreadable"},
			{`{"action":"stop"}`, "unreadable"},
			{"", "withdrawal spot"},
			{"", ""},
		}},
		{aws.SignalRebalance, fakeaws.RebalancePath, [][2]string{
			{`{}`, "unreadable"},
			{`{"noticeTime":"2026-03-04T05:06:07Z"}`, "advisory rebalance"},
		}},
		{aws.SignalMaintenance, fakeaws.MaintenancePath, [][2]string{
			{"[]", ""},
			{scheduled("a instance-stop active", "b system-reboot active"), "termination maintenance/a" + by + "; reboot maintenance/b" + by},
			{scheduled("c instance-retirement active", "d instance-stop odd"), "termination maintenance/c" + by + "; unreadable"},
			{scheduled("a instance-stop canceled", "c instance-retirement active"), "termination maintenance/c" + by + "; withdrawal maintenance/a; withdrawal maintenance/b"},
			{scheduled("c instance-retirement completed", "e system-maintenance active"), "reboot maintenance/e" + by + "; withdrawal maintenance/c"},
			{scheduled("e system-maintenance canceled", "f instance-stop odd"), "withdrawal maintenance/e; unreadable"},
		}},
		{aws.SignalTargetState, fakeaws.TargetStatePath, [][2]string{
			{"InService", ""},
			{"Warmed:Stopped\n", "termination target-state/Warmed:Stopped"},
			{"InService", "withdrawal target-state/Warmed:Stopped"},
			{"Standby", "advisory target-state/Standby"},
			{"Sideways", "unreadable"},
			{"Terminated", "termination target-state/Terminated; withdrawal target-state/Standby"},
			{strings.Repeat("x", 1<<17), "failed: read /latest/meta-data/autoscaling/target-lifecycle-state: the answer has more than 65536 bytes"},
			{"Terminated", "termination target-state/Terminated"},
		}},
	} {
		var service fakeaws.Metadata
		source := sources(fakecloud.Serve(t, &service), aws.MetadataOptions{})[tt.signal]
		for _, step := range tt.polls {
			service.Set(tt.path, step[0])
			if got := poll(t, source); got != step[1] {
				t.Errorf("%s shows %.100q:\n got %s\nwant %s", tt.signal, step[0], got, step[1])
			}
		}
	}
}

func TestIgnore(t *testing.T) {
	got := sources("http://127.0.0.1:1", aws.MetadataOptions{Ignore: []aws.Signal{aws.SignalRebalance}})
	if len(got) != 3 || got[aws.SignalRebalance] != nil {
		t.Errorf("sources = %v, want all but rebalance", got)
	}
}

func TestNewMetadata(t *testing.T) {
	url := fakecloud.Serve(t, new(fakeaws.Metadata))
	for _, endpoint := range []string{url + "/", " " + url + "/latest\n", url + "/latest/meta-data/"} {
		if id, err := must(aws.NewMetadata(endpoint, aws.MetadataOptions{})).InstanceID(t.Context()); id != instance {
			t.Errorf("%q: InstanceID = %q, %v", endpoint, id, err)
		}
	}
	for _, tt := range []struct {
		endpoint string
		opts     aws.MetadataOptions
		want     string
	}{
		{"", aws.MetadataOptions{}, "must be a URL"},
		{"127.0.0.1:1338", aws.MetadataOptions{}, "must be a URL"},
		{"http://user:secret@127.0.0.1", aws.MetadataOptions{}, "must be a URL"},
		{url, aws.MetadataOptions{Ignore: []aws.Signal{"zone"}}, `unknown signal "zone"`},
		{url, aws.MetadataOptions{Group: "nifi", Hook: "drain"}, "all three"},
	} {
		if _, err := aws.NewMetadata(tt.endpoint, tt.opts); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("NewMetadata(%q, %+v) = %v, want %q", tt.endpoint, tt.opts, err, tt.want)
		}
	}
}

func TestHookMayStartAfterTheMetadataFlips(t *testing.T) {
	var service fakeaws.Metadata
	var hooks fakeaws.Hooks
	service.Set(fakeaws.TargetStatePath, "Terminated")
	source := sources(fakecloud.Serve(t, &service), aws.MetadataOptions{Lifecycle: &hooks, Group: fakeaws.Group, Hook: fakeaws.Hook})[aws.SignalTargetState]
	hook := must(source.Poll(t.Context()))[0].Notices[0].Hook

	for _, err := range []error{hook.Renew(t.Context()), hook.Release(t.Context(), true)} {
		if err == nil || errors.Is(err, notice.ErrSettled) {
			t.Errorf("before the hook starts: %v, want an error to retry", err)
		}
	}
	hooks.Start(instance, fakeaws.Hook, time.Hour)
	if err := errors.Join(hook.Renew(t.Context()), hook.Release(t.Context(), true)); err != nil {
		t.Fatal(err)
	}
	if err := hook.Renew(t.Context()); !errors.Is(err, notice.ErrSettled) {
		t.Errorf("after the hook: %v, want ErrSettled", err)
	}
}

// A zone rebalance shows in the target state alone.
func TestZoneRebalanceDrainsOnceWithDefaultSettings(t *testing.T) {
	t.Parallel()
	var service fakeaws.Metadata
	service.Set(fakeaws.TargetStatePath, "Terminated")
	cluster := must(nifitest.New(nifitest.Config{}))
	cluster.Node("nifi-2").Enqueue(100)

	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var outcomes []notice.Outcome
	handler := must(notice.NewHandler(
		must(cluster.Client()),
		must(aws.NewMetadata(fakecloud.Serve(t, &service), aws.MetadataOptions{})).Sources(),
		func(context.Context, string) (notice.Machine, error) {
			return notice.Machine{Ours: true, Names: []string{"nifi-2"}}, nil
		},
		notice.Options{OnEvent: func(e notice.Event) {
			if e.Kind == notice.EventFinished {
				outcomes = append(outcomes, e.Outcome)
				stop()
			}
		}}))
	if err := handler.Run(ctx); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]notice.Outcome{notice.OutcomeDrained}, outcomes); diff != "" {
		t.Errorf("outcomes (-want +got):\n%s", diff)
	}
	if node := cluster.Node("nifi-2").Status(); node.State != "" || node.FlowFiles != 0 || service.Reads(fakeaws.TargetStatePath) < 2 {
		t.Errorf("after %d polls: %+v", service.Reads(fakeaws.TargetStatePath), node)
	}
}
