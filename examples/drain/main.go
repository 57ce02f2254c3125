// Drain is the command "nifikit drain" as a program of its own, whose flags
// may have one dash. See ../nifikit/docs/drain.md.
package main

import "github.com/nifikit/nifikit/examples/internal/command/drain"

func main() { drain.Command.Main() }
