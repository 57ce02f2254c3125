// Package validate checks a spec without a NiFi.
package validate

import (
	"context"
	"errors"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/storecli"
)

// Command is "nifikit validate".
var Command = cli.Command{
	Name:     "validate",
	Summary:  "Report the errors in a spec, without a NiFi",
	Synopsis: "--spec PATH [--spec PATH ...]",
	Example: `nifikit validate --spec access.yaml
nifikit validate --spec access/ --json`,
	SuggestFor: []string{"lint", "check"},
	Define:     define,
}

type result struct {
	Valid   bool                    `json:"valid"`
	Errors  []*authorizer.SpecError `json:"errors"`
	Omitted int                     `json:"omitted,omitempty"`
}

func define(env cli.Env, flags *cli.Flags) cli.Work {
	spec, asJSON := storecli.DefineSpec(flags), flags.JSON()
	return func(context.Context) error {
		if err := spec.Require(); err != nil {
			return err
		}
		_, _, err := spec.Load()
		if err == nil || *asJSON {
			err = errors.Join(err, storecli.Print(env, *asJSON, resultOf(err), "the spec is valid\n"))
		}
		return err
	}
}

func resultOf(err error) result {
	if err == nil {
		return result{Valid: true, Errors: []*authorizer.SpecError{}}
	}
	if invalid, ok := errors.AsType[*authorizer.SpecErrors](err); ok {
		return result{Errors: invalid.Errors, Omitted: invalid.Omitted}
	}
	return result{Errors: []*authorizer.SpecError{{Message: err.Error()}}} // a file could not be read
}
