package authorizer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/authorizer/internal/charset"
	"github.com/nifikit/nifikit/internal/text"
	"github.com/nifikit/nifikit/nifi"
)

const (
	snapshotFormat  = "nifikit-snapshot"
	snapshotVersion = 1
	maxSnapshotSize = 256 << 20

	gapLeftOut = "an entry is left out: "
)

// A Snapshot is a record of all tenants and policies with their ids, from
// which [Restore] undoes a wipe. It is not a spec: applied again and again it
// would revive revoked access. It holds identities, and the names of process
// groups and components for [OpenSnapshot] and [DifferenceSince], but no secrets.
//
// Its JSON form is opaque and versioned. Every later release reads it.
type Snapshot struct {
	stored snapshotJSON
}

type snapshotJSON struct {
	Format  string    `json:"format"`
	Version int       `json:"version"`
	Taken   time.Time `json:"taken"`
	Source  string    `json:"source"`
	Gaps    []string  `json:"gaps,omitempty"`
	RootID  string    `json:"rootGroupId,omitempty"`
	access.Record
	// The first release wrote neither of these, and ignores them.
	Store storeFacts         `json:"store,omitzero"`
	Flow  *access.FlowRecord `json:"flow,omitempty"`
}

// SnapshotInfo describes a [Snapshot].
type SnapshotInfo struct {
	// Taken is when the store was read.
	Taken time.Time `json:"taken"`
	// Source says, for people, what was read.
	Source string `json:"source"`
	// Complete is false if something may be missing.
	Complete bool `json:"complete"`
	// Gaps says, for people, what may be missing.
	Gaps []string `json:"gaps,omitempty"`
	// Users, Groups and Policies are counts.
	Users    int `json:"users"`
	Groups   int `json:"groups"`
	Policies int `json:"policies"`
}

// String returns one line that is safe to print on a terminal.
func (i SnapshotInfo) String() string {
	line := fmt.Sprintf("%d users, %d groups and %d policies from %s at %s", i.Users, i.Groups, i.Policies, i.Source, i.Taken.Format(time.RFC3339))
	if !i.Complete {
		line += "; incomplete: " + strings.Join(i.Gaps, "; ")
	}
	return text.Printable(line)
}

// TakeSnapshot reads a whole store. Files may be read while NiFi runs.
//
// A live cluster has no list of policies, and one without members still
// denies, so every resource is probed: about eight small requests for each
// component. That needs read on /resources; without it the snapshot is marked
// incomplete. NiFi lists no funnels, so an empty policy on one is always
// missed, and the reads are not one atomic view.
func TakeSnapshot(ctx context.Context, store *Store) (*Snapshot, error) {
	if store != nil && store.snapshot != nil {
		return store.snapshot, nil
	}
	in, err := store.inspect(ctx, func(in *access.Inquiry) error {
		in.RequestTopic(access.AskNodes)
		return readEverything(in)
	})
	if err != nil {
		return nil, fmt.Errorf("take a snapshot: %w", err)
	}
	snapshot := newSnapshot(in.Stored, store.describe(), time.Now())
	snapshot.stored.Store, snapshot.stored.Flow = factsOf(in.State), in.FlowRecord()
	snapshot.stored.RootID, snapshot.stored.Gaps = in.Flow.RootID(), in.Gaps()
	snapshot.stored.dropUnstorable()
	if err := snapshot.stored.check(); err != nil {
		return nil, fmt.Errorf("take a snapshot: it could not be restored: %w", err)
	}
	return snapshot, nil
}

func newSnapshot(r access.Record, source string, taken time.Time) *Snapshot {
	return &Snapshot{snapshotJSON{Format: snapshotFormat, Version: snapshotVersion, Taken: taken.UTC().Truncate(time.Second), Source: source, Record: r}}
}

func (s *Snapshot) checkUsable() error {
	if s == nil || s.stored.checkHeader() != nil {
		return errors.New("no snapshot: use TakeSnapshot, ParseSnapshot or LoadSnapshot")
	}
	return nil
}

// Info describes the snapshot.
func (s *Snapshot) Info() SnapshotInfo {
	return SnapshotInfo{
		Taken: s.stored.Taken, Source: s.stored.Source, Complete: len(s.stored.Gaps) == 0, Gaps: slices.Clone(s.stored.Gaps),
		Users: len(s.stored.Users), Groups: len(s.stored.Groups), Policies: len(s.stored.Policies),
	}
}

// MarshalJSON returns the form that [ParseSnapshot] reads.
func (s Snapshot) MarshalJSON() ([]byte, error) { return json.Marshal(s.stored) }

// UnmarshalJSON does what [ParseSnapshot] does.
func (s *Snapshot) UnmarshalJSON(data []byte) error {
	parsed, err := ParseSnapshot(data)
	if err == nil {
		*s = *parsed
	}
	return err
}

// ParseSnapshot reads a snapshot of at most 256 MiB. Anything else, such as a
// spec or a cut-off file, is an error that wraps [ErrDamaged].
func ParseSnapshot(data []byte) (*Snapshot, error) {
	var s Snapshot
	if err := s.stored.parse(data); err != nil {
		return nil, fmt.Errorf("%w: not a usable snapshot: %w", ErrDamaged, err)
	}
	return &s, nil
}

func (s *snapshotJSON) parse(data []byte) error {
	if len(data) > maxSnapshotSize {
		return fmt.Errorf("%w: the limit is %d MiB", nifi.ErrTooLarge, maxSnapshotSize>>20)
	}
	data, err := charset.Decode(data)
	if err != nil {
		return err
	}
	err = json.Unmarshal(data, s)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return lineError(charset.Line(data, int(syntax.Offset)), "%w", syntax)
	}
	// A later format is named as such, whatever its fields hold.
	mismatch, mismatches := errors.AsType[*json.UnmarshalTypeError](err)
	versionUnread := mismatches && mismatch.Field == "version" && s.Format == snapshotFormat
	if headerErr := s.checkHeader(); headerErr != nil && !versionUnread {
		return headerErr
	}
	if mismatches {
		return lineError(charset.Line(data, int(mismatch.Offset)), "%s cannot be a JSON %s", strings.TrimPrefix(mismatch.Field, "Record."), mismatch.Value)
	}
	return cmp.Or(err, s.check())
}

func (s *snapshotJSON) checkHeader() error {
	switch {
	case s.Format != snapshotFormat:
		return fmt.Errorf("it lacks %q: %q", "format", snapshotFormat)
	case s.Version != snapshotVersion:
		return fmt.Errorf("its format has version %d, and this release reads version %d", s.Version, snapshotVersion)
	}
	return nil
}

// dropUnstorable leaves out, as gaps, the entries that a running NiFi accepted
// but that would corrupt its files. One of them must not cost the whole snapshot.
func (s *snapshotJSON) dropUnstorable() {
	unstorable := func(name string) bool {
		err := text.CheckStoredName(name)
		if err != nil {
			s.Gaps = append(s.Gaps, gapLeftOut+err.Error())
		}
		return err != nil
	}
	drop := func(tenants *[]access.TenantRecord) (isDropped func(id string) bool) {
		dropped := map[string]bool{}
		*tenants = slices.DeleteFunc(*tenants, func(t access.TenantRecord) bool {
			if !unstorable(t.Name) {
				return false
			}
			dropped[t.ID] = true
			return true
		})
		return func(id string) bool { return dropped[id] }
	}
	droppedUser, droppedGroup := drop(&s.Users), drop(&s.Groups)
	for i, group := range s.Groups {
		s.Groups[i].Members = slices.DeleteFunc(group.Members, droppedUser)
	}
	s.Policies = slices.DeleteFunc(s.Policies, func(p access.PolicyRecord) bool { return unstorable(string(p.Resource)) })
	for i, p := range s.Policies {
		s.Policies[i].Users, s.Policies[i].Groups = slices.DeleteFunc(p.Users, droppedUser), slices.DeleteFunc(p.Groups, droppedGroup)
	}
}

// check refuses text that would corrupt NiFi's files.
func (s *snapshotJSON) check() error {
	checkTenant := func(t access.TenantRecord) error {
		return cmp.Or(at("id", text.CheckStoredName(t.ID)), at("name", text.CheckStoredName(t.Name)), checkEach("members", t.Members, text.CheckStoredName))
	}
	checkPolicy := func(p access.PolicyRecord) error {
		if !slices.Contains([]nifi.Action{nifi.Read, nifi.Write, access.ActionDelete}, p.Action) {
			return at("action", fmt.Errorf("unknown action %q", p.Action))
		}
		return cmp.Or(at("id", text.CheckStoredName(p.ID)), at("resource", text.CheckStoredName(string(p.Resource))),
			checkEach("users", p.Users, text.CheckStoredName), checkEach("groups", p.Groups, text.CheckStoredName))
	}
	return cmp.Or(checkEach("users", s.Users, checkTenant), checkEach("groups", s.Groups, checkTenant), checkEach("policies", s.Policies, checkPolicy), s.checkFlowAndFacts())
}
