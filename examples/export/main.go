// Export is the command "nifikit export" as a program of its own, whose flags
// may have one dash. See ../nifikit/docs/export.md.
package main

import "github.com/nifikit/nifikit/examples/internal/command/export"

func main() { export.Command.Main() }
