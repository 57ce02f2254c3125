package authorizer

import (
	"fmt"
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/nifi"
)

// WithoutUncheckedGrants returns a copy of the spec without the grants that NiFi
// stores but never checks, such as write on /flow or read on /proxy, and a warning
// for each. They give no access, so [Spec.Validate] takes them for a mistake. Call
// this first to accept grants that you do not control, such as the sets that are
// built into nifikop. Any other mistake stays, for Validate to report.
//
// It is not for NiFi Registry's files, where read on /proxy does count.
func (s Spec) WithoutUncheckedGrants() (Spec, []Note) {
	var kept Spec
	s.DeepCopyInto(&kept)
	var warnings []Note
	isUnchecked := func(subject string, g Grant) bool {
		if !g.isUnchecked() {
			return false
		}
		reason := fmt.Sprintf("%s on %s is ignored: NiFi checks only %s there", access.NormalizeAction(g.Action), g.Resource, g.Resource.Actions()[0])
		warnings = append(warnings, Note{Subject: subject, Reason: reason})
		return true
	}
	keepChecked := func(subject string, grants []Grant) []Grant {
		return slices.DeleteFunc(grants, func(g Grant) bool { return isUnchecked(subject, g) })
	}
	for i, user := range kept.Users {
		kept.Users[i].Grants = keepChecked(fmt.Sprintf("user %q", user.Identity), user.Grants)
	}
	for i, group := range kept.Groups {
		kept.Groups[i].Grants = keepChecked(fmt.Sprintf("group %q", group.Name), group.Grants)
	}
	kept.Exclusive = keepChecked("exclusive", kept.Exclusive)
	kept.Remove.Grants = slices.DeleteFunc(kept.Remove.Grants, func(r Revocation) bool {
		return isUnchecked("remove.grants", Grant{Resource: r.Resource, Action: r.Action})
	})
	return kept, warnings
}

func (g Grant) isUnchecked() bool {
	action, checked := access.NormalizeAction(g.Action), g.Resource.Actions()
	isAction := action == nifi.Read || action == nifi.Write
	return isAction && checked != nil && !slices.Contains(checked, action)
}
