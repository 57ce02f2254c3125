// Package filestore reads and writes users.xml and authorizations.xml, alone or
// as part of a home, which is NiFi's installation folder. A home adds the flow,
// the seed that NiFi would write into empty files, and what would stop its start.
//
// # The three writes
//
// Two files cannot be replaced at once, so a plan is written in up to three
// stages. After each, NiFi can start, and nobody has a permission that they
// neither had before nor will have afterwards.
//
//	File                Change             Why then
//	users.xml           Gains tenants,     Those who leave a group must not see
//	                    loses memberships  what it is about to be granted.
//	authorizations.xml  All its changes
//	users.xml           Gains memberships, Those who join a group must not see what
//	                    loses tenants      it is about to lose. A tenant that went
//	                                       before its grants would leave its id
//	                                       dangling: listed, but nobody's.
//
// New memberships wait for the third write only if the plan may revoke
// something, so most plans write each file once.
//
// A restore that replaces both files first empties authorizations.xml. If it is
// cut short, the store still counts as wiped and the next one finishes; see
// resume.go.
//
// NiFi may keep a restore copy of each file, and does not start if one differs.
// A copy is deleted before its file changes, and written again at the end.
package filestore
