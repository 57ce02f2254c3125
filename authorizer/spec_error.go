package authorizer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nifikit/nifikit/internal/text"
)

// A SpecError is one mistake in a spec. It matches [ErrInvalidSpec].
type SpecError struct {
	// File is the name of a [SpecFile], and empty if the spec came from none.
	File string `json:"file,omitempty"`
	// Line counts from 1. It is zero if the mistake is in no one line, or the
	// spec was not read from text.
	Line int `json:"line,omitempty"`
	// Message says what is wrong. For a contradiction, it ends with the other place.
	Message string `json:"message"`

	cause error
}

// Error returns text such as "teams/finance.yaml:12: unknown key …".
func (e *SpecError) Error() string {
	if where := fileAndLine(e.File, e.Line); where != "" {
		return where + ": " + e.Message
	}
	return e.Message
}

// Is reports whether target is [ErrInvalidSpec].
func (e *SpecError) Is(target error) bool { return target == ErrInvalidSpec }

// Unwrap returns the cause, which for a spec past a limit matches nifi.ErrTooLarge.
func (e *SpecError) Unwrap() error { return e.cause }

// SpecErrors is the error for a spec that cannot be parsed or is not valid.
// [errors.As] finds it, and also its first [SpecError].
type SpecErrors struct {
	// Errors holds at most 100 mistakes, ordered by file and line.
	Errors []*SpecError `json:"errors"`
	// Omitted counts the others.
	Omitted int `json:"omitted,omitempty"`
}

// Error lists the mistakes, one to a line if there are several.
func (e *SpecErrors) Error() string {
	if len(e.Errors) == 1 && e.Omitted == 0 {
		return fmt.Sprintf("%v: %v", ErrInvalidSpec, e.Errors[0])
	}
	var list strings.Builder
	fmt.Fprintf(&list, "%v: %d errors:", ErrInvalidSpec, len(e.Errors)+e.Omitted)
	for _, err := range e.Errors {
		fmt.Fprintf(&list, "\n%v", err)
	}
	if e.Omitted > 0 {
		fmt.Fprintf(&list, "\nand %d more", e.Omitted)
	}
	return list.String()
}

// Unwrap returns the listed mistakes.
func (e *SpecErrors) Unwrap() []error {
	wrapped := make([]error, len(e.Errors))
	for i, err := range e.Errors {
		wrapped[i] = err
	}
	return wrapped
}

func fileAndLine(file string, line int) string {
	switch {
	case line == 0:
		return text.Printable(file)
	case file == "":
		return "line " + strconv.Itoa(line)
	}
	return text.Printable(file) + ":" + strconv.Itoa(line)
}

func lineError(line int, format string, args ...any) *SpecError {
	cause := fmt.Errorf(format, args...)
	return &SpecError{Line: line, Message: cause.Error(), cause: cause}
}

const (
	maxListedErrors = 100
	// maxKeptErrors bounds the memory that a spec full of mistakes can take.
	// Those beyond it are only counted.
	maxKeptErrors = 10_000
)

// An errorList gathers the mistakes of one spec.
type errorList struct {
	kept    []*SpecError
	dropped int
	seen    map[mistake]bool
}

// A mistake is the same however many aliases lead to it.
type mistake struct {
	position
	cause string
}

func (l *errorList) add(at position, err *SpecError) {
	if err.File, err.Line = at.file, cmp.Or(err.Line, at.line); l.seen == nil {
		l.seen = map[mistake]bool{}
	}
	switch key := (mistake{at, err.cause.Error()}); {
	case at.line > 0 && l.seen[key]:
	case len(l.kept) == maxKeptErrors:
		l.dropped++
	default:
		l.seen[key], l.kept = true, append(l.kept, err)
	}
}

// addFileError adds what ended the reading of a file.
func (l *errorList) addFileError(file string, err error) {
	placed, ok := errors.AsType[*SpecError](err)
	if !ok {
		placed = lineError(0, "%w", err)
	}
	l.add(position{file: file}, placed)
}

// addConflict adds a contradiction between two places. The other may be nil.
func (l *errorList) addConflict(here, other *origin, err error) {
	message := here.place().describe(err.Error())
	if other != nil {
		message += " (see also " + other.String() + ")"
	}
	l.add(here.position, &SpecError{Message: message, cause: err})
}

// addFaults adds what a check found in a spec that was read from source, which may be nil.
func (l *errorList) addFaults(source *SpecSource, found error) {
	all := faultsOf(found)
	l.dropped += all.dropped
	for _, f := range all.kept {
		here, missing := source.find(f.place)
		switch {
		case here == nil:
			l.add(position{}, &SpecError{Message: f.Error(), cause: f.err})
			continue
		case here.malformed: // it has been reported, and this only follows from it
			continue
		case len(missing) > 0:
			here = &origin{position: here.position, parent: here, step: strings.Join(missing, ".")}
		}
		var other *origin
		if f.other != nil {
			other, _ = source.find(f.other)
		}
		l.addConflict(here, other, f.err)
	}
}

// err returns a [*SpecErrors], or nil if nothing was added.
func (l *errorList) err() error {
	if len(l.kept) == 0 {
		return nil
	}
	slices.SortStableFunc(l.kept, func(a, b *SpecError) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	listed := min(len(l.kept), maxListedErrors)
	return &SpecErrors{Errors: slices.Clone(l.kept[:listed]), Omitted: len(l.kept) - listed + l.dropped}
}
