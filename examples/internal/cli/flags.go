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
	// given has the last value of each flag on the command line.
	given map[string]string
	// repeated is a flag that would have lost a value.
	repeated string
	// contextName receives the one argument of a command that takes one.
	contextName *string
}

// NewFlags returns an empty set of flags. synopsis follows the program's name
// in the help.
func (e Env) NewFlags(synopsis string) *Flags {
	return &Flags{FlagSet: newFlagSet(e.Name), env: e, synopsis: synopsis, repeatable: map[string]bool{}, given: map[string]string{}}
}

func newFlagSet(name string) *flag.FlagSet {
	set := flag.NewFlagSet(name, flag.ContinueOnError)
	set.SetOutput(io.Discard)
	return set
}

// Parse reads the arguments. Return its error from the program as it is.
func (f *Flags) Parse() error {
	parser := f.ForParser()
	switch err := parser.Parse(f.env.Args); {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprintf(f.env.Stdout, "Usage: %s %s\n\n", f.env.Name, f.synopsis)
		f.SetOutput(f.env.Stdout)
		f.PrintDefaults()
		return err
	case err != nil:
		return Usagef("%w", err)
	}
	return f.Finish(parser.Args())
}

// ForParser returns the flags in a form that notices repeats, since both
// package flag and cobra keep the last value in silence. Parse that set, and
// then call [Flags.Finish].
func (f *Flags) ForParser() *flag.FlagSet {
	set := newFlagSet(f.Name())
	f.VisitAll(func(defined *flag.Flag) {
		set.Var(watchedValue{flags: f, flag: defined}, defined.Name, defined.Usage)
	})
	return set
}

// Finish takes the arguments that were not flags. It refuses a flag that was
// given twice with different values, unless that was defined with [Flags.List]
// or [Flags.Repeated].
func (f *Flags) Finish(args []string) error {
	if f.repeated != "" {
		return Usagef("--%s is given more than once, but takes only one value", f.repeated)
	}
	if f.TakesContextName() {
		if len(args) == 0 {
			return Usagef("the name of a context is required")
		}
		*f.contextName, args = args[0], args[1:]
	}
	if len(args) > 0 {
		return Usagef("unexpected argument %q", args[0])
	}
	return nil
}

// Given reports whether a flag is on the command line, even with an empty value.
func (f *Flags) Given(name string) bool {
	_, given := f.given[name]
	return given
}

// List defines a flag that takes comma-separated values, and may be repeated.
func (f *Flags) List(name, usage string) *[]string { return f.list(name, usage, false) }

func (f *Flags) listOrEmpty(name, usage string) *[]string { return f.list(name, usage, true) }

func (f *Flags) list(name, usage string, mayBeEmpty bool) *[]string {
	values := new([]string)
	f.repeatable[name] = true
	f.Func(name, usage, func(s string) error {
		if s == "" && mayBeEmpty {
			return nil
		}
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

// JSON defines the flag --json.
func (f *Flags) JSON() *bool { return f.Bool("json", false, "print the result as JSON") }

// ContextName requires one argument beside the flags: the name of a context.
func (f *Flags) ContextName() *string {
	f.contextName = new(string)
	return f.contextName
}

// TakesContextName reports whether [Flags.ContextName] was called.
func (f *Flags) TakesContextName() bool { return f.contextName != nil }

// A watchedValue records that a flag was given, and passes the value on.
type watchedValue struct {
	flags *Flags
	flag  *flag.Flag
}

func (w watchedValue) Set(value string) error {
	f, name := w.flags, w.flag.Name
	if earlier, given := f.given[name]; given && earlier != value && !f.repeatable[name] {
		f.repeated = name
	}
	f.given[name] = value
	return f.Set(name, value)
}

func (w watchedValue) String() string {
	if w.flag == nil { // package flag asks a zero value
		return ""
	}
	return w.flag.Value.String()
}

func (w watchedValue) IsBoolFlag() bool {
	boolean, ok := w.flag.Value.(interface{ IsBoolFlag() bool })
	return ok && boolean.IsBoolFlag()
}

// Type is the word for the value in cobra's help.
func (w watchedValue) Type() string {
	if w.IsBoolFlag() {
		return "bool"
	}
	name, _ := flag.UnquoteUsage(w.flag)
	return name
}
