package authorizer

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/nifi"
)

const digestPrefix = "sha256:"

var digestForm = regexp.MustCompile(`^` + digestPrefix + `[0-9a-f]{64}$`)

func checkDigest(digest string) error {
	if digest != "" && !digestForm.MatchString(digest) {
		return fmt.Errorf("%w: the approved digest %.80q is not one: it is %q and 64 hexadecimal digits, as a plan prints it", nifi.ErrInvalid, digest, digestPrefix)
	}
	return nil
}

// digestOf covers what a plan does. It leaves out what is only for people and
// may differ between two readers: paths, names of components, counts and notes.
func digestOf(m *access.Model, changes []Change, effects []Effect) string {
	entries := make([][sha256.Size]byte, 0, len(changes)+len(effects))
	var entry []byte
	for _, c := range changes {
		if c.needsApproval() {
			entry = c.appendExternalIDs(c.appendIdentity(entry[:0]), m)
			entries = append(entries, sha256.Sum256(entry))
		}
	}
	for _, e := range effects {
		except := make([]string, len(e.Except))
		for i, place := range e.Except {
			except[i] = string(place.Resource)
		}
		slices.Sort(except)
		entry = appendFields(entry[:0], string(e.Kind), string(e.Permission.Resource), string(e.Permission.Action), e.Group, strconv.FormatBool(e.WholeGroup))
		entry = appendFields(appendFields(appendFields(entry, except...), e.Users...), e.DanglingIDs...)
		entries = append(entries, sha256.Sum256(entry))
	}
	slices.SortFunc(entries, func(a, b [sha256.Size]byte) int { return slices.Compare(a[:], b[:]) })
	whole := sha256.New()
	for i := range entries {
		whole.Write(entries[i][:])
	}
	return digestPrefix + hex.EncodeToString(whole.Sum(nil))
}

// needsApproval is false for taking an unknown id out of a policy. A live cluster
// shows such an id only in a policy that happens to be read, and a snapshot in all.
// Where the id may be someone's, the loss is among the effects.
func (c Change) needsApproval() bool { return c.Kind != ChangeRemoveGrant || c.DanglingID == "" }

func (c Change) appendIdentity(to []byte) []byte {
	return appendFields(to, string(c.Kind), c.User, c.Group, c.DanglingID, c.From, string(c.Resource), string(c.Action))
}

// appendExternalIDs says who is meant where the name does not: in files, an
// external tenant is whoever has the id that the spec gives it.
func (c Change) appendExternalIDs(to []byte, m *access.Model) []byte {
	for _, name := range [...]access.TenantName{access.UserName(c.User), access.GroupName(c.Group)} {
		if t := m.Find(name); t != nil && t.External {
			to = appendFields(to, t.Kind(), t.ID)
		}
	}
	return to
}

// appendFields gives each field its length, so that no name can pass for two.
func appendFields(to []byte, fields ...string) []byte {
	for _, field := range fields {
		to = append(append(strconv.AppendInt(to, int64(len(field)), 10), ':'), field...)
	}
	return append(to, ';')
}

// An approval is what a run may still do after its first plan had the approved
// digest. Once it has written something, a fresh plan has another digest.
type approval struct {
	changes map[string]bool
	gains   map[gain]bool
	excepts map[access.Subject][]access.PolicyKey // where their gains end
}

type gain struct {
	who access.Subject
	key access.PolicyKey
}

func newApproval(changes []Change, effects []access.Effect) *approval {
	a := &approval{map[string]bool{}, map[gain]bool{}, map[access.Subject][]access.PolicyKey{}}
	for _, c := range changes {
		a.changes[string(c.appendIdentity(nil))] = true
	}
	for _, e := range effects {
		if !e.Gained {
			continue
		}
		for _, who := range e.Who {
			a.gains[gain{*who, e.Key}] = true
			a.excepts[*who] = append(a.excepts[*who], e.Except...)
		}
	}
	return a
}

// check refuses the rest of a run if it changes, or gives, what was not approved.
func (a *approval) check(in *access.Inquiry, changes []Change, effects []access.Effect) error {
	const overtaken = "%w: another writer changed the store during the run, and what is left would now %s: review a new plan"
	placed := *in
	placed.PlacesComponents = true // as the effects do, which have asked where the components lie
	in = &placed
	for _, c := range changes {
		if c.needsApproval() && !a.changes[string(c.appendIdentity(nil))] {
			return fmt.Errorf(overtaken, ErrNotApproved, "include "+c.String())
		}
	}
	for _, e := range effects {
		for _, who := range e.Who {
			// A gain can also grow by losing one of its exceptions.
			for _, key := range append([]access.PolicyKey{e.Key}, a.excepts[*who]...) {
				if e.Gained && reaches(in, e, key) && !a.covers(in, *who, key) {
					return fmt.Errorf(overtaken, ErrNotApproved, fmt.Sprintf("let %s %s", who.TenantName, in.Flow.Describe(key)))
				}
			}
		}
	}
	return nil
}

func reaches(in *access.Inquiry, e access.Effect, key access.PolicyKey) bool {
	for above := range access.SelfAndAncestors(key, in.Parent) {
		if above == e.Key || slices.Contains(e.Except, above) {
			return above == e.Key
		}
	}
	return false
}

func (a *approval) covers(in *access.Inquiry, who access.Subject, key access.PolicyKey) bool {
	for above := range access.SelfAndAncestors(key, in.Parent) {
		if at := (gain{who, above}); a.gains[at] || slices.Contains(a.excepts[who], above) {
			return a.gains[at]
		}
	}
	return false
}
