// Nodes is the command "nifikit nodes" as a program of its own, whose flags
// may have one dash. See ../nifikit/docs/nodes.md.
package main

import "github.com/nifikit/nifikit/examples/internal/command/nodes"

func main() { nodes.Command.Main() }
