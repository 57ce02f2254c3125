package filestore

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/authorizer/internal/accessxml"
)

// A restore over NiFi's seed replaces both files, and merges the seed back in.
// It first empties authorizations.xml, so that a crash leaves a store that still
// counts as wiped. That file then carries the discarded entries in a comment,
// from which the next restore takes them. The last write drops the comment, and
// so does NiFi if it starts first and seeds again.
const (
	discardedStart = "<!-- A restore is unfinished: run it again. It will merge these entries back: "
	discardedEnd   = " -->\n"
)

// emptyPoliciesCarrying returns an authorizations.xml without entries, with discarded in a comment.
func emptyPoliciesCarrying(discarded access.Record) (fixedContent, error) {
	empty, err := accessxml.NewPolicies().Bytes()
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(discarded)
	// A comment may not hold "--", which a name may.
	return fmt.Append(empty, discardedStart, base64.StdEncoding.EncodeToString(encoded), discardedEnd), err
}

// UnfinishedRestore returns the entries that an interrupted restore had discarded.
func (v *View) UnfinishedRestore() (discarded access.Record, found bool) {
	if v.policiesFile.source == nil || v.policiesFile.damage != nil || v.policies.HasEntries() {
		return access.Record{}, false
	}
	_, rest, _ := bytes.Cut(v.policiesFile.source.Data, []byte(discardedStart))
	encoded, _, _ := bytes.Cut(rest, []byte(discardedEnd))
	decoded, err := base64.StdEncoding.AppendDecode(nil, encoded)
	found = err == nil && json.Unmarshal(decoded, &discarded) == nil
	return discarded, found
}
