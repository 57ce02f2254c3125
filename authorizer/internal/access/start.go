package access

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/startup"
)

// ErrDamaged marks a store that cannot be parsed, or with which NiFi would not start.
var ErrDamaged = errors.New("damaged file")

// CheckStartable refuses a store that has one name twice, with which NiFi would not start.
func (m *Model) CheckStartable() error {
	if len(m.DuplicateNames) == 0 && len(m.LocalDuplicates) > 0 {
		return fmt.Errorf("%w: %s: %s", ErrDamaged, m.LocalDuplicates[0].Local, ReasonLocalDuplicate)
	}
	return m.CheckDuplicateNames()
}

// CheckDuplicateNames refuses only the duplicates that no spec can repair.
func (m *Model) CheckDuplicateNames() error {
	if len(m.DuplicateNames) == 0 {
		return nil
	}
	return fmt.Errorf("%w: %s, so NiFi would not start: merge the two entries by hand", ErrDamaged, strings.Join(m.DuplicateNames, "; "))
}

// NameOf returns the tenant that NiFi looks up at its start.
func NameOf(l startup.Lookup) TenantName { return TenantName{l.Name, l.Group} }

// IsStored reports whether the store has this name, whatever the plan does to it.
func (m *Model) IsStored(name TenantName) bool {
	return slices.ContainsFunc(m.OfKind(name.IsGroup).All, func(t *Tenant) bool { return t.StoredName == name.Name })
}

// FailsNow reports whether NiFi would look for a name in the stored files, and not find it.
func (in *Inquiry) FailsNow(l startup.Lookup) bool {
	willBeSeeded := l.Seeded && !in.Stored.HasTenants()
	return !l.InDoubt && !willBeSeeded && !in.IsStored(NameOf(l))
}
