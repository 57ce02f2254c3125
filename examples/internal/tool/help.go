package tool

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nifikit/nifikit/examples/internal/connection"
)

// addHelp replaces cobra's help, which would bury a command's own flags among
// those of the connection, and which succeeds for a command that does not exist.
func addHelp(root *cobra.Command) {
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		_, err := fmt.Fprint(cmd.OutOrStderr(), usage(cmd))
		return err
	})
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Short, help.Long, help.Example = "Explain a command", "", indent("nifikit help drain")
	help.Run = nil
	help.RunE = func(_ *cobra.Command, args []string) error {
		cmd, rest, err := root.Find(args)
		if err != nil {
			return err
		}
		if len(rest) > 0 {
			return unknownCommand(cmd, rest[0])
		}
		return cmd.Help()
	}
}

func usage(cmd *cobra.Command) string {
	var text strings.Builder
	section := func(title, body string) {
		if body = strings.TrimRight(body, " \n"); body != "" {
			fmt.Fprintf(&text, "%s:\n%s\n\n", title, body)
		}
	}
	if cmd.HasSubCommands() {
		section("Usage", indent(cmd.CommandPath()+" COMMAND"))
		var commands strings.Builder
		for _, sub := range cmd.Commands() {
			if !sub.Hidden {
				fmt.Fprintf(&commands, "  %-*s %s\n", sub.NamePadding(), sub.Name(), sub.Short)
			}
		}
		section("Commands", commands.String())
	} else {
		section("Usage", indent(cmd.UseLine()))
	}
	section("Examples", cmd.Example)
	own, connecting := splitFlags(cmd.Flags())
	section("Flags", own.FlagUsages())
	section("Connection flags", connecting.FlagUsages())
	return strings.TrimSuffix(text.String(), "\n")
}

func splitFlags(all *pflag.FlagSet) (own, connecting *pflag.FlagSet) {
	own, connecting = pflag.NewFlagSet("", pflag.ContinueOnError), pflag.NewFlagSet("", pflag.ContinueOnError)
	connecting.SortFlags = false
	names := []string{"context", "config"}
	for _, d := range connection.Definitions() {
		names = append(names, string(d.Key))
	}
	for _, name := range names {
		if flag := all.Lookup(name); flag != nil {
			connecting.AddFlag(flag)
		}
	}
	all.VisitAll(func(flag *pflag.Flag) {
		if connecting.Lookup(flag.Name) == nil && flag.Name != "help" {
			own.AddFlag(flag)
		}
	})
	return own, connecting
}
