// Package manual holds the tests that keep the Markdown pages true: their Go
// code compiles, their specs parse, their links lead somewhere, and something
// runs their commands.
package manual
