// Package contexts lists and edits the named connections in the config file.
package contexts

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/connection"
)

const (
	setExample = "nifikit context set prod --url https://nifi-0:8443,https://nifi-1:8443 --ca ca.pem --cert admin.pem --key admin.key"
	useExample = "nifikit context use prod"
)

// Command is "nifikit context".
var Command = cli.Command{
	Name:       "context",
	Summary:    "Keep connections under names, and choose one",
	Example:    setExample + "\n" + useExample,
	SuggestFor: []string{"config", "login"},
	Subcommands: []cli.Command{
		{
			Name: "list", Summary: "List the contexts, and mark the current one", Example: "nifikit context list",
			SuggestFor: []string{"get-contexts", "current", "show"}, Define: defineList,
		},
		{
			Name: "set", Summary: "Add a context, or change the settings that you give", Synopsis: "NAME [connection flags]",
			Example:    setExample + "\n# An empty value takes a setting out.\nnifikit context set prod --server-name=",
			SuggestFor: []string{"set-context", "add", "create"}, Define: defineSet,
		},
		{
			Name: "use", Summary: "Make a context the current one", Synopsis: "NAME", Example: useExample,
			SuggestFor: []string{"use-context", "switch"}, Define: defineUse,
		},
		{
			Name: "delete", Summary: "Remove a context", Synopsis: "NAME", Example: "nifikit context delete staging",
			SuggestFor: []string{"delete-context", "remove", "rm"}, Define: defineDelete,
		},
	},
}

type listed struct {
	Name     string              `json:"name"`
	Current  bool                `json:"current"`
	Settings connection.Settings `json:"settings"`
}

func defineList(env cli.Env, flags *cli.Flags) cli.Work {
	file, asJSON := flags.Config(), flags.JSON()
	return func(context.Context) error {
		config, err := file.Load()
		if err != nil {
			return err
		}
		current := cmp.Or(env.Getenv("NIFIKIT_CONTEXT"), config.Current)
		all := []listed{}
		for _, name := range config.Names() {
			found, err := config.Context(name)
			if err != nil {
				return err
			}
			all = append(all, listed{Name: name, Current: name == current, Settings: found.Settings})
		}
		if _, err := config.Context(current); current != "" && err != nil {
			env.Progressf("warning: the current context is missing: %v", err)
		}
		warnOfVariables(env, config.Current)
		if *asJSON {
			return env.PrintJSON(map[string][]listed{"contexts": all})
		}
		if len(all) == 0 {
			env.Progressf("there are no contexts in %s: add one with nifikit context set", config.Path)
			return nil
		}
		return env.PrintTable(table(all))
	}
}

func table(contexts []listed) [][]string {
	rows := [][]string{{"CURRENT", "NAME", "URL", "LOGIN"}}
	for _, c := range contexts {
		mark := ""
		if c.Current {
			mark = "*"
		}
		rows = append(rows, []string{mark, c.Name, strings.Join(c.Settings.List(connection.URL), ","), c.Settings.Login()})
	}
	return rows
}

func defineSet(env cli.Env, flags *cli.Flags) cli.Work {
	name, file, settings := flags.ContextName(), flags.Config(), flags.Settings()
	return func(ctx context.Context) error {
		changes := settings()
		var unset []connection.Key
		for _, d := range connection.Definitions() {
			if flags.Given(string(d.Key)) && changes[d.Key] == "" {
				unset = append(unset, d.Key)
			}
		}
		saved, err := edit(ctx, file, func(config *connection.Config) error { return config.Set(*name, changes, unset) })
		if err != nil {
			return err
		}
		env.Progressf("saved context %q in %s", *name, saved.Path)
		if saved.Current == "" {
			env.Progressf("no context is current: choose one with nifikit context use")
		}
		return nil
	}
}

func defineUse(env cli.Env, flags *cli.Flags) cli.Work {
	name, file := flags.ContextName(), flags.Config()
	return func(ctx context.Context) error {
		if _, err := edit(ctx, file, func(config *connection.Config) error { return config.Use(*name) }); err != nil {
			return err
		}
		env.Progressf("the current context is %q", *name)
		warnOfVariables(env, *name)
		return nil
	}
}

func defineDelete(env cli.Env, flags *cli.Flags) cli.Work {
	name, file := flags.ContextName(), flags.Config()
	return func(ctx context.Context) error {
		saved, err := edit(ctx, file, func(config *connection.Config) error { return config.Delete(*name) })
		if err == nil {
			env.Progressf("deleted context %q from %s", *name, saved.Path)
		}
		return err
	}
}

// edit returns the config as it was saved. A faulty file, or a change that is refused, is bad usage.
func edit(ctx context.Context, file *cli.ConfigFlag, change func(*connection.Config) error) (saved connection.Config, err error) {
	path, err := file.Path()
	if err != nil {
		return saved, err
	}
	if _, err := file.Load(); err != nil && !errors.Is(err, os.ErrNotExist) {
		return saved, err
	}
	err = connection.EditConfig(ctx, path, func(config *connection.Config) error {
		if err := change(config); err != nil {
			return cli.Exit(cli.ExitUsage, err)
		}
		saved = *config
		return nil
	})
	return saved, err
}

// warnOfVariables says so if commands in this shell will not go to the file's current context.
func warnOfVariables(env cli.Env, current string) {
	switch chosen := env.Getenv("NIFIKIT_CONTEXT"); {
	case env.Getenv("NIFIKIT_URL") != "":
		env.Progressf("warning: NIFIKIT_URL is set, and comes before the current context")
	case chosen != "" && chosen != current:
		env.Progressf("warning: NIFIKIT_CONTEXT chooses %q, and comes before the file's current context", chosen)
	}
}
