// Recover is the command "nifikit recover" as a program of its own, whose flags
// may have one dash. See ../nifikit/docs/recover.md.
package main

import "github.com/nifikit/nifikit/examples/internal/command/recover"

func main() { recover.Command.Main() }
