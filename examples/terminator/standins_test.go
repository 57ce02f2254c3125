package main

import (
	"encoding/xml"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	sqstypes "github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/nifikit/nifikit/drain/aws"
	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/internal/test/fakeaws"
	"github.com/nifikit/nifikit/internal/test/fakecloud"
	"github.com/nifikit/nifikit/internal/test/testcluster"
)

// mockInstance is the instance that amazon-ec2-metadata-mock describes.
const mockInstance = "i-1234567890abcdef0"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// isolate replaces the AWS settings of whoever runs the test. Without an
// endpoint there are no credentials, and any call to AWS fails the test.
func isolate(t *testing.T, endpoint string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	absent := filepath.Join(t.TempDir(), "absent")
	t.Setenv("AWS_CONFIG_FILE", absent)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", absent)
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	if endpoint == "" {
		endpoint = fakecloud.Serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("AWS was called") }))
	} else {
		t.Setenv("AWS_REGION", "eu-west-1")
		t.Setenv("AWS_ACCESS_KEY_ID", "test")
		t.Setenv("AWS_SECRET_ACCESS_KEY", "test")
	}
	t.Setenv("AWS_ENDPOINT_URL", endpoint)
}

// startStandIn runs a server from the PATH on a free loopback port, which
// replaces PORT in its arguments, and returns its URL.
func startStandIn(t *testing.T, program string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatalf("%s is not on the PATH, and CI must not skip its tests", program)
		}
		t.Skipf("%s is not on the PATH: see the README", program)
	}
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	address := listener.Addr().String()
	_ = listener.Close()
	_, port, _ := net.SplitHostPort(address)

	cmd := exec.Command(program, strings.Fields(strings.Replace(strings.Join(args, " "), "PORT", port, 1))...)
	cmd.Env = append(os.Environ(), "HOME="+t.TempDir(), "AWS_EC2_METADATA_DISABLED=true")
	var output transcript
	cmd.Stdout, cmd.Stderr = &output, &output
	wait := must(testcluster.Spawn(cmd))
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = wait()
	})
	eventually(t, program+" listens", &output, func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return "http://" + address
}

// startMetadataMock shows the signals of one of the mock's subcommands.
func startMetadataMock(t *testing.T, subcommand ...string) string {
	return startStandIn(t, "ec2-metadata-mock", append(subcommand, "--hostname", "127.0.0.1", "--port", "PORT", "--imdsv2")...)
}

// hookAPI speaks the two hook calls that moto lacks, and passes on the rest.
func hookAPI(hooks *fakeaws.Hooks, rest http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		form := peekForm(r)
		action := aws.LifecycleAction{
			Group: form.Get("AutoScalingGroupName"), Hook: form.Get("LifecycleHookName"),
			Instance: form.Get("InstanceId"), Token: form.Get("LifecycleActionToken"),
		}
		var err error
		switch call := form.Get("Action"); {
		case form.Has("LifecycleActionToken") && action.Token == "":
			err = errors.New("the token is too short")
		case call == "RecordLifecycleActionHeartbeat":
			err = hooks.Heartbeat(r.Context(), action)
		case call == "CompleteLifecycleAction":
			err = hooks.Complete(r.Context(), action, form.Get("LifecycleActionResult"))
		default:
			rest.ServeHTTP(w, r)
			return
		}
		if err == nil {
			fmt.Fprintf(w, "<%sResponse><%[1]sResult/></%[1]sResponse>", form.Get("Action"))
			return
		}
		message := err.Error()
		if errors.Is(err, notice.ErrSettled) {
			message = "No active Lifecycle Action found with instance ID " + action.Instance
		}
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, "<ErrorResponse><Error><Type>Sender</Type><Code>ValidationError</Code><Message>")
		_ = xml.EscapeText(w, []byte(message))
		fmt.Fprint(w, "</Message></Error></ErrorResponse>")
	}
}

// peekForm reads the form of a request, and leaves its body to be read again.
func peekForm(r *http.Request) url.Values {
	dump, _ := httputil.DumpRequest(r, true)
	_, body, _ := strings.Cut(string(dump), "\r\n\r\n")
	form, _ := url.ParseQuery(body)
	return form
}

// An account is moto with a queue, and with our own hooks in front of it.
type account struct {
	t     *testing.T
	cfg   sdk.Config
	hooks *fakeaws.Hooks
	queue string
}

func startAccount(t *testing.T) *account {
	a := &account{t: t, hooks: new(fakeaws.Hooks)}
	moto := httputil.NewSingleHostReverseProxy(must(url.Parse(startStandIn(t, "moto_server", "-H", "127.0.0.1", "-p", "PORT"))))
	moto.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	isolate(t, fakecloud.Serve(t, hookAPI(a.hooks, moto)))
	a.cfg = must(loadConfig(t.Context(), ""))
	a.queue = *must(sqs.NewFromConfig(a.cfg).CreateQueue(t.Context(), &sqs.CreateQueueInput{QueueName: new("nifi")})).QueueUrl
	return a
}

func (a *account) send(bodies ...string) {
	for _, body := range bodies {
		must(sqs.NewFromConfig(a.cfg).SendMessage(a.t.Context(), &sqs.SendMessageInput{QueueUrl: &a.queue, MessageBody: &body}))
	}
}

// messages counts those that are not deleted, visible or not.
func (a *account) messages() (count int) {
	attributes := must(sqs.NewFromConfig(a.cfg).GetQueueAttributes(a.t.Context(), &sqs.GetQueueAttributesInput{
		QueueUrl: &a.queue, AttributeNames: []sqstypes.QueueAttributeName{sqstypes.QueueAttributeNameAll},
	})).Attributes
	return must(strconv.Atoi(attributes["ApproximateNumberOfMessages"])) + must(strconv.Atoi(attributes["ApproximateNumberOfMessagesNotVisible"]))
}

// scaleIn holds an instance in the hook, and returns the message that says so.
func (a *account) scaleIn(instance string) string {
	return fakeaws.Lifecycle(a.hooks.Start(instance, fakeaws.Hook, 5*time.Minute), time.Now())
}

// createGroup makes an empty group with a hook.
func (a *account) createGroup(hook *autoscaling.PutLifecycleHookInput) {
	ctx, api := a.t.Context(), autoscaling.NewFromConfig(a.cfg)
	must(ec2.NewFromConfig(a.cfg).CreateLaunchTemplate(ctx, &ec2.CreateLaunchTemplateInput{
		LaunchTemplateName: new("nifi"), LaunchTemplateData: &ec2types.RequestLaunchTemplateData{ImageId: new("ami-12c6146b")},
	}))
	must(api.CreateAutoScalingGroup(ctx, &autoscaling.CreateAutoScalingGroupInput{
		AutoScalingGroupName: hook.AutoScalingGroupName, MinSize: new(int32(0)), MaxSize: new(int32(3)), AvailabilityZones: []string{"eu-west-1a"},
		LaunchTemplate: &astypes.LaunchTemplateSpecification{LaunchTemplateName: new("nifi")},
	}))
	must(api.PutLifecycleHook(ctx, hook))
}
