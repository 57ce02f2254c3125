package authorizer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/internal/text"
	"github.com/nifikit/nifikit/nifi"
)

// A Matrix says who can do what, where and why.
type Matrix struct {
	// Source says, for people, what was read.
	Source string `json:"source"`
	// RootGroupID is the id of the root process group, if the flow is known.
	RootGroupID string `json:"rootGroupId,omitempty"`
	// Entries has one entry for each policy that NiFi consults. Global ones come
	// first, and the rest are in the order of their paths.
	Entries []MatrixEntry `json:"entries"`
	// Gaps says, for people, what the matrix may miss or overstate.
	Gaps []string `json:"gaps,omitempty"`
}

// A MatrixEntry is one policy: what it allows, how far that reaches, and to whom.
type MatrixEntry struct {
	// Permission is the policy, with real ids. Its path and name are for people.
	Permission Grant `json:"permission"`
	// Below counts the process groups below that inherit the policy.
	Below int `json:"below,omitempty"`
	// Except lists the nearest policies below that override this one. Each has
	// an entry of its own.
	Except []Grant `json:"except,omitempty"`
	// Holders is empty for a policy that denies everyone.
	Holders []Holder `json:"holders"`
}

// A Holder is someone whom a policy lets in, and why. A user who has it in two
// ways is listed twice.
type Holder struct {
	// User is who may act. If it and DanglingID are empty, the holder is the
	// whole group, which includes anyone whose OIDC or SAML claims name it.
	User string `json:"user,omitempty"`
	// DanglingID stands in for a user or group that is only an id.
	DanglingID string `json:"danglingId,omitempty"`
	// Group is the group responsible. It is empty for a direct grant.
	Group string `json:"group,omitempty"`
	// Condition qualifies the access, as in [Access].
	Condition string `json:"condition,omitempty"`
}

// MatrixOptions narrow [NewMatrix]. The zero value covers the whole store.
type MatrixOptions struct {
	// Path leads from the root to a process group. Only the policies that apply
	// somewhere in it are listed, those that it inherits included.
	Path []string
	// User keeps only what this identity may do, directly or through groups.
	User string
	// Group keeps only what this group gives, to itself and to its members.
	Group string
}

// NewMatrix returns who can do what, where and why. It reads the store as
// [TakeSnapshot] does. An entry lists only the policy's own holders: write on a
// component also lets them operate it, and a policy on /policies or
// /restricted-components also covers those below it.
//
// For an unknown path, user or group the error wraps [nifi.ErrNotFound].
func NewMatrix(ctx context.Context, store *Store, opts MatrixOptions) (Matrix, error) {
	var within *access.ProcessGroup
	in, err := store.inspect(ctx, func(in *access.Inquiry) error {
		if err := readEverything(in); err != nil || in.IsWaiting() || len(opts.Path) == 0 {
			return err
		}
		key, err := in.Resolve(access.Grant{Resource: nifi.ProcessGroup(nifi.RootGroup), Path: opts.Path, Action: nifi.Read})
		within = in.Flow.Group(key.Resource)
		return err
	})
	if err != nil {
		return Matrix{}, fmt.Errorf("list who can do what: %w", err)
	}
	keeps, err := opts.filter(in)
	if err != nil {
		return Matrix{}, fmt.Errorf("list who can do what: %w", err)
	}
	m, label := Matrix{Source: store.describe(), RootGroupID: in.Flow.RootID(), Entries: []MatrixEntry{}, Gaps: gapsOf(in)}, labeler(in.Flow)
	for _, reach := range in.Reaches(within) {
		holders := holdersOf(slices.DeleteFunc(reach.Holders, func(e access.Entitlement) bool { return !keeps(e) }))
		if len(holders) > 0 || opts.User+opts.Group == "" {
			m.Entries = append(m.Entries, MatrixEntry{label(reach.Key), reach.Below, labelAll(label, reach.Except), holders})
		}
	}
	slices.SortFunc(m.Entries, func(a, b MatrixEntry) int { return comparePlaces(a.Permission, b.Permission) })
	return m, nil
}

func (o MatrixOptions) filter(in *access.Inquiry) (keeps func(access.Entitlement) bool, err error) {
	var user, group *access.Tenant
	if o.User != "" {
		user, err = in.TenantAskedAbout(access.UserName(o.User))
	}
	if o.Group != "" && err == nil {
		group, err = in.TenantAskedAbout(access.GroupName(o.Group))
	}
	return func(e access.Entitlement) bool {
		isUser := user == nil || e.Holder == user
		isGroup := group == nil || e.Holder == group || e.Group == group.Name
		return isUser && isGroup
	}, err
}

func holdersOf(entitlements []access.Entitlement) []Holder {
	holders := make([]Holder, len(entitlements))
	for i, e := range entitlements {
		var who Change
		who.setTenant(e.Holder)
		holders[i] = Holder{User: who.User, DanglingID: who.DanglingID, Group: cmp.Or(e.Group, who.Group), Condition: e.Condition}
	}
	slices.SortFunc(holders, func(a, b Holder) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.DanglingID, b.DanglingID), cmp.Compare(a.User, b.User))
	})
	return slices.Compact(holders)
}

// String returns each entry with its holders below it, safe to print on a terminal.
func (m Matrix) String() string {
	var out strings.Builder
	if len(m.Entries) == 0 {
		out.WriteString("nothing\n")
	}
	for _, entry := range m.Entries {
		out.WriteString(text.Printable(describeReach(entry.Permission, entry.Below, entry.Except)) + "\n")
		if len(entry.Holders) == 0 {
			out.WriteString("  nobody\n")
		}
		for _, holder := range entry.Holders {
			out.WriteString("  " + text.Printable(holder.describe()) + "\n")
		}
	}
	writeEffects(&out, nil, m.Gaps)
	return out.String()
}

func (h Holder) describe() string {
	line := Change{User: h.User, Group: h.Group, DanglingID: h.DanglingID}.subject()
	if h.Group != "" && h.User+h.DanglingID != "" {
		line += ", through " + access.GroupName(h.Group).String()
	}
	if h.Condition != "" {
		line += ", " + h.Condition
	}
	return line
}
