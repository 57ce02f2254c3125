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
	// repeatable names the flags that keep every value.
	repeatable map[string]bool
}

// NewFlags returns an empty set of flags. synopsis follows the program's name
// in the help.
func (e Env) NewFlags(synopsis string) *Flags {
	set := flag.NewFlagSet(e.Name, flag.ContinueOnError)
	set.SetOutput(io.Discard)
	return &Flags{FlagSet: set, env: e, synopsis: synopsis, repeatable: map[string]bool{}}
}

// Parse reads the arguments. Return its error from the program as it is.
//
// It refuses a flag that is given twice with different values, unless that was
// defined with [Flags.List] or [Flags.Repeated].
func (f *Flags) Parse() error {
	err := f.FlagSet.Parse(f.env.Args)
	if err == nil {
		err = f.checkRepeats()
	}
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
	f.repeatable[name] = true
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

// Repeated defines a flag that appends its whole value, commas included, each
// time that it is given.
func (f *Flags) Repeated(values *[]string, name, usage string) {
	f.repeatable[name] = true
	f.Func(name, usage+"; may be repeated", func(value string) error {
		*values = append(*values, value)
		return nil
	})
}

// checkRepeats reads the arguments a second time, with flags that only remember
// their values. Package flag itself keeps the last one in silence.
func (f *Flags) checkRepeats() (repeat error) {
	again := flag.NewFlagSet(f.Name(), flag.ContinueOnError)
	given := map[string]string{}
	f.VisitAll(func(defined *flag.Flag) {
		define := again.Func
		if boolean, ok := defined.Value.(interface{ IsBoolFlag() bool }); ok && boolean.IsBoolFlag() {
			define = again.BoolFunc
		}
		define(defined.Name, "", func(value string) error {
			if earlier, ok := given[defined.Name]; ok && earlier != value && !f.repeatable[defined.Name] {
				repeat = fmt.Errorf("-%s is given more than once, but takes only one value", defined.Name)
			}
			given[defined.Name] = value
			return nil
		})
	})
	return errors.Join(again.Parse(f.env.Args), repeat)
}

// JSON defines the flag -json.
func (f *Flags) JSON() *bool { return f.Bool("json", false, "print the result as JSON") }
