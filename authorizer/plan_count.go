package authorizer

import "github.com/nifikit/nifikit/internal/text"

// A ChangeCount sums up a plan. Each line of its diff counts once.
type ChangeCount struct {
	Additions int `json:"additions"`
	Removals  int `json:"removals"`
	Renames   int `json:"renames"`
}

// Count sums up the plan's changes. Deleting a tenant is one removal, however
// many memberships and grants go with it.
func (p Plan) Count() ChangeCount {
	var count ChangeCount
	for _, change := range p.Changes {
		switch {
		case change.Kind.renames():
			count.Renames++
		case change.Kind.removes():
			count.Removals++
		default:
			count.Additions++
		}
	}
	return count
}

// String returns a line such as "7 additions, 1 removal". It mentions renames only if there are any.
func (c ChangeCount) String() string {
	line := text.Count(c.Additions, "addition") + ", " + text.Count(c.Removals, "removal")
	if c.Renames > 0 {
		line += ", " + text.Count(c.Renames, "rename")
	}
	return line
}

func (k ChangeKind) renames() bool { return k == ChangeRenameUser || k == ChangeRenameGroup }

func (k ChangeKind) removes() bool {
	switch k {
	case ChangeDeleteUser, ChangeDeleteGroup, ChangeRemoveMember, ChangeRemoveGrant, ChangeDeletePolicy:
		return true
	default:
		return false
	}
}
