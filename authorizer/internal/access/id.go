package access

import (
	"crypto/md5"
	"encoding/hex"

	"github.com/nifikit/nifikit/nifi"
)

// DerivedID returns the id that NiFi gives to what it seeds. The seed is an
// identity, a group's name, or a resource followed by an action. Unlike a
// standard version 3 UUID, it has no namespace.
func DerivedID(seed string) string {
	sum := md5.Sum([]byte(seed))
	sum[6] = sum[6]&0x0f | 0x30
	sum[8] = sum[8]&0x3f | 0x80
	digits := hex.EncodeToString(sum[:])
	return digits[:8] + "-" + digits[8:12] + "-" + digits[12:16] + "-" + digits[16:20] + "-" + digits[20:]
}

// DerivedPolicyID returns the id for a new policy in files whose NiFi is not known.
func DerivedPolicyID(resource nifi.Resource, action nifi.Action) string {
	return DerivedID(string(resource) + ActionCode(action))
}

// IDInUse reports whether a user or a group has this id; a dangling id is free.
// It looks at both kinds, because NiFi keeps one revision for each id.
func (m *Model) IDInUse(id string) bool {
	exists := func(t *Tenant) bool { return t != nil && !t.IsDangling() }
	return exists(m.Users.ByID[id]) || exists(m.Groups.ByID[id])
}
