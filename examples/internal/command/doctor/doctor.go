// Package doctor checks a connection to NiFi, and gives the fix for each failure.
package doctor

import (
	"context"
	"errors"
	"fmt"

	"github.com/nifikit/nifikit/doctor"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/connection"
	"github.com/nifikit/nifikit/internal/text"
	"github.com/nifikit/nifikit/nifi"
)

// Command is "nifikit doctor".
var Command = cli.Command{
	Name:     "doctor",
	Summary:  "Check the connection and the permissions, and say how to fix each failure",
	Synopsis: "CONNECTION [--job NAME[,NAME]]",
	Example: `nifikit doctor
nifikit doctor --context staging --job drain`,
	SuggestFor: []string{"whoami", "ping", "diagnose"},
	Define:     define,
}

type command struct {
	env        cli.Env
	connection *cli.Connection
	jobs       *[]string
	asJSON     *bool
}

func define(env cli.Env, flags *cli.Flags) cli.Work {
	c := &command{env: env, connection: flags.Connection(), asJSON: flags.JSON()}
	c.jobs = flags.List("job", "check only these `jobs`: nodes, drain, reconcile, audit")
	return c.run
}

func (c *command) run(ctx context.Context) error {
	choice, clientOptions, err := c.connection.Options()
	if err != nil {
		return err
	}
	opts := doctor.Options{Client: clientOptions}
	for _, job := range *c.jobs {
		opts.Jobs = append(opts.Jobs, doctor.Job(job))
	}
	var printErr error
	if !*c.asJSON {
		opts.OnCheck = func(check doctor.Check) { printErr = errors.Join(printErr, c.print(check)) }
	}
	c.env.Progressf("checking %s, with %s", choice, choice.Settings.Login())
	report, err := doctor.Examine(ctx, choice.Settings.List(connection.URL), opts)
	if errors.Is(err, nifi.ErrInvalid) {
		return cli.Exit(cli.ExitUsage, err)
	}
	if *c.asJSON {
		printErr = c.printJSON(report)
	}
	return errors.Join(err, printErr, failures(report))
}

func (c *command) print(check doctor.Check) error {
	label := fmt.Sprintf("%-7s", check.Outcome)
	if colour, ok := map[doctor.Outcome]cli.Colour{doctor.OK: cli.Green, doctor.Warning: cli.Yellow, doctor.Failed: cli.Red}[check.Outcome]; ok {
		label = c.env.Paint(colour, label)
	}
	lines := label + " " + cli.Readable(check.String()) + "\n"
	if check.Fix != "" {
		lines += "        fix: " + cli.Readable(check.Fix) + "\n"
	}
	_, err := fmt.Fprint(c.env.Stdout, lines)
	return err
}

func (c *command) printJSON(report doctor.Report) error {
	checks := []doctor.Check{}
	for _, check := range report.Checks {
		check.Fix = cli.Readable(check.Fix)
		checks = append(checks, check)
	}
	return c.env.PrintJSON(doctor.Report{Checks: checks})
}

func failures(report doctor.Report) error {
	failed := 0
	for _, check := range report.Checks {
		if check.Outcome == doctor.Failed {
			failed++
		}
	}
	if failed == 0 {
		return nil
	}
	return errors.New(text.Count(failed, "check") + " failed")
}
