// Package badfile makes the errors that refuse a file for what it holds. They
// read "path:line: reason", and match package nifi's errors without repeating
// their text, which is about requests.
package badfile

import (
	"errors"
	"fmt"

	"github.com/nifikit/nifikit/authorizer/internal/charset"
	"github.com/nifikit/nifikit/internal/text"
	"github.com/nifikit/nifikit/nifi"
)

type refusal struct {
	kind    error
	message string
}

func (r *refusal) Error() string { return r.message }
func (r *refusal) Unwrap() error { return r.kind }

// Invalid returns a [nifi.ErrInvalid] for the file at path. It names the line
// if cause is a [*charset.Error]. The cause may quote the file: it is escaped.
func Invalid(path string, cause error) error {
	if at, ok := errors.AsType[*charset.Error](cause); ok {
		return &refusal{nifi.ErrInvalid, fmt.Sprintf("%s:%d: %s", path, at.Line, text.Printable(at.Reason))}
	}
	return &refusal{nifi.ErrInvalid, path + ": " + text.Printable(cause.Error())}
}

// TooLarge returns a [nifi.ErrTooLarge] for the file at path, which is past a
// limit such as "16 MiB".
func TooLarge(path, limit string) error {
	return &refusal{nifi.ErrTooLarge, fmt.Sprintf("%s: the file is past the limit of %s", path, limit)}
}

// Size spells a number of bytes for [TooLarge].
func Size(bytes int64) string { return fmt.Sprintf("%g MiB", float64(bytes)/(1<<20)) }
