package access

import (
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

// Overrides tells which policies lie below a key.
type Overrides struct{ tree *keyTree }

// OverridesOf indexes the policies by inheritance, for questions about tops.
func (in *Inquiry) OverridesOf(tops []PolicyKey) Overrides {
	keys := slices.Clone(tops)
	for _, p := range in.Policies {
		if !in.hasEffect(p.PolicyKey) {
			continue
		}
		keys = append(keys, p.PolicyKey)
		// Unlike operationOf, this takes in what lies under /operation/controller.
		if p.Action == nifi.Write && p.Resource == p.Resource.Component() {
			keys = append(keys, PolicyKey{p.Resource.Operation(), nifi.Write})
		}
	}
	return Overrides{newKeyTree(in, keys)}
}

// Within returns top, and each key below it at which other people may have the permission.
func (o Overrides) Within(top PolicyKey) (keys []PolicyKey) {
	keys = []PolicyKey{top}
	if node := o.tree.nodes[top]; node != nil {
		walk(node.children, func(node *keyNode) { keys = append(keys, node.PolicyKey) })
	}
	return keys
}

// Unplaced returns the keys that may lie below top, since it is not known where they lie.
func (o Overrides) Unplaced(top PolicyKey) (keys []PolicyKey) {
	if top.Resource.ComponentID() != "" && !OnProcessGroup(top.Resource) {
		return nil
	}
	for _, node := range o.tree.unplaced {
		isPolicies := top.Resource == nifi.ResourcePolicies && node.Resource.Additive() && node.Action == top.Action
		if sameChain := node.InheritanceChain() == top.InheritanceChain(); node.PolicyKey != top && (sameChain || isPolicies) {
			keys = append(keys, node.PolicyKey)
		}
	}
	return keys
}

// IsPlaced reports whether all that key may inherit from is known.
func (in *Inquiry) IsPlaced(key PolicyKey) bool {
	_, found := in.storedParent(key)
	return found != ParentUnknown
}

// A Reach is a policy, how far it applies, and whom it lets in.
type Reach struct {
	Key PolicyKey
	// Below counts the process groups below that inherit it.
	Below int
	// Except lists the nearest policies that replace it.
	Except  []PolicyKey
	Holders []Entitlement
}

// Reaches returns each policy that has an effect. With a process group, it
// returns only those that apply somewhere in that group.
func (in *Inquiry) Reaches(within *ProcessGroup) (reaches []Reach) {
	var keys []PolicyKey
	for _, p := range in.Policies {
		if in.hasEffect(p.PolicyKey) {
			keys = append(keys, p.PolicyKey)
		}
	}
	tree, applies := newKeyTree(in, keys), in.appliesIn(within)
	walk(tree.roots, func(node *keyNode) {
		if !applies(node.PolicyKey) {
			return
		}
		var except []PolicyKey
		for _, child := range node.children {
			if !addsToInherited(child.Resource) {
				except = append(except, child.PolicyKey)
			}
		}
		below := tree.groupsBelow(node.PolicyKey, except)
		except = slices.DeleteFunc(except, func(key PolicyKey) bool { return !applies(key) })
		reaches = append(reaches, Reach{node.PolicyKey, below, except, in.ownHolders(node.PolicyKey)})
	})
	return reaches
}

// appliesIn returns a test for the keys that lie in a process group, or that the group inherits.
func (in *Inquiry) appliesIn(g *ProcessGroup) func(PolicyKey) bool {
	if g == nil {
		return func(PolicyKey) bool { return true }
	}
	top, inherited := nifi.ProcessGroup(g.id), map[PolicyKey]bool{}
	for _, grant := range EveryAction(top, top.Data(), top.Policies(), top.ProvenanceData(), top.Operation()) {
		policies, _ := in.Governing(grant.Key()) // a group of the flow has known ancestors
		for _, p := range policies {
			inherited[p.PolicyKey] = true
		}
	}
	return func(key PolicyKey) bool {
		below, _ := in.isBelow(PolicyKey{key.Resource.Component(), nifi.Read}, PolicyKey{top, nifi.Read})
		return below || inherited[key]
	}
}

// ownHolders lists the members of one policy, and the members of its groups.
func (in *Inquiry) ownHolders(key PolicyKey) []Entitlement {
	needs, _ := in.prerequisitesOf(key) // contexts and providers have known ancestors
	return in.withConditions(needs, holdersOf(key, []*Policy{in.ByKey[key]}, needs.condition, Everyone))
}
