// Package startup describes what NiFi's next start will meet. Package home
// finds it out; these are only the values, so that decisions need no I/O.
package startup

import "fmt"

// Facts is what a home shows of the start. Other stores have the zero value.
type Facts struct {
	Known bool
	// HTTPOnly is set if NiFi has no HTTPS port, and so lets everyone do everything.
	HTTPOnly bool
	Problems []Problem
	// IfCreated is what would be wrong with the two files if this process created them.
	IfCreated []Problem
	// Lookups are the names without which NiFi does not start, and that no
	// further users file has.
	Lookups []Lookup
	// AwaitsStart says why only NiFi can write the first entries, if that is so.
	AwaitsStart string
}

// Effect is what a [Problem] does to NiFi.
type Effect int

const (
	// StopsStart means that NiFi does not start.
	StopsStart Effect = iota
	// StopsUnlessFilled is StopsStart for a setting that a container's start
	// script commonly fills in, after the files of access have been written.
	StopsUnlessFilled
	// MayStopStart means that it depends on something that a home does not show.
	MayStopStart
	// Ignored means that NiFi starts, but a setting does nothing.
	Ignored
)

// A Problem is something wrong with a home whose files can be found all the same.
type Problem struct {
	Effect    Effect
	Text, Fix string
}

// A Lookup is a name that NiFi must find in the users file at its start.
type Lookup struct {
	Name  string
	Group bool
	// Property is the one that gives the name, and Place its provider's file and line.
	Property, Place string
	// ToSeed is set if NiFi looks only while the authorizations file has no entries.
	ToSeed bool
	// Seeded is set if NiFi puts the name into a users file without entries.
	Seeded bool
	// InDoubt is set if a directory may have the name, or a seed that is not known.
	InDoubt bool
}

// Missing returns the problem of a start that does not find the name.
func (l Lookup) Missing() Problem {
	kind, fix := "user", "add the user with a spec, or correct the property"
	if l.Group {
		kind, fix = "group", "add the group with a spec, or correct the property"
	}
	if l.ToSeed {
		fix += "; if there were policies before, restore a snapshot or a backup"
	}
	return Problem{StopsStart, fmt.Sprintf("%s: the %s is %q, and there is no such %s", l.Place, l.Property, l.Name, kind), fix}
}
