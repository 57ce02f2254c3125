package home

// ownershipOf knows no owner: a file inherits its access list from its folder.
func ownershipOf(string) (ownership, bool) { return ownership{}, false }
