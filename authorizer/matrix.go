package authorizer

// A Matrix says who can do what, where and why, for a whole store.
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
