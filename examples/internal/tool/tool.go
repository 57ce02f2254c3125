// Package tool puts commands under one program with cobra, which adds help and
// completion. It is apart from package cli so that single programs do not link cobra.
package tool

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nifikit/nifikit/examples/internal/cli"
)

const name = "nifikit"

// New returns the program nifikit with these commands.
func New(commands ...cli.Command) cli.Program {
	return func(ctx context.Context, env cli.Env) error {
		env.UsesContexts = true
		root := newCommand(env, cli.Command{
			Name:    name,
			Summary: "Manage the access and the nodes of Apache NiFi clusters",
			Example: `nifikit context set prod --url https://nifi-0:8443 --ca ca.pem --cert admin.pem --key admin.key
nifikit context use prod
nifikit doctor`,
			Subcommands: commands,
		})
		root.SilenceErrors, root.SilenceUsage = true, true
		root.SetArgs(append([]string{}, env.Args...)) // with nil, cobra would take the process's
		root.SetOut(env.Stdout)
		root.SetErr(env.Stderr)
		root.SetFlagErrorFunc(flagError)
		addHelp(root)
		addCompletion(root)
		root.Version = cli.Version()
		root.SetVersionTemplate(name + " {{.Version}}\n")
		if err := checkCommand(root, env.Args); err != nil {
			return err
		}
		return root.ExecuteContext(ctx)
	}
}

func newCommand(env cli.Env, c cli.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: strings.TrimSpace(c.Name + " " + c.Synopsis), Short: c.Summary, Example: indent(c.Example),
		SuggestFor: c.SuggestFor, DisableFlagsInUseLine: true,
	}
	if c.Define == nil {
		for _, sub := range c.Subcommands {
			cmd.AddCommand(newCommand(env, sub))
		}
		requireSubcommand(cmd)
		return cmd
	}
	flags := env.NewFlags(c.Synopsis)
	work := c.Define(env, flags)
	cmd.Flags().AddGoFlagSet(flags.ForParser())
	completeValues(cmd, flags)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := flags.Finish(args); err != nil {
			return err
		}
		return work(cmd.Context())
	}
	return cmd
}

// requireSubcommand makes a missing or mistyped command bad usage. Left to
// itself, cobra prints help and succeeds, or blames the flags that follow.
func requireSubcommand(cmd *cobra.Command) {
	cmd.Args = cobra.ArbitraryArgs
	cmd.FParseErrWhitelist.UnknownFlags = true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			return unknownCommand(cmd, args[0])
		}
		cmd.PrintErr(usage(cmd))
		return cli.Exit(cli.ExitUsage, errors.New("a command is required"))
	}
	cmd.ValidArgsFunction = cobra.NoFileCompletions
}

// checkCommand finds a mistyped command before --help can hide it.
func checkCommand(root *cobra.Command, args []string) error {
	cmd, rest, err := root.Find(args)
	if err != nil || !cmd.HasSubCommands() || len(rest) == 0 {
		return err
	}
	if strings.HasPrefix(rest[0], "-") || strings.HasPrefix(rest[0], cobra.ShellCompRequestCmd) {
		return nil
	}
	return unknownCommand(cmd, rest[0])
}

func unknownCommand(parent *cobra.Command, typed string) error {
	parent.SuggestionsMinimumDistance = 2
	if similar := slices.Compact(parent.SuggestionsFor(typed)); len(similar) > 0 {
		return cli.Usagef("unknown command %q: did you mean %s?", typed, strings.Join(similar, " or "))
	}
	return cli.Usagef("unknown command %q", typed)
}

// flagError knows the habit of the single programs, whose flags have one dash.
func flagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() != "" {
		typed, _, _ := strings.Cut(unknown.GetSpecifiedShortnames(), "=")
		for _, long := range []string{typed, "h" + typed} { // -h has been taken for help
			if cmd.Flags().Lookup(long) != nil {
				return cli.Usagef("flags have two dashes: write --%s", long)
			}
		}
		err = fmt.Errorf("unknown flag: -%s", typed)
	}
	return cli.Usagef("%w", err)
}

func indent(lines string) string { return "  " + strings.ReplaceAll(lines, "\n", "\n  ") }
