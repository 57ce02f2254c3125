// Reconcile is the command "nifikit reconcile" as a program of its own, whose flags
// may have one dash. See ../nifikit/docs/reconcile.md.
package main

import "github.com/nifikit/nifikit/examples/internal/command/reconcile"

func main() { reconcile.Command.Main() }
