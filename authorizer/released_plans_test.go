package authorizer

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/nifi/nifitest"
)

// A releasedPlan is a generated trial, and what the first release planned for it on each kind of store.
type releasedPlan struct {
	Before  nifitest.Access
	Spec    Spec
	Digests map[string]string
}

// digestOfPlan leaves out the wording of notes and the names beside ids, which may improve.
func digestOfPlan(t *testing.T, s site, spec Spec) (string, Plan) {
	plan, err := NewPlan(t.Context(), s.store, s.localize(spec), Options{})
	digest := sha256.New()
	_, _ = fmt.Fprintln(digest, errors.Is(err, ErrInvalidSpec), errors.Is(err, ErrLockOut), len(plan.Deferred), len(plan.Blocked))
	for _, c := range plan.Changes {
		_, _ = fmt.Fprintln(digest, c.Kind, c.User, c.Group, c.DanglingID, c.From, c.Resource, c.Action, c.Origin)
	}
	return fmt.Sprintf("%.8x", digest.Sum(nil)), plan
}

func TestReleasedSpecsPlanWhatTheyDid(t *testing.T) {
	t.Parallel()
	lines := strings.Split(strings.TrimSpace(readIfThere(t, "testdata", "plans-v1.jsonl")), "\n")
	for i, line := range lines {
		var released releasedPlan
		orStop(t, json.Unmarshal([]byte(line), &released))
		for name, newSite := range siteMakers() {
			if got, plan := digestOfPlan(t, newSite(t, released.Before), released.Spec); got != released.Digests[name] {
				t.Errorf("line %d plans something else on %s:\n%v", i+1, name, plan)
			}
		}
	}
}
