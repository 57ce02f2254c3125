// Operator is a Kubernetes operator for NiFi clusters, and shows how to embed
// the packages scale and authorizer in one.
package main

import (
	"context"
	"log/slog"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/drain/taint"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/operator/internal/controller"
	"github.com/nifikit/nifikit/scale/advisor"
)

func main() { cli.Main("operator", run) }

func run(ctx context.Context, env cli.Env) error {
	opts, err := parseFlags(env)
	if err != nil {
		return err
	}
	logger := logr.FromSlogHandler(slog.NewTextHandler(env.Stderr, nil))
	ctrl.SetLogger(logger)
	klog.SetLogger(logger)

	kube, err := config.GetConfig()
	if err != nil {
		return err
	}
	return controller.Run(ctx, kube, opts)
}

func parseFlags(env cli.Env) (controller.Options, error) {
	var opts controller.Options
	flags := env.NewFlags("-namespace NAME")
	config.RegisterFlags(flags.FlagSet)
	flags.StringVar(&opts.Namespace, "namespace", "", "`name` of the namespace to serve")
	domain := flags.String("cluster-domain", "cluster.local", "DNS `domain` of the Kubernetes cluster")
	flags.DurationVar(&opts.AccessInterval, "access-interval", 5*time.Minute, "how often to undo drift in access, and to renew the snapshot")
	flags.DurationVar(&opts.Scale.JoinTimeout, "join-timeout", 15*time.Minute, "how long a node may take to join before it is reported")
	flags.DurationVar(&opts.Scale.GhostGrace, "ghost-grace", 5*time.Minute, "how long an unwanted member without a pod stays listed")
	flags.DurationVar(&opts.Scale.ReconnectAfter, "reconnect-after", 5*time.Minute, "how long a wanted node may stay disconnected; 0 means for ever")
	flags.DurationVar(&opts.Scale.AbandonAfter, "abandon-after", 0, "how long a drain may be blocked before the pod is deleted and its volume kept; 0 means for ever")
	flags.BoolVar(&opts.Scale.Drain.SkipDiskCheck, "skip-disk-check", false, "offload even if the other nodes seem to lack the space")
	flags.DurationVar(&opts.Scale.Drain.SiteToSiteTimeout, "site-to-site-timeout", 30*time.Second, "the nodes' nifi.remote.input.http.transaction.ttl")
	flags.DurationVar(&opts.Scale.Drain.WorkOff, "work-off", 0, "how long a leaving node may process its own queues, with its sources stopped, before the rest is offloaded")
	flags.DurationVar(&opts.Advice.Window, "advice-window", advisor.DefaultWindow, "with autoscale: how long a backlog must stand to count")
	flags.DurationVar(&opts.Advice.Settle, "settle", advisor.DefaultSettle, "with autoscale: how long to distrust the load after a node has started, joined or left")
	flags.DurationVar(&opts.Advice.ShrinkAfter, "shrink-after", advisor.DefaultShrinkAfter, "with autoscale: how long one node fewer must have been enough")
	certificates := flags.String("webhook-certs", "", "serve the eviction webhook on port 9443, with the tls.crt and tls.key in this `folder`")
	watchTaints := flags.Bool("watch-taints", false, "with drainOnDisruption: drain the nodes on machines whose taints say that they will end")
	moreTaints := flags.List("drain-taint", "with -watch-taints: more `keys` of such taints")
	if err := flags.Parse(); err != nil {
		return opts, err
	}
	opts.Address = controller.ServiceAddress(*domain)
	if *certificates != "" {
		opts.Webhook = webhook.NewServer(webhook.Options{CertDir: *certificates})
	}
	if *watchTaints {
		opts.Taints = taint.DefaultKinds()
		for _, key := range *moreTaints {
			opts.Taints[key] = notice.KindTermination
		}
	}

	switch {
	case opts.Namespace == "":
		return opts, cli.Usagef("-namespace is required")
	case len(*moreTaints) > 0 && !*watchTaints:
		return opts, cli.Usagef("-drain-taint needs -watch-taints")
	case min(opts.AccessInterval, opts.Scale.JoinTimeout, opts.Scale.GhostGrace) <= 0:
		return opts, cli.Usagef("-access-interval, -join-timeout and -ghost-grace must be positive")
	case min(opts.Scale.ReconnectAfter, opts.Scale.AbandonAfter, opts.Scale.Drain.WorkOff) < 0:
		return opts, cli.Usagef("-reconnect-after, -abandon-after and -work-off must not be negative")
	case min(opts.Advice.Window, opts.Advice.Settle, opts.Advice.ShrinkAfter) < time.Second:
		return opts, cli.Usagef("-advice-window, -settle and -shrink-after must be at least 1s")
	}
	return opts, nil
}
