package authorizer

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// A place leads from the top of a spec to a value, by keys and decimal indexes.
type place []string

// item returns the place of one item of the list under key.
func item(key string, index int) place { return place{key, strconv.Itoa(index)} }

// describe puts text such as "users[0].identity: " before a message.
func (p place) describe(message string) string {
	var path strings.Builder
	for _, step := range p {
		if _, err := strconv.Atoi(step); err == nil {
			path.WriteString("[" + step + "]")
		} else {
			path.WriteString("." + step)
		}
	}
	if len(p) == 0 {
		return message
	}
	return strings.TrimPrefix(path.String(), ".") + ": " + message
}

// A fault is what a check found at a place.
type fault struct {
	place place
	other place // what it contradicts, if anything
	err   error
}

func (f fault) Error() string { return f.place.describe(f.err.Error()) }

// faults is the error that at, all and checkEach build. A check itself returns
// a plain error, and its callers add the place on the way up.
type faults struct {
	kept    []fault
	dropped int
}

func (f *faults) Error() string { return f.kept[0].Error() }

func faultsOf(err error) *faults {
	if err == nil {
		return &faults{}
	}
	if found, ok := errors.AsType[*faults](err); ok {
		return found
	}
	return &faults{kept: []fault{{err: err}}}
}

// at places err, if any, under a key or an index.
func at(step string, err error) error {
	if err == nil {
		return nil
	}
	found := faultsOf(err)
	for i := range found.kept {
		found.kept[i].place = slices.Insert(found.kept[i].place, 0, step)
	}
	return found
}

// conflictsWith marks err as a contradiction of what stands at another place.
func conflictsWith(err error, other place) error {
	return &faults{kept: []fault{{other: other, err: err}}}
}

// all joins the results of checks, so that no fault hides another.
func all(results ...error) error {
	var joined *faults
	for _, err := range results {
		switch {
		case err == nil:
		case joined == nil:
			joined = faultsOf(err)
		default:
			next := faultsOf(err)
			fitting := min(len(next.kept), maxKeptErrors-len(joined.kept))
			joined.kept = append(joined.kept, next.kept[:fitting]...)
			joined.dropped += next.dropped + len(next.kept) - fitting
		}
	}
	if joined == nil {
		return nil
	}
	return joined
}

// checkEach checks the list under key.
func checkEach[T any](key string, list []T, check func(T) error) error {
	return checkIndexed(key, list, func(_ int, value T) error { return check(value) })
}

// checkIndexed is checkEach for a check that needs the index.
func checkIndexed[T any](key string, list []T, check func(int, T) error) (found error) {
	for i, value := range list {
		if err := check(i, value); err != nil {
			found = all(found, at(strconv.Itoa(i), err))
		}
	}
	return at(key, found)
}
