package authorizer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/internal/text"
	"github.com/nifikit/nifikit/nifi"
)

// EffectKind says whether an [Effect] gives or takes.
type EffectKind string

// The kinds of effect.
const (
	EffectGain EffectKind = "gain"
	EffectLoss EffectKind = "loss"
)

// An Effect is a permission that some people gain or lose, once groups and
// inheritance are followed as NiFi does. It covers one resource and all that
// lies below it, but for its exceptions.
//
// People are known by name, as NiFi knows them: a renamed user is one who loses
// everything, and another who gains it.
type Effect struct {
	// Kind says whether it is gained or lost.
	Kind EffectKind `json:"kind"`
	// Permission is the top of what is covered, with real ids. Its path and name are for people.
	Permission Grant `json:"permission"`
	// Below counts the process groups below Permission that are covered too.
	Below int `json:"below,omitempty"`
	// Except lists the places below at which the effect ends. Another may begin there, or further down.
	Except []Grant `json:"except,omitempty"`
	// Group is a group that gives or gave them Permission. It is empty for direct grants.
	Group string `json:"group,omitempty"`
	// WholeGroup is set if Group itself gains or loses it, and so anyone whose
	// OIDC or SAML claims name that group.
	WholeGroup bool `json:"wholeGroup,omitempty"`
	// Users are the identities that gain or lose it.
	Users []string `json:"users,omitempty"`
	// DanglingIDs stand in for users and groups of a provider that files do not show.
	DanglingIDs []string `json:"danglingIds,omitempty"`
}

// String returns one line that is safe to print on a terminal.
func (e Effect) String() string {
	return text.Printable(fmt.Sprintf("%s: %s: %s", e.Kind, describeReach(e.Permission, e.Below, e.Except), e.who()))
}

func describeReach(permission Grant, below int, except []Grant) string {
	places := make([]string, len(except))
	for i, place := range except {
		places[i] = strings.TrimPrefix(place.describe(), string(place.Action)+" ")
	}
	return withReach(permission.describe(), below, places)
}

func withReach(what string, below int, except []string) string {
	if below > 0 {
		what += " and " + text.Count(below, "group") + " below"
	}
	if len(except) > 0 {
		what += ", except " + firstOf(except)
	}
	return what
}

// who names each user, unless the whole group is meant.
func (e Effect) who() string {
	names := make([]string, 0, len(e.Users)+len(e.DanglingIDs))
	for _, identity := range e.Users {
		names = append(names, strconv.Quote(identity))
	}
	for _, id := range e.DanglingIDs {
		names = append(names, "unknown id "+strconv.Quote(id))
	}
	switch group := access.GroupName(e.Group).String(); {
	case e.WholeGroup && len(names) == 0:
		return group
	case e.WholeGroup:
		return group + ", with " + firstOf(names)
	case e.Group != "":
		return strings.Join(names, ", ") + ", through " + group
	}
	return strings.Join(names, ", ")
}

// firstOf joins as many items as a reader takes in.
func firstOf(items []string) string {
	const shown = 10
	if len(items) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
	}
	return strings.Join(items, ", ")
}

// effectsOf spells effects out for people, in the order of their places.
func effectsOf(f *access.Flow, found []access.Effect) []Effect {
	effects, label := make([]Effect, len(found)), labeler(f)
	for i, one := range found {
		e := Effect{Kind: EffectLoss, Permission: label(one.Key), Below: one.Below, Except: labelAll(label, one.Except), Group: one.Through}
		if one.Gained {
			e.Kind = EffectGain
		}
		for _, who := range one.Who {
			switch {
			case who.DanglingID != "":
				e.DanglingIDs = append(e.DanglingIDs, who.DanglingID)
			case who.IsGroup:
				e.WholeGroup = true
			default:
				e.Users = append(e.Users, who.Name)
			}
		}
		slices.Sort(e.Users)
		slices.Sort(e.DanglingIDs)
		effects[i] = e
	}
	slices.SortFunc(effects, func(a, b Effect) int {
		if order := comparePlaces(a.Permission, b.Permission); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Group, b.Group), slices.CompareFunc(a.Except, b.Except, comparePlaces))
	})
	return effects
}

// labeler returns [access.Flow.Label] with a memory, so that the policies of one
// component share its path, which in a deep flow is long.
func labeler(f *access.Flow) func(access.PolicyKey) Grant {
	labels := map[nifi.Resource]Grant{}
	return func(key access.PolicyKey) Grant {
		component := key.Resource.Component()
		label, known := labels[component]
		if !known {
			label = Grant(f.Label(key))
			labels[component] = label
		}
		label.Resource, label.Action = key.Resource, key.Action
		return label
	}
}

func labelAll(label func(access.PolicyKey) Grant, keys []access.PolicyKey) (labels []Grant) {
	for _, key := range keys {
		labels = append(labels, label(key))
	}
	slices.SortFunc(labels, comparePlaces)
	return labels
}

// comparePlaces puts global resources first, and then goes by path and name.
func comparePlaces(a, b Grant) int {
	if order := cmp.Or(slices.Compare(a.Path, b.Path), cmp.Compare(a.Name, b.Name)); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Resource.ComponentID(), b.Resource.ComponentID()), cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Action, b.Action))
}

// A Difference is what has changed in effective access since a snapshot.
type Difference struct {
	// Since is when the snapshot was taken.
	Since time.Time `json:"since"`
	// Effects are in the order of their places.
	Effects []Effect `json:"effects"`
	// Gaps says, for people, what the effects may miss or overstate.
	Gaps []string `json:"gaps,omitempty"`
}

// String returns a line for each effect and gap, safe to print on a terminal.
func (d Difference) String() string {
	var out strings.Builder
	if len(d.Effects) == 0 {
		out.WriteString("no change in access since " + d.Since.Format(time.RFC3339) + "\n")
	}
	writeEffects(&out, d.Effects, d.Gaps)
	return out.String()
}

func writeEffects(out *strings.Builder, effects []Effect, gaps []string) {
	for _, effect := range effects {
		out.WriteString(effect.String() + "\n")
	}
	for _, gap := range gaps {
		out.WriteString("not seen: " + text.Printable(gap) + "\n")
	}
}

// DifferenceSince returns who has gained and lost what since a snapshot was taken: by
// changed policies and groups, and by process groups and components that were
// moved. What has left the flow is not listed, and what is new in it counts as
// if it had been there, inheriting. It reads the store as [TakeSnapshot] does.
func DifferenceSince(ctx context.Context, store *Store, snapshot *Snapshot) (Difference, error) {
	if err := snapshot.checkUsable(); err != nil {
		return Difference{}, fmt.Errorf("compare with a snapshot: %w", err)
	}
	now, err := store.inspect(ctx, readEverything)
	if err != nil {
		return Difference{}, fmt.Errorf("compare with a snapshot: %w", err)
	}
	then := access.NewInquiry(snapshot.stored.state())
	d := Difference{Since: snapshot.stored.Taken, Effects: effectsOf(now.Flow, access.Difference(then, now)), Gaps: gapsOf(now)}
	for _, gap := range snapshot.stored.Gaps {
		d.Gaps = append(d.Gaps, "in the snapshot, "+gap)
	}
	if then.Flow == nil && now.Flow != nil {
		d.Gaps = append(d.Gaps, "the snapshot does not hold the flow, so the effects of moving a process group or component are missing")
	}
	if len(then.ExternalProviders) > 0 && len(now.ExternalProviders) == 0 {
		d.Gaps = append(d.Gaps, "the snapshot is of files, which do not show the users and groups of another provider, so those seem to be new")
	}
	return d, nil
}

// gapsOf says what an answer may miss although everything was asked for.
func gapsOf(in *access.Inquiry) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(in.Gaps(), in.AccessGaps()))))
}
