// Package audit prints what is wrong or risky in the access of a NiFi, with the
// fix; or who can do what; or what has changed since a snapshot. It changes nothing.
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
	Summary:  "Say what is wrong or risky in NiFi's access, who can do what, and what has changed",
	Synopsis: storecli.Synopsis + " [--resource R --action A | --matrix | --since FILE] [--path NAME]... [--identity NAME | --group NAME] [flags]",
	Example: `nifikit audit
nifikit audit --identity alice
nifikit audit --resource /process-groups/root --path Finance --action read
nifikit audit --path Finance --group interns
nifikit audit --matrix --format html > access.html
nifikit audit --since last-quarter.json`,
	Define: define,
}

type command struct {
	env                    cli.Env
	flags                  *cli.Flags
	where                  *storecli.Flags
	permission             authorizer.Grant
	identity, group, since string
	opts                   authorizer.AuditOptions
	check, matrix          bool
	formats                *storecli.FormatFlags
	format                 storecli.Format
}

func define(env cli.Env, flags *cli.Flags) cli.Work {
	c := &command{env: env, flags: flags, where: storecli.Define(env, flags)}
	c.formats = storecli.DefineFormat(flags, "print as this `format`: text or json; markdown with --since or --matrix; csv or html with --matrix")
	flags.StringVar((*string)(&c.permission.Resource), "resource", "", "list who can act on this `resource`")
	flags.StringVar((*string)(&c.permission.Action), "action", "", "with --resource: the `action`, read or write")
	flags.Repeated(&c.permission.Path, "path", "descend into the process group of this `name`; without --resource, list all access in it")
	flags.StringVar(&c.permission.Name, "name", "", "with --resource: the `name` of a component or a parameter context")
	flags.StringVar(&c.identity, "identity", "", "list what the user of this `name` can do")
	flags.StringVar(&c.group, "group", "", "list what the group of this `name` gives")
	flags.BoolVar(&c.matrix, "matrix", false, "list who can do what, where and why")
	flags.StringVar(&c.since, "since", "", "list who has gained and lost what since this snapshot `file`")
	flags.Repeated(&c.opts.Callers, "caller", "check that this `subject` or login name is a user after identity mapping")
	flags.BoolVar(&c.check, "check", false, "exit 4 if a finding is an error, or with --since if access has changed")
	return c.run
}

// A report prints one kind of answer, in text, JSON or one of its further formats.
type report struct {
	print   func(context.Context, *authorizer.Store) error
	formats []storecli.Format
}

func (c *command) chooseReport() (report, error) {
	asksWho := c.permission.Resource != "" || c.permission.Action != "" || c.permission.Name != ""
	asksSubtree := len(c.permission.Path) > 0 && !asksWho
	asksMatrix := c.matrix || asksSubtree
	asksQuestion := asksWho || asksMatrix || c.identity != "" || c.group != ""
	switch err := c.flags.RefuseEmpty("group", "since"); {
	case err != nil:
		return report{}, err
	case asksWho && (c.permission.Resource == "" || c.permission.Action == ""):
		return report{}, cli.Usagef("--resource and --action go together")
	case asksWho && c.matrix:
		return report{}, cli.Usagef("--matrix covers every resource, and does not go with --resource")
	case c.identity != "" && c.group != "":
		return report{}, cli.Usagef("give either --identity or --group")
	case asksQuestion && (c.check || len(c.opts.Callers) > 0):
		return report{}, cli.Usagef("--check and --caller are for findings, and do not go with a question such as --resource or --identity")
	case c.since != "" && (asksQuestion || len(c.opts.Callers) > 0):
		return report{}, cli.Usagef("--since covers the whole store, and goes with no other question")
	case c.since != "":
		return report{c.printDifference, []storecli.Format{storecli.Markdown}}, nil
	case asksMatrix:
		return report{c.printMatrix, []storecli.Format{storecli.Markdown, storecli.CSV, storecli.HTML}}, nil
	case asksQuestion:
		return report{print: c.printAnswer}, nil
	}
	return report{print: c.printFindings}, nil
}

func (c *command) run(ctx context.Context) error {
	chosen, err := c.chooseReport()
	if err != nil {
		return err
	}
	if c.format, err = c.formats.Choose(chosen.formats...); err != nil {
		return err
	}
	store, release, err := c.where.Open(ctx)
	if err != nil {
		return err
	}
	defer release()
	return chosen.print(ctx, store)
}

func (c *command) printFindings(ctx context.Context, store *authorizer.Store) error {
	findings, err := authorizer.Audit(ctx, store, c.opts)
	if err == nil {
		err = storecli.Print(c.env, c.format == storecli.JSON, map[string][]authorizer.Finding{"findings": orEmpty(findings)}, lines(findings, "no findings"))
	}
	if c.check && slices.ContainsFunc(findings, func(f authorizer.Finding) bool { return f.Severity == authorizer.SeverityError }) {
		return cli.Exit(cli.ExitDrift, errors.Join(err, errors.New("the audit found errors")))
	}
	return err
}

func (c *command) printAnswer(ctx context.Context, store *authorizer.Store) error {
	found, none, err := c.explain(ctx, store)
	if err != nil {
		return err
	}
	text := lines(found.Access, none)
	if len(found.Overrides) > 0 {
		text += "inside it, where other policies override that one:\n" + lines(found.Overrides, "")
	}
	found.Access = orEmpty(found.Access)
	return storecli.Print(c.env, c.format == storecli.JSON, found, text)
}

type answer struct {
	Access    []authorizer.Access `json:"access"`
	Overrides []authorizer.Access `json:"overrides,omitempty"`
}

// explain answers who can, what someone can, or with both, whether someone can.
// It also returns the words for an empty answer.
func (c *command) explain(ctx context.Context, store *authorizer.Store) (found answer, none string, err error) {
	if c.permission.Resource == "" {
		found.Access, err = c.whatCan(ctx, store)
		return found, "nothing", err
	}
	found.Access, found.Overrides, err = authorizer.WhoCanWithin(ctx, store, c.permission)
	if errors.Is(err, nifi.ErrInvalid) && !errors.Is(err, authorizer.ErrDamaged) {
		err = cli.Exit(cli.ExitUsage, err)
	}
	if c.identity+c.group == "" || err != nil {
		return found, "nobody", err
	}
	// This maps an identity as NiFi does, and fails on a mistyped name.
	held, err := c.whatCan(ctx, store)
	another := func(a authorizer.Access) bool {
		if c.group != "" {
			return a.Group != c.group && !a.Everyone
		}
		return len(held) == 0 || a.User != held[0].User
	}
	return answer{slices.DeleteFunc(found.Access, another), slices.DeleteFunc(found.Overrides, another)}, "denied", err
}

func (c *command) whatCan(ctx context.Context, store *authorizer.Store) ([]authorizer.Access, error) {
	if c.group != "" {
		return authorizer.WhatGroupCan(ctx, store, c.group)
	}
	return authorizer.WhatCan(ctx, store, c.identity)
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
