package tool

import (
	"github.com/spf13/cobra"

	"github.com/nifikit/nifikit/examples/internal/cli"
)

// addCompletion adds cobra's command, and makes it behave like ours.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Short, completion.Long = "Print a script that completes commands, flags and contexts in a shell", ""
	completion.Example = indent("source <(nifikit completion bash)")
	requireSubcommand(completion)
	for _, shell := range completion.Commands() {
		shell.Args = func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return cli.Usagef("unexpected argument %q", args[0])
			}
			return nil
		}
	}
}

// completeValues offers the names of contexts wherever one is wanted.
func completeValues(cmd *cobra.Command, flags *cli.Flags) {
	contexts := func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		config, _ := flags.Config().Load() // a broken file offers nothing
		return config.Names(), cobra.ShellCompDirectiveNoFileComp
	}
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	if flags.TakesContextName() {
		cmd.ValidArgsFunction = contexts
	}
	if flags.Lookup("context") != nil {
		_ = cmd.RegisterFlagCompletionFunc("context", contexts) // it fails only without the flag
	}
}
