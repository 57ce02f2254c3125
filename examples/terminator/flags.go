package main

import (
	"net/url"
	"strings"
	"time"

	"github.com/nifikit/nifikit/drain/aws"
	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/examples/internal/cli"
)

const cloudAWS, cloudGCP, cloudAzure = "aws", "gcp", "azure"

// settings are the command line.
type settings struct {
	connection *cli.Connection
	policy     notice.Options

	cloud    string
	approve  bool
	metadata string
	nodes    []string
	ignore   []aws.Signal
	hook     string

	queue       string
	instances   map[string][]string
	groups      []string
	eventBridge bool

	listen string
	check  bool
	json   *bool
}

func parseFlags(env cli.Env) (settings, error) {
	f := env.NewFlags("CONNECTION [-metadata URL -node NAME [-cloud NAME]] [-queue URL [-instances ID=NAME,...]] [options]")
	s := settings{connection: f.Connection(), instances: map[string][]string{}}

	f.StringVar(&s.metadata, "metadata", "", "watch this instance's metadata service at `URL`: on EC2 and Azure http://169.254.169.254, on GCP http://metadata.google.internal")
	f.StringVar(&s.cloud, "cloud", cloudAWS, "whose metadata that is: the `name` aws, gcp or azure")
	f.BoolVar(&s.approve, "approve", false, "with -cloud azure: let a deletion or a user's event begin once the instance is drained")
	nodes := f.List("node", "with -metadata: the `names` of this instance's nodes")
	ignore := f.List("ignore", "with -metadata: `signals` not to watch: spot, rebalance, maintenance, target-state")
	f.StringVar(&s.hook, "hook", "", "with -metadata and one -group: the `name` of the termination hook to renew and complete")

	f.StringVar(&s.queue, "queue", "", "watch the SQS queue at `URL`")
	instances := f.List("instances", "with -queue: the cluster's instances as `ID=NAME,...`; by default EC2 is asked")
	groups := f.List("group", "the `names` of the cluster's Auto Scaling groups")
	f.BoolVar(&s.eventBridge, "eventbridge", true, "with -queue: EventBridge rules feed it; this only affects the coverage report")

	p := &s.policy
	f.StringVar((*string)(&p.Advisories), "advisories", string(notice.Report), "the `response` to an advisory: report, offload or remove")
	f.StringVar((*string)(&p.Reboots), "reboots", string(notice.Report), "the `response` to a scheduled reboot: report or offload")
	f.DurationVar(&p.Lead, "lead", 0, "act on scheduled maintenance only this long before it (default at once)")
	f.DurationVar(&p.Timeout, "timeout", 0, "call a drain overdue after this long (default only at the cloud's deadline)")
	f.BoolVar(&p.ReleaseOverdue, "release-overdue", false, "release the hook of an overdue instance, although data remains on it")
	f.IntVar(&p.Concurrency, "concurrency", 1, "how many nodes offload at once, urgent ones aside")
	f.BoolVar(&p.Drain.SkipDiskCheck, "skip-disk-check", false, "offload even if the other nodes seem to lack the space")
	f.DurationVar(&p.Drain.SiteToSiteTimeout, "site-to-site-timeout", 30*time.Second, "the nodes' nifi.remote.input.http.transaction.ttl")
	f.DurationVar(&p.Drain.WorkOff, "work-off", 0, "how long a leaving node may process its own queues, with its sources stopped, before the rest is offloaded")
	f.DurationVar(&p.JoinGrace, "join-grace", 30*time.Second, "how long an instance without a node is given to join")
	f.DurationVar(&p.PollInterval, "poll", time.Second, "the time between polls")
	f.BoolVar(&p.LeaveUnreadable, "leave-unreadable", false, "leave unreadable messages for a dead-letter queue")

	f.StringVar(&s.listen, "listen", "", "serve /healthz and /metrics on this `address`")
	f.BoolVar(&s.check, "check", false, "report what this set-up cannot see or do, and exit")
	s.json = f.JSON()
	if err := f.Parse(); err != nil {
		return s, err
	}

	s.nodes, s.groups = *nodes, *groups
	for _, signal := range *ignore {
		s.ignore = append(s.ignore, aws.Signal(signal))
	}
	for _, pair := range *instances {
		id, name, _ := strings.Cut(pair, "=")
		id, name = strings.TrimSpace(id), strings.TrimSpace(name)
		if !strings.HasPrefix(id, "i-") || name == "" {
			return s, cli.Usagef("-instances: %q is not an instance id and a node, as in i-0abc=nifi-2", pair)
		}
		s.instances[id] = append(s.instances[id], name)
	}
	return s, s.validate()
}

func (s settings) validate() error {
	usesAWS := s.queue != "" || s.hook != "" || len(s.groups) > 0 || len(s.ignore) > 0
	switch {
	case s.cloud != cloudAWS && s.cloud != cloudGCP && s.cloud != cloudAzure:
		return cli.Usagef("-cloud is %q: use aws, gcp or azure", s.cloud)
	case s.cloud != cloudAWS && usesAWS:
		return cli.Usagef("-queue, -group, -hook and -ignore are for AWS only")
	case s.cloud != cloudAzure && s.approve:
		return cli.Usagef("-approve needs -cloud azure")
	case s.metadata == "" && s.queue == "":
		return cli.Usagef("nothing to watch: give -metadata, -queue or both")
	case (s.metadata == "") != (len(s.nodes) == 0):
		return cli.Usagef("-metadata and -node go together")
	case s.metadata == "" && (s.hook != "" || len(s.ignore) > 0):
		return cli.Usagef("-hook and -ignore need -metadata")
	case s.hook != "" && len(s.groups) != 1:
		return cli.Usagef("-hook needs exactly one -group")
	case s.policy.Drain.WorkOff < 0:
		return cli.Usagef("-work-off must not be negative")
	case s.queue == "" && len(s.instances) > 0:
		return cli.Usagef("-instances needs -queue")
	case s.queue != "" && hostOf(s.queue) == "":
		return cli.Usagef("-queue takes the queue's URL, not its name or ARN")
	}
	return nil
}

func hostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return u.Hostname()
}
