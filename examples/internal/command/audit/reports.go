package audit

import (
	"context"
	"errors"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/storecli"
)

func (c *command) printMatrix(ctx context.Context, store *authorizer.Store) error {
	if err := c.where.RequireFiles(); err != nil {
		return err
	}
	matrix, err := authorizer.NewMatrix(ctx, store, authorizer.MatrixOptions{Path: c.permission.Path, User: c.identity, Group: c.group})
	if err != nil {
		return err
	}
	switch c.format {
	case storecli.JSON:
		return matrix.WriteJSON(c.env.Stdout)
	case storecli.Markdown:
		return matrix.WriteMarkdown(c.env.Stdout)
	case storecli.HTML:
		return matrix.WriteHTML(c.env.Stdout)
	case storecli.CSV:
		for _, gap := range matrix.Gaps { // a table has no place for them
			c.env.Progressf("not seen: %s", gap)
		}
		return matrix.WriteCSV(c.env.Stdout)
	default:
		return storecli.Print(c.env, false, nil, matrix.String())
	}
}

func (c *command) printDifference(ctx context.Context, store *authorizer.Store) error {
	if err := c.where.RequireFiles(); err != nil {
		return err
	}
	snapshot, err := authorizer.LoadSnapshot(c.since)
	if err != nil {
		return err
	}
	difference, err := authorizer.DifferenceSince(ctx, store, snapshot)
	switch {
	case err != nil:
		return err
	case c.format == storecli.Markdown:
		err = difference.WriteMarkdown(c.env.Stdout)
	default:
		err = storecli.Print(c.env, c.format == storecli.JSON, difference, difference.String())
	}
	if c.check && len(difference.Effects) > 0 {
		return cli.Exit(cli.ExitDrift, errors.Join(err, errors.New("access has changed since the snapshot")))
	}
	return err
}
