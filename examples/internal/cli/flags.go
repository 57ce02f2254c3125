package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"
)

// Flags are a program's command line.
type Flags struct {
	*flag.FlagSet
	env      Env
	synopsis string
}

// NewFlags returns an empty set of flags. synopsis follows the program's name
// in the help.
func (e Env) NewFlags(synopsis string) *Flags {
	set := flag.NewFlagSet(e.Name, flag.ContinueOnError)
	set.SetOutput(io.Discard)
	return &Flags{FlagSet: set, env: e, synopsis: synopsis}
}

// Parse reads the arguments. Return its error from the program as it is.
func (f *Flags) Parse() error {
	err := f.FlagSet.Parse(f.env.Args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprintf(f.env.Stdout, "Usage: %s %s\n\n", f.env.Name, f.synopsis)
		f.SetOutput(f.env.Stdout)
		f.PrintDefaults()
		return err
	case err != nil:
		return Usagef("%w", err)
	case f.NArg() > 0:
		return Usagef("unexpected argument %q", f.Arg(0))
	}
	return nil
}

// List defines a flag that takes comma-separated values, and may be repeated.
func (f *Flags) List(name, usage string) *[]string {
	values := new([]string)
	f.Func(name, usage, func(s string) error {
		for value := range strings.SplitSeq(s, ",") {
			if value = strings.TrimSpace(value); value == "" {
				return errors.New("a value is empty")
			}
			*values = append(*values, value)
		}
		return nil
	})
	return values
}

// JSON defines the flag -json.
func (f *Flags) JSON() *bool { return f.Bool("json", false, "print the result as JSON") }
