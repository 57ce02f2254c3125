package home

import "fmt"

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

// problems collects them.
type problems []Problem

func (ps *problems) add(effect Effect, fix, format string, args ...any) {
	*ps = append(*ps, Problem{effect, fmt.Sprintf(format, args...), fix})
}

// addAt adds a problem with a provider in authorizers.xml.
func (ps *problems) addAt(p *provider, effect Effect, fix, format string, args ...any) {
	ps.add(effect, fix, "%s: %s %s", p.place, p, fmt.Sprintf(format, args...))
}
