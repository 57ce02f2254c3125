// Package audit prints what is wrong or risky in the access of a NiFi, with the
// fix; or who can do a thing; or what someone can do. It changes nothing.
package audit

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

// Command is "nifikit audit".
var Command = cli.Command{
	Name:     "audit",
	Summary:  "Say what is wrong or risky in NiFi's access, and who can do what",
	Synopsis: storecli.Synopsis + " [--resource R --action A [--path NAME]...] [--identity NAME] [flags]",
	Example: `nifikit audit
nifikit audit --identity alice
nifikit audit --resource /process-groups/root --path Finance --action read`,
	Define: define,
}

type command struct {
	env           cli.Env
	where         *storecli.Flags
	permission    authorizer.Grant
	identity      string
	opts          authorizer.AuditOptions
	check, asJSON *bool
}

func define(env cli.Env, flags *cli.Flags) cli.Work {
	c := &command{env: env, where: storecli.Define(env, flags), asJSON: flags.JSON()}
	flags.StringVar((*string)(&c.permission.Resource), "resource", "", "list who can act on this `resource`")
	flags.StringVar((*string)(&c.permission.Action), "action", "", "with --resource: the `action`, read or write")
	flags.Repeated(&c.permission.Path, "path", "with --resource: descend into the process group of this `name`")
	flags.StringVar(&c.identity, "identity", "", "list what the user of this `name` can do")
	flags.Repeated(&c.opts.Callers, "caller", "check that this `subject` or login name is a user after identity mapping")
	c.check = flags.Bool("check", false, "exit 4 if a finding is an error")
	return c.run
}

func (c *command) run(ctx context.Context) error {
	asksWho := c.permission.Resource != "" || c.permission.Action != "" || len(c.permission.Path) > 0
	asksQuestion := asksWho || c.identity != ""
	switch {
	case asksWho && (c.permission.Resource == "" || c.permission.Action == ""):
		return cli.Usagef("--resource and --action go together")
	case asksQuestion && (*c.check || len(c.opts.Callers) > 0):
		return cli.Usagef("--check and --caller are for findings, and do not go with --resource or --identity")
	}
	store, release, err := c.where.Open(ctx)
	if err != nil {
		return err
	}
	defer release()
	if asksQuestion {
		return c.printAnswer(ctx, store)
	}
	return c.printFindings(ctx, store)
}

func (c *command) printFindings(ctx context.Context, store *authorizer.Store) error {
	findings, err := authorizer.Audit(ctx, store, c.opts)
	if err == nil {
		err = storecli.Print(c.env, *c.asJSON, map[string][]authorizer.Finding{"findings": orEmpty(findings)}, lines(findings, "no findings"))
	}
	if *c.check && slices.ContainsFunc(findings, func(f authorizer.Finding) bool { return f.Severity == authorizer.SeverityError }) {
		return cli.Exit(cli.ExitDrift, errors.Join(err, errors.New("the audit found errors")))
	}
	return err
}

func (c *command) printAnswer(ctx context.Context, store *authorizer.Store) error {
	found, none, err := explain(ctx, store, c.permission, c.identity)
	if err != nil {
		return err
	}
	text := lines(found.Access, none)
	if len(found.Overrides) > 0 {
		text += "inside it, where other policies override that one:\n" + lines(found.Overrides, "")
	}
	found.Access = orEmpty(found.Access)
	return storecli.Print(c.env, *c.asJSON, found, text)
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
