package aws_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/drain/aws"
	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/internal/test/fakeaws"
)

const instance = fakeaws.Instance

func issued() time.Time { return time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC) }

type form struct {
	body string
	want aws.Message
}

// forms holds a message of every kind that Parse accepts.
func forms() map[string]form {
	at, start := issued(), issued().Add(48*time.Hour)
	one := func(kind notice.Kind, id, cause string, deadline time.Time) aws.Message {
		return aws.Message{Notices: []notice.Notice{{Kind: kind, Machine: instance, ID: id, Cause: cause, Time: at, Deadline: deadline}}}
	}
	action := aws.LifecycleAction{Group: "nifi", Hook: "drain", Instance: instance, Token: "t"}
	hook := one(notice.KindTermination, "lifecycle/drain/t", "lifecycle hook drain", time.Time{})
	hook.Action = &action
	health := func(kind notice.Kind, code string) aws.Message {
		return one(kind, "maintenance/arn:"+code, "maintenance "+code, start)
	}
	spot, retirement := fakeaws.Spot(instance, at), fakeaws.Health(instance, fakeaws.Retirement, "upcoming", at, start)
	launch := strings.NewReplacer("TERMINATING", "LAUNCHING", "Instance-terminate", "Instance-launch").Replace
	swap := func(s, old, replacement string) string { return strings.Replace(s, old, replacement, 1) }

	return map[string]form{
		"hook through EventBridge": {fakeaws.Lifecycle(action, at), hook},
		"hook directly":            {fakeaws.DirectLifecycle(action, at), hook},
		"launch":                   {launch(fakeaws.Lifecycle(action, at)), aws.Message{}},
		"launch directly":          {launch(fakeaws.DirectLifecycle(action, at)), aws.Message{}},
		"test":                     {fakeaws.TestMessage, aws.Message{}},

		"spot":           {spot, one(notice.KindTermination, "spot", "spot interruption", at.Add(2*time.Minute))},
		"spot elsewhere": {swap(spot, "05:06:07Z", "06:06:07.000+01:00"), one(notice.KindTermination, "spot", "spot interruption", at.Add(2*time.Minute))},
		"hibernation":    {swap(spot, "terminate", "hibernate"), one(notice.KindTermination, "spot", "spot interruption", at)},
		"reservation": {
			swap(spot, "Spot", "Capacity Reservation"),
			one(notice.KindTermination, "reservation", "capacity reservation interruption", at.Add(2*time.Minute)),
		},
		"rebalance": {fakeaws.Rebalance(instance, at), one(notice.KindAdvisory, "rebalance", "spot rebalance recommendation", time.Time{})},

		"running":       {fakeaws.StateChange(instance, "running", at), aws.Message{}},
		"shutting down": {fakeaws.StateChange(instance, "shutting-down", at), one(notice.KindTermination, "state/shutting-down", "instance shutting-down", at)},
		"stopped":       {fakeaws.StateChange(instance, "stopped", at), one(notice.KindGone, "state/stopped", "instance stopped", at)},

		"retirement":       {retirement, health(notice.KindTermination, fakeaws.Retirement)},
		"reboot":           {fakeaws.Health(instance, fakeaws.Reboot, "open", at, start), health(notice.KindReboot, fakeaws.Reboot)},
		"new kind of work": {fakeaws.Health(instance, "AWS_EC2_NEW", "open", at, start), health(notice.KindAdvisory, "AWS_EC2_NEW")},
		"closed":           {swap(retirement, "upcoming", "closed"), health(notice.KindWithdrawal, fakeaws.Retirement)},
		"closed, no start": {swap(swap(retirement, "upcoming", "closed"), "startTime", "x"), one(notice.KindWithdrawal, "maintenance/arn:"+fakeaws.Retirement, "maintenance "+fakeaws.Retirement, time.Time{})},
		"resolved":         {swap(retirement, `"entityValue"`, `"status":"RESOLVED","entityValue"`), health(notice.KindWithdrawal, fakeaws.Retirement)},
		"entity as ARN":    {swap(retirement, instance, "arn:aws:ec2:eu-west-1:1:instance/"+instance), health(notice.KindTermination, fakeaws.Retirement)},
		"other entities":   {swap(retirement, "[{", `[{"entityValue":"vol-1"},{},{`), health(notice.KindTermination, fakeaws.Retirement)},
		"other service":    {swap(retirement, `"EC2"`, `"RDS"`), aws.Message{}},
		"other category":   {swap(retirement, "scheduledChange", "issue"), aws.Message{}},
	}
}

func TestParse(t *testing.T) {
	for name, tt := range forms() {
		for wrapping, body := range map[string]string{
			"bare":        tt.body,
			"SNS":         fakeaws.SNS(tt.body),
			"from a file": "\ufeff" + strings.ReplaceAll(tt.body, `,"`, ",\r\n\t\"") + "\r\n",
		} {
			got, err := aws.Parse([]byte(body))
			if diff := cmp.Diff(tt.want, got); err != nil || diff != "" {
				t.Errorf("%s, %s: error %v, (-want +got):\n%s", name, wrapping, err, diff)
			}
		}
	}
}

func TestParseGivesEachHealthEntityANotice(t *testing.T) {
	body := strings.Replace(fakeaws.Health("i-b", fakeaws.Retirement, "open", issued(), issued()), "[{", `[{"entityValue":"i-a","status":"RESOLVED"},{`, 1)
	message, err := aws.Parse([]byte(body))
	var got []string
	for _, n := range message.Notices {
		got = append(got, n.Machine+" "+string(n.Kind))
	}
	if diff := cmp.Diff([]string{"i-a withdrawal", "i-b termination"}, got); err != nil || diff != "" {
		t.Errorf("error %v, (-want +got):\n%s", err, diff)
	}
}

func refusals() map[string]string {
	all := forms()
	edit := func(name, old, replacement string) string {
		return strings.Replace(all[name].body, old, replacement, 1)
	}
	return map[string]string{
		"":                              "not the JSON",
		"[]":                            "not the JSON",
		"null":                          "neither an EventBridge event",
		all["spot"].body[:50]:           "not the JSON",
		all["spot"].body + "{}":         "not the JSON",
		strings.Repeat("[", 1<<19):      "not the JSON",
		strings.Repeat(" ", 1<<20+1):    "the limit is 1048576",
		fakeaws.SNS("hello"):            "inside the SNS notification",
		fakeaws.SNS(fakeaws.SNS("{}")):  `unknown kind of message "Notification"`,
		fakeaws.Spot("", issued()):      `"" is not an instance id`,
		fakeaws.Spot("i-a\n", issued()): `"i-a\n" is not an instance id`,

		`{"Type":"SubscriptionConfirmation"}`:                            `"SubscriptionConfirmation"`,
		edit("spot", "aws.ec2", "my.app"):                                `from "my.app"`,
		edit("spot", "Spot Instance", "Other"):                           "unknown kind",
		edit("spot", "2026-03-04T05:06:07Z", "yesterday"):                `"yesterday" is not a time`,
		edit("spot", "2026-03-04T05:06:07Z", ""):                         "has no time",
		edit("spot", `"detail":`, `"x":`):                                "not the JSON",
		edit("stopped", "stopped", "melted"):                             `state "melted"`,
		edit("hook directly", "TERMINATING", "X"):                        "unknown lifecycle transition",
		edit("hook directly", `"drain"`, `""`):                           "no hook",
		edit("hook through EventBridge", instance, ""):                   "not an instance id",
		edit("hook through EventBridge", `"detail":`, `"detail":1,"x":`): "not the JSON",
		edit("retirement", "eventArn", "x"):                              "no eventArn",
		edit("retirement", "startTime", "x"):                             "startTime",
	}
}

func TestParseRefuses(t *testing.T) {
	for body, want := range refusals() {
		got, err := aws.Parse([]byte(body))
		if err == nil || !strings.Contains(err.Error(), want) || len(got.Notices) > 0 || got.Action != nil {
			t.Errorf("Parse(%.100q) = %+v, %v; want only the error %q", body, got, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, tt := range forms() {
		f.Add([]byte(tt.body))
		f.Add([]byte(fakeaws.SNS(tt.body)))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		got, err := aws.Parse(body)
		if err != nil && (len(got.Notices) > 0 || got.Action != nil) {
			t.Fatalf("%+v came with the error %v", got, err)
		}
		if a := got.Action; a != nil && (len(got.Notices) != 1 || a.Instance != got.Notices[0].Machine || a.Group == "" || a.Hook == "") {
			t.Fatalf("the action %+v does not fit the notices %+v", a, got.Notices)
		}
		for _, n := range got.Notices {
			if n.Kind == "" || n.ID == "" || !strings.HasPrefix(n.Machine, "i-") || strings.ContainsAny(n.Machine, " \n/") {
				t.Fatalf("unusable notice %+v", n)
			}
		}
	})
}
