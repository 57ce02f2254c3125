// Shrink is the command "nifikit shrink" as a program of its own, whose flags
// may have one dash. See ../nifikit/docs/shrink.md.
package main

import "github.com/nifikit/nifikit/examples/internal/command/shrink"

func main() { shrink.Command.Main() }
