// Audit prints what is wrong or risky in the access of a NiFi, with the fix; or
// who can do a thing; or what someone can do. It changes nothing.
package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/storecli"
	"github.com/nifikit/nifikit/nifi"
)

func main() { cli.Main("audit", run) }

func run(ctx context.Context, env cli.Env) error {
	var permission authorizer.Grant
	var opts authorizer.AuditOptions
	flags := env.NewFlags(storecli.Synopsis + " [-resource R -action A [-path NAME]...] [-identity NAME] [flags]")
	where := storecli.Define(flags)
	flags.StringVar((*string)(&permission.Resource), "resource", "", "list who can act on this `resource`")
	flags.StringVar((*string)(&permission.Action), "action", "", "with -resource: the `action`, read or write")
	flags.Repeated(&permission.Path, "path", "with -resource: descend into the process group of this `name`")
	identity := flags.String("identity", "", "list what the user of this `name` can do")
	flags.Repeated(&opts.Callers, "caller", "check that this `subject` or login name is a user after identity mapping")
	check := flags.Bool("check", false, "exit 4 if a finding is an error")
	asJSON := flags.JSON()
	if err := flags.Parse(); err != nil {
		return err
	}
	asksWho := permission.Resource != "" || permission.Action != "" || len(permission.Path) > 0
	switch {
	case asksWho && (permission.Resource == "" || permission.Action == ""):
		return cli.Usagef("-resource and -action go together")
	case (asksWho || *identity != "") && (*check || len(opts.Callers) > 0):
		return cli.Usagef("-check and -caller are for findings, and do not go with -resource or -identity")
	}
	store, release, err := where.Open(ctx)
	if err != nil {
		return err
	}
	defer release()

	if !asksWho && *identity == "" {
		findings, err := authorizer.Audit(ctx, store, opts)
		if err == nil {
			err = storecli.Print(env, *asJSON, map[string][]authorizer.Finding{"findings": orEmpty(findings)}, lines(findings, "no findings"))
		}
		if *check && slices.ContainsFunc(findings, func(f authorizer.Finding) bool { return f.Severity == authorizer.SeverityError }) {
			return cli.Exit(cli.ExitDrift, errors.Join(err, errors.New("the audit found errors")))
		}
		return err
	}
	found, none, err := explain(ctx, store, permission, *identity)
	if err != nil {
		return err
	}
	text := lines(found.Access, none)
	if len(found.Overrides) > 0 {
		text += "inside it, where other policies override that one:\n" + lines(found.Overrides, "")
	}
	found.Access = orEmpty(found.Access)
	return storecli.Print(env, *asJSON, found, text)
}

type answer struct {
	Access    []authorizer.Access `json:"access"`
	Overrides []authorizer.Access `json:"overrides,omitempty"`
}

// explain answers who can, what someone can, or with both, whether someone can.
// It also returns the words for an empty answer.
func explain(ctx context.Context, store *authorizer.Store, permission authorizer.Grant, identity string) (found answer, none string, err error) {
	if permission.Resource == "" {
		found.Access, err = authorizer.WhatCan(ctx, store, identity)
		return found, "nothing", err
	}
	found.Access, found.Overrides, err = authorizer.WhoCanWithin(ctx, store, permission)
	if errors.Is(err, nifi.ErrInvalid) && !errors.Is(err, authorizer.ErrDamaged) {
		err = cli.Exit(cli.ExitUsage, err)
	}
	if identity == "" || err != nil {
		return found, "nobody", err
	}
	// WhatCan maps the identity as NiFi does, and fails on a mistyped one.
	held, err := authorizer.WhatCan(ctx, store, identity)
	another := func(a authorizer.Access) bool { return len(held) == 0 || a.User != held[0].User }
	return answer{slices.DeleteFunc(found.Access, another), slices.DeleteFunc(found.Overrides, another)}, "denied", err
}

// lines returns a line for each item, or the word for none.
func lines[T fmt.Stringer](list []T, none string) string {
	if len(list) == 0 {
		return none + "\n"
	}
	var text strings.Builder
	for _, item := range list {
		text.WriteString(item.String() + "\n")
	}
	return text.String()
}

// orEmpty makes JSON show [] and not null.
func orEmpty[T any](list []T) []T { return append([]T{}, list...) }
