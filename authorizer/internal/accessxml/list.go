package accessxml

import (
	"fmt"
	"slices"
)

// A list is the groups, the users or the policies of a file, with their edits.
// Entries are numbered: first those that were read, then those added.
type list struct {
	doc     *document
	shape   *shape
	element element          // zero if the file leaves the list out
	starts  []int            // of each entry that was read
	idAt    func(int) string // of each entry that was read

	edited map[int]*draft // entries that were read, and that an edit has touched
	added  []*draft

	first      map[string]int   // the entry that counts for an id; made by the first edit
	duplicates map[string][]int // later entries with the same id
}

func (l *list) entries() *shape { return l.shape.slots[0] }

func (l *list) index() {
	if l.first != nil {
		return
	}
	l.first, l.duplicates, l.edited = make(map[string]int, len(l.starts)), map[string][]int{}, map[int]*draft{}
	for i := range l.starts {
		l.register(l.idAt(i), i)
	}
}

func (l *list) register(id string, i int) {
	if _, taken := l.first[id]; taken {
		l.duplicates[id] = append(l.duplicates[id], i)
	} else {
		l.first[id] = i
	}
}

// draft returns entry i in a form that can be edited. An entry that was read is
// scanned again, so that a file costs little memory where it is left alone.
func (l *list) draft(i int) *draft {
	if i >= len(l.starts) {
		return l.added[i-len(l.starts)]
	}
	if l.edited[i] == nil {
		l.edited[i] = &draft{}
		l.doc.fail(newScanner(l.doc.text, l.starts[i], l.doc.schema, l.edited[i].read).again(l.entries()))
	}
	return l.edited[i]
}

// edit calls change on the entry that counts for id.
func (l *list) edit(id string, change func(*draft)) {
	l.index()
	if i, ok := l.first[id]; ok {
		change(l.draft(i))
	} else {
		l.doc.fail(fmt.Errorf("no <%s> has the id %q", l.entries().name, id))
	}
}

func (l *list) add(v values, m members) {
	l.index()
	if _, taken := l.first[v[0]]; taken {
		l.doc.fail(fmt.Errorf("another <%s> has the id %q", l.entries().name, v[0]))
	}
	d := &draft{values: v}
	for i := range l.entries().attributes {
		l.doc.fail(l.entries().checkNew(i, v[i]))
	}
	for slot, ids := range m {
		for _, id := range ids {
			l.join(d, slot, id)
		}
	}
	l.register(v[0], len(l.starts)+len(l.added))
	l.added = append(l.added, d)
}

func (l *list) join(d *draft, slot int, memberID string) {
	l.doc.fail(l.entries().slots[slot].checkNew(0, memberID))
	d.members[slot].add(memberID)
}

func (l *list) rename(id, name string) {
	l.doc.fail(l.entries().checkNew(1, name))
	l.edit(id, func(d *draft) { d.values[1] = name })
}

func (l *list) addMember(id string, slot int, memberID string) {
	l.edit(id, func(d *draft) { l.join(d, slot, memberID) })
}

func (l *list) removeMember(id string, slot int, memberID string) {
	l.index()
	if i, ok := l.first[id]; ok {
		l.draft(i).members[slot].remove(memberID)
	}
}

// remove drops every entry with the id: a later one would count otherwise.
func (l *list) remove(id string) {
	l.index()
	if i, ok := l.first[id]; ok {
		for _, i := range append(l.duplicates[id], i) {
			l.draft(i).removed = true
		}
		delete(l.first, id)
		delete(l.duplicates, id)
	}
}

func (l *list) changed() bool {
	for _, d := range l.edited {
		if d.changed() {
			return true
		}
	}
	return slices.ContainsFunc(l.added, func(d *draft) bool { return !d.removed })
}
