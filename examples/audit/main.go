// Audit is the command "nifikit audit" as a program of its own, whose flags
// may have one dash. See ../nifikit/docs/audit.md.
package main

import "github.com/nifikit/nifikit/examples/internal/command/audit"

func main() { audit.Command.Main() }
