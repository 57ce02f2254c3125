// Package shown serves sources that read a present state, in which a notice is
// called off by no longer being shown.
package shown

import (
	"slices"

	"github.com/nifikit/nifikit/drain/notice"
)

// Notices remembers what a source has shown. The zero value has seen nothing.
type Notices struct{ standing []notice.Notice }

// Update returns the result of a poll: the notices that were read, and a
// withdrawal for each that has gone. unreadable says why the answer could not be
// read in full. Such an answer withdraws only what it lists as withdrawn.
func (s *Notices) Update(read []notice.Notice, unreadable error) []notice.Message {
	notices := slices.DeleteFunc(slices.Clone(read), func(n notice.Notice) bool { return n.Kind == notice.KindWithdrawal })
	before := s.standing
	s.standing = slices.Clone(notices)
	for _, old := range before {
		same := func(n notice.Notice) bool { return n.ID == old.ID && n.Machine == old.Machine }
		switch {
		case slices.ContainsFunc(s.standing, same):
		case unreadable == nil || slices.ContainsFunc(read, same):
			notices = append(notices, notice.Notice{Kind: notice.KindWithdrawal, Machine: old.Machine, ID: old.ID, Cause: old.Cause})
		default:
			s.standing = append(s.standing, old)
		}
	}
	if len(notices) == 0 && unreadable == nil {
		return nil
	}
	return []notice.Message{{Notices: notices, Err: unreadable}}
}
