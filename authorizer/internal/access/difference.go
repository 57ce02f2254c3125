package access

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/nifi"
)

// An Effect is a permission that some gain or lose, on one resource and on all
// that inherits from it, except at and below some keys.
type Effect struct {
	Gained bool
	Key    PolicyKey
	Except []PolicyKey
	// Below counts the process groups below Key that the effect covers.
	Below int
	// Through names the group that gives or gave the permission at Key. It is empty for a direct grant.
	Through string
	Who     []*Subject
}

// Difference returns who gains and who loses which effective permission
// between two readings of a store, in no fixed order. What is no longer in the
// flow is left out.
//
// Access can change only at a key that has a policy, so only those are
// compared, each with the nearest one above it. Only the tenants in which the
// two differ are followed to their members, and only to members for whom
// something has changed. The work so grows with the policies and the effects,
// and not with users times process groups.
func Difference(before, after *Inquiry) []Effect {
	c := comparison{
		readings: [2]*Inquiry{before, after},
		memo:     [2]map[PolicyKey][]*Policy{{}, {}},
		subjects: newSubjects(before, after),
		open:     map[subjectAt]*change{},
	}
	tree := newKeyTree(after, c.keysToCompare())
	places := make(map[*keyNode]*place, len(tree.nodes))
	inOrder := make([]*place, 0, len(tree.nodes))
	walk(tree.roots, func(node *keyNode) {
		places[node] = c.newPlace(node.PolicyKey, places[node.parent])
		places[node].hasPlacesBelow = len(node.children) > 0
		inOrder = append(inOrder, places[node])
	})
	for _, at := range inOrder {
		for _, candidate := range at.candidates {
			c.judge(candidate, at)
			for _, member := range candidate.changedMembers() {
				c.judge(member, at)
			}
		}
	}
	return c.sumUp(tree)
}

// The indexes of the two readings.
const earlier, later = 0, 1

type comparison struct {
	readings [2]*Inquiry
	memo     [2]map[PolicyKey][]*Policy // of governing
	subjects map[*Tenant]*subject
	open     map[subjectAt]*change
	changes  []*change
}

// A place is a key at which access may differ from that at the place above.
type place struct {
	key   PolicyKey
	above *place
	// givers has the policies of which any one gives the permission, in each
	// reading. needs has those of each permission that must be held as well.
	givers [2][]*Policy
	needs  [2][][]*Policy
	// candidates are the tenants that may fare otherwise here than above.
	candidates     []*subject
	hasPlacesBelow bool
}

// A change is one subject's part in an effect.
type change struct {
	subjectAt
	gained  bool
	through string
	except  []PolicyKey
}

type subjectAt struct {
	*subject
	at *place
}

func (c *comparison) keysToCompare() (keys []PolicyKey) {
	after := c.readings[later]
	for side, in := range c.readings {
		for _, p := range in.Policies {
			if seen := side == later && c.readings[earlier].ByKey[p.PolicyKey] != nil; !seen {
				keys = append(keys, p.PolicyKey)
			}
		}
		for context, sources := range in.Contexts {
			if len(sources) > 0 {
				keys = append(keys, PolicyKey{context, nifi.Read})
			}
		}
	}
	keys = append(keys, c.movedKeys()...)
	keys = slices.DeleteFunc(keys, func(key PolicyKey) bool { return !after.hasEffect(key) })
	for _, key := range keys {
		if operation, ok := operationOf(key); ok {
			keys = append(keys, operation)
		}
	}
	return keys
}

// movedKeys returns the keys of what has moved to another process group, and so inherits other policies.
func (c *comparison) movedKeys() (keys []PolicyKey) {
	before, after := c.readings[earlier], c.readings[later]
	if before.Flow == after.Flow || before.Flow == nil || after.Flow == nil {
		return nil
	}
	resources := after.components()
	for _, group := range after.Flow.Groups {
		resources = append(resources, group.Resource())
	}
	for _, resource := range resources {
		key := PolicyKey{resource, nifi.Read}
		was, knew := before.storedParent(key)
		is, knows := after.storedParent(key)
		if knew == HasParent && knows == HasParent && was != is {
			for _, grant := range EveryAction(resource, resource.Data(), resource.Policies(), resource.ProvenanceData()) {
				keys = append(keys, grant.Key())
			}
		}
	}
	return keys
}

// governing is [Inquiry.Governing], but asks nothing and remembers its answers.
func (c *comparison) governing(side int, key PolicyKey) []*Policy {
	if policies, known := c.memo[side][key]; known {
		return policies
	}
	var policies []*Policy
	own := c.readings[side].ByKey[key]
	if own == nil || addsToInherited(key.Resource) {
		parent, found := c.readings[side].inheritsFrom(key)
		if found == NotInFlow || found == ParentUnknown { // what is new is judged as if it had been there
			parent, found = c.readings[later].inheritsFrom(key)
		}
		if found == HasParent {
			policies = c.governing(side, parent)
		}
	}
	if own != nil {
		policies = append([]*Policy{own}, policies...)
	}
	c.memo[side][key] = policies
	return policies
}

func (c *comparison) newPlace(key PolicyKey, above *place) *place {
	at := &place{key: key, above: above}
	var sources [2][]nifi.Resource
	for side, in := range c.readings {
		at.givers[side] = c.governing(side, key)
		if write, ok := writeThatOperates(key); ok {
			at.givers[side] = slices.Concat(at.givers[side], c.governing(side, write))
		}
		if _, known := in.Contexts[key.Resource]; !known {
			in = c.readings[1-side]
		}
		if key.Action == nifi.Read && len(in.Contexts[key.Resource]) > 0 {
			all, _ := in.Contexts.Of(key.Resource)
			sources[side] = slices.DeleteFunc(all, in.IsMissing)
		}
		for _, source := range sources[side] {
			at.needs[side] = append(at.needs[side], c.governing(side, PolicyKey{source, nifi.Read}))
		}
	}
	c.findCandidates(at, !slices.Equal(sources[earlier], sources[later]))
	return at
}

// findCandidates also notes each tenant whose own grant at this place has changed.
func (c *comparison) findCandidates(at *place, needsChanged bool) {
	above := cmp.Or(at.above, &place{})
	hasNeeds := len(at.needs[earlier])+len(at.needs[later]) > 0
	for side := range c.readings {
		here, there := at.givers[side], above.givers[side]
		for !hasNeeds && len(here) > 0 && len(there) > 0 && here[len(here)-1] == there[len(there)-1] {
			here, there = here[:len(here)-1], there[:len(there)-1]
		}
		for _, policy := range slices.Concat(here, there) {
			for _, t := range policy.Members.Stored {
				s := c.subjects[t]
				if s == nil || s.consideredAt == at {
					continue
				}
				s.consideredAt = at
				granted := s.grantedAt(at)
				s.regranted = s.regranted || needsChanged || granted[earlier] != granted[later]
				if hasNeeds || granted != s.grantedAt(above) {
					at.candidates = append(at.candidates, s)
				}
			}
		}
	}
}

// judge starts a change for s where it fares otherwise than above, and ends the one that came from above.
func (c *comparison) judge(s *subject, at *place) {
	if s.judgedAt == at || !s.hasChanged() {
		return
	}
	s.judgedAt = at
	here, above := s.outcomeAt(at), s.outcomeAt(at.above)
	if here.changed == above.changed && here.gained == above.gained {
		return
	}
	if above.changed {
		start := at.above
		for c.open[subjectAt{s, start}] == nil {
			start = start.above
		}
		from := c.open[subjectAt{s, start}]
		from.except = append(from.except, at.key)
	}
	if here.changed {
		started := &change{subjectAt: subjectAt{s, at}, gained: here.gained, through: here.through}
		c.changes = append(c.changes, started)
		if at.hasPlacesBelow {
			c.open[started.subjectAt] = started
		}
	}
}

// sumUp joins the changes that differ only in their subject.
func (c *comparison) sumUp(tree *keyTree) []Effect {
	type shape struct {
		at              *place
		gained          bool
		through, except string
	}
	effects := map[shape]*Effect{}
	for _, one := range c.changes {
		slices.SortFunc(one.except, PolicyKey.Compare)
		var except strings.Builder
		for _, key := range one.except {
			except.WriteString(string(key.Resource) + " ")
		}
		same := shape{one.at, one.gained, one.through, except.String()}
		if effects[same] == nil {
			effects[same] = &Effect{Gained: one.gained, Key: one.at.key, Except: one.except, Below: tree.groupsBelow(one.at.key, one.except), Through: one.through}
		}
		effects[same].Who = append(effects[same].Who, &one.Subject)
	}
	list := make([]Effect, 0, len(effects))
	for effect := range maps.Values(effects) {
		list = append(list, *effect)
	}
	return list
}
