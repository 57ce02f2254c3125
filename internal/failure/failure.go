// Package failure tells the loops that wait on a cluster when to give up.
package failure

import "github.com/nifikit/nifikit/nifi"

// Lasting is [nifi.IsPermanent].
func Lasting(err error) bool { return nifi.IsPermanent(err) }
