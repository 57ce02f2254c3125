package access

import "context"

// A View is one reading of a store.
type View interface {
	// State returns what has been read so far.
	State() *State
	// Answer reads more.
	Answer(ctx context.Context, questions map[Question]bool) error
	// Apply takes the steps of a plan that was made from this view. It calls
	// done with the steps that each write has finished.
	Apply(ctx context.Context, m *Model, steps []Step, done func([]Step)) (files []string, err error)
	// Close ends the view and any lock that it holds.
	Close()
}

// A Purpose says why a [View] is opened. Files are locked only for writing.
type Purpose bool

// The purposes.
const (
	ForReading Purpose = false
	ForWriting Purpose = true
)
