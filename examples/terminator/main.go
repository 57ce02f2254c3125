// Terminator watches AWS, Compute Engine or Azure for termination notices, and drains
// the NiFi nodes that they concern. See the README beside this file.
package main

import (
	"context"
	"sync"

	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/examples/internal/cli"
)

func main() { cli.Main("terminator", run) }

func run(ctx context.Context, env cli.Env) error {
	s, err := parseFlags(env)
	if err != nil {
		return err
	}
	client, logOut, err := s.connection.Client(ctx)
	if err != nil {
		return err
	}
	defer logOut()
	cloud, err := newCloud(ctx, s)
	if err != nil {
		return err
	}

	out, monitor := newOutput(env, *s.json), newMonitor()
	s.policy.OnEvent = func(e notice.Event) {
		out.event(e)
		monitor.count(e)
	}
	handler, err := notice.NewHandler(client, cloud.sources, cloud.locate, s.policy)
	if err != nil {
		return cli.Usagef("%w", err)
	}
	if s.check {
		return inspect(ctx, s, client, cloud).print(env, *s.json)
	}
	if s.listen != "" {
		stop, err := monitor.serve(ctx, s.listen, handler.Stats, out.log)
		if err != nil {
			return err
		}
		defer stop()
	}

	// Nothing waits for these, since a notice may be there already.
	var background sync.WaitGroup
	defer background.Wait()
	background.Go(func() { inspect(ctx, s, client, cloud).warn(ctx, out.log) })
	if cloud.fleet != nil {
		background.Go(func() { cloud.fleet.keepFresh(ctx, out.log) })
	}

	out.log.Info("watching", "sources", cloud.sourceNames())
	err = handler.Run(ctx)
	out.log.Info("stopped", "unfinished", handler.Stats().Machines)
	return err
}
