package access

import (
	"fmt"
	"slices"
	"strings"
)

// ReasonLocalDuplicate explains a [LocalDuplicate], and how to repair it.
const ReasonLocalDuplicate = "it exists both locally and in another provider, such as LDAP, and NiFi does not start with both: " +
	`list it under remove once, which deletes the local one, and then declare it with "external: true"`

// ReasonNotInFlow is why a policy has no effect, or is deferred.
const ReasonNotInFlow = "its component is not in the flow"

// ProblemHTTPOnly explains a home whose NiFi enforces no policy.
const ProblemHTTPOnly = "nifi.properties has an HTTP port and no HTTPS port, so NiFi ignores these files and lets everyone do everything"

// Abridge sorts a list in place, and joins its first few items.
func Abridge(items []string) string {
	const shown = 3
	slices.Sort(items)
	if len(items) > shown {
		return fmt.Sprintf("%s, and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
	}
	return strings.Join(items, ", ")
}
