// Package failure tells the loops that wait on a cluster when to give up.
package failure

import (
	"errors"
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

// Lasting reports whether err holds a failure of the caller or the set-up,
// which waiting cannot mend.
func Lasting(err error) bool {
	lasting := []error{nifi.ErrUnauthorized, nifi.ErrForbidden, nifi.ErrNotClustered, nifi.ErrMisdirected, nifi.ErrInvalid, nifi.ErrTooLarge}
	return slices.ContainsFunc(lasting, func(kind error) bool { return errors.Is(err, kind) })
}
