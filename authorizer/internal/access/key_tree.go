package access

import (
	"strings"

	"github.com/nifikit/nifikit/nifi"
)

// A keyTree arranges some keys by inheritance, and skips the keys between them.
type keyTree struct {
	in    *Inquiry
	nodes map[PolicyKey]*keyNode
	// above remembers the nearest node for the keys between nodes, which keeps deep flows linear.
	above map[PolicyKey]*keyNode
	roots []*keyNode
	// unplaced are the roots whose process group is not known.
	unplaced []*keyNode
	sizes    map[*ProcessGroup]int
}

type keyNode struct {
	PolicyKey
	parent   *keyNode
	children []*keyNode
}

func newKeyTree(in *Inquiry, keys []PolicyKey) *keyTree {
	t := &keyTree{in: in, nodes: make(map[PolicyKey]*keyNode, len(keys)), above: map[PolicyKey]*keyNode{}, sizes: map[*ProcessGroup]int{}}
	nodes := make([]keyNode, 0, len(keys))
	for _, key := range keys {
		if t.nodes[key] == nil {
			nodes = append(nodes, keyNode{PolicyKey: key})
			t.nodes[key] = &nodes[len(nodes)-1]
		}
	}
	for i := range nodes {
		node := &nodes[i]
		if node.parent = t.nearestAbove(node.PolicyKey); node.parent != nil {
			node.parent.children = append(node.parent.children, node)
			continue
		}
		t.roots = append(t.roots, node)
		if !in.IsPlaced(node.PolicyKey) {
			t.unplaced = append(t.unplaced, node)
		}
	}
	return t
}

func (t *keyTree) nearestAbove(key PolicyKey) *keyNode {
	parent, found := t.in.inheritsFrom(key)
	if found != HasParent {
		return nil
	}
	if node := t.nodes[parent]; node != nil {
		return node
	}
	node, known := t.above[parent]
	if !known {
		node = t.nearestAbove(parent)
		t.above[parent] = node
	}
	return node
}

// walk visits each of nodes, and then all below it.
func walk(nodes []*keyNode, visit func(*keyNode)) {
	for _, node := range nodes {
		visit(node)
		walk(node.children, visit)
	}
}

// groupsBelow counts the process groups below key that lie at or below none of except.
func (t *keyTree) groupsBelow(key PolicyKey, except []PolicyKey) int {
	if t.in.Flow.Group(key.Resource) == nil {
		return 0
	}
	count := t.size(t.in.Flow.Group(key.Resource)) - 1
	for _, other := range except {
		count -= t.size(t.in.Flow.Group(other.Resource))
	}
	return count
}

// size counts g and all groups in it.
func (t *keyTree) size(g *ProcessGroup) int {
	if g == nil || t.sizes[g] > 0 {
		return t.sizes[g]
	}
	size := 1
	for _, namesakes := range g.children {
		for _, child := range namesakes {
			size += t.size(child)
		}
	}
	t.sizes[g] = size
	return size
}

// inheritsFrom is storedParent, for NiFi Registry too.
func (in *Inquiry) inheritsFrom(key PolicyKey) (PolicyKey, ParentStatus) {
	if isBucket(key.Resource) {
		return PolicyKey{resourceBuckets, key.Action}, HasParent
	}
	return in.storedParent(key)
}

func isBucket(r nifi.Resource) bool { return strings.HasPrefix(string(r), string(resourceBuckets)+"/") }

// addsToInherited reports whether a policy on r adds to the one above it, instead of replacing it.
func addsToInherited(r nifi.Resource) bool { return r.Additive() || isBucket(r) }

// hasEffect reports whether a policy with this key decides anything in this store.
func (in *Inquiry) hasEffect(key PolicyKey) bool {
	_, found := in.inheritsFrom(key)
	return found != NotInFlow && in.Consults(key) && !in.IsIgnored(key.Resource)
}

// writeThatOperates returns the key of writing a component, if key is that of
// operating it. Whoever may change a component may also start and stop it.
func writeThatOperates(key PolicyKey) (write PolicyKey, ok bool) {
	component, ok := strings.CutPrefix(string(key.Resource), "/operation")
	return PolicyKey{nifi.Resource(component), nifi.Write}, ok
}

// operationOf is the reverse of writeThatOperates, for what can lie in a process group.
func operationOf(key PolicyKey) (operation PolicyKey, ok bool) {
	if key.Action != nifi.Write || !key.Resource.InGroup() || key.Resource != key.Resource.Component() {
		return PolicyKey{}, false
	}
	return PolicyKey{key.Resource.Operation(), nifi.Write}, true
}
