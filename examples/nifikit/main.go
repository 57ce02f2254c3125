// Nifikit manages the access and the nodes of Apache NiFi clusters.
// See the README beside this file.
package main

import (
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/command/advise"
	"github.com/nifikit/nifikit/examples/internal/command/audit"
	"github.com/nifikit/nifikit/examples/internal/command/contexts"
	"github.com/nifikit/nifikit/examples/internal/command/doctor"
	"github.com/nifikit/nifikit/examples/internal/command/drain"
	"github.com/nifikit/nifikit/examples/internal/command/export"
	"github.com/nifikit/nifikit/examples/internal/command/nodes"
	"github.com/nifikit/nifikit/examples/internal/command/rebalance"
	"github.com/nifikit/nifikit/examples/internal/command/reconcile"
	"github.com/nifikit/nifikit/examples/internal/command/recover"
	"github.com/nifikit/nifikit/examples/internal/command/shrink"
	"github.com/nifikit/nifikit/examples/internal/command/validate"
	"github.com/nifikit/nifikit/examples/internal/command/version"
	"github.com/nifikit/nifikit/examples/internal/tool"
)

func main() { cli.Main("nifikit", tool.New(commands()...)) }

func commands() []cli.Command {
	return []cli.Command{
		advise.Command,
		audit.Command,
		contexts.Command,
		doctor.Command,
		drain.Command,
		export.Command,
		nodes.Command,
		rebalance.Command,
		reconcile.Command,
		recover.Command,
		shrink.Command,
		validate.Command,
		version.Command,
	}
}
