// Package validate checks a spec without a NiFi.
package validate

import (
	"context"
	"errors"
	"strings"

	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/storecli"
)

// Command is "nifikit validate".
var Command = cli.Command{
	Name:       "validate",
	Summary:    "Report the errors in a spec, without a NiFi",
	Synopsis:   "--spec FILE",
	Example:    "nifikit validate --spec access.yaml",
	SuggestFor: []string{"lint", "check"},
	Define:     define,
}

type result struct {
	Valid  bool     `json:"valid"`
	Errors []string `json:"errors"`
}

func define(env cli.Env, flags *cli.Flags) cli.Work {
	spec, asJSON := storecli.DefineSpec(flags), flags.JSON()
	return func(context.Context) error {
		if err := spec.Require(); err != nil {
			return err
		}
		_, err := spec.Load()
		if err == nil {
			return storecli.Print(env, *asJSON, result{Valid: true, Errors: []string{}}, "the spec is valid\n")
		}
		if *asJSON {
			return errors.Join(err, env.PrintJSON(result{Errors: strings.Split(err.Error(), "\n")}))
		}
		return err
	}
}
