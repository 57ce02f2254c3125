package authorizer

import (
	"fmt"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/internal/text"
	"github.com/nifikit/nifikit/nifi"
)

// A Plan is the difference between a store and a spec. It cannot be applied:
// [Reconcile] plans afresh.
type Plan struct {
	// Changes are in the order in which a live cluster takes them.
	Changes []Change `json:"changes"`
	// Deferred is what cannot be decided yet. A later run may do it.
	Deferred []Note `json:"deferred,omitempty"`
	// Blocked is what would need something to be dropped or guessed. It
	// stays undone until a person resolves it.
	Blocked []Note `json:"blocked,omitempty"`
	// Warnings are consequences that may surprise.
	Warnings []Note `json:"warnings,omitempty"`
	// Unnamed is filled only with [Options.Strict]. It lists the removals that
	// would leave only what the spec names. They are never applied.
	Unnamed []Change `json:"unnamed,omitempty"`
	// Unmet lists each way in which the planned access fails [Spec.Expect].
	Unmet []Note `json:"unmet,omitempty"`
	// Effects says who gains and who loses what. It and the next two fields are
	// filled only with [Options.Effects], and not in the [Result] of a failed run.
	Effects []Effect `json:"effects,omitempty"`
	// EffectGaps says, for people, what Effects may miss or overstate.
	EffectGaps []string `json:"effectGaps,omitempty"`
	// Digest identifies the changes and effects, for [Options.Approved].
	Digest string `json:"digest,omitempty"`
}

// InSync reports whether there is no drift: no change, nothing blocked and
// nothing unnamed. Deferred work is not drift. A [Result] that made changes
// is therefore not in sync: ask it whether it is [Plan.Complete].
func (p Plan) InSync() bool { return len(p.Changes)+len(p.Blocked)+len(p.Unnamed) == 0 }

// Complete reports whether nothing is deferred or blocked. After a [Reconcile]
// without an error, it means that no work is left.
func (p Plan) Complete() bool { return len(p.Deferred)+len(p.Blocked) == 0 }

// String returns the plan as a diff, one line for each entry. It is safe to
// print on a terminal.
func (p Plan) String() string {
	var out strings.Builder
	for _, change := range p.Changes {
		out.WriteString(change.String() + "\n")
	}
	if len(p.Changes) == 0 {
		out.WriteString("no changes\n")
	}
	for _, change := range p.Unnamed {
		out.WriteString("not in the spec: " + change.subject() + "\n")
	}
	writeEffects(&out, p.Effects, p.EffectGaps)
	writeNotes(&out, "unmet", p.Unmet)
	writeNotes(&out, "deferred", p.Deferred)
	writeNotes(&out, "blocked", p.Blocked)
	writeNotes(&out, "warning", p.Warnings)
	if p.Digest != "" && len(p.Changes) > 0 {
		out.WriteString("digest: " + p.Digest + "\n")
	}
	return out.String()
}

func writeNotes(out *strings.Builder, label string, notes []Note) {
	for _, note := range notes {
		out.WriteString(label + ": " + note.String() + "\n")
	}
}

// A Result is what [Reconcile] or [Restore] did. After a failure, Changes
// holds the work that was finished.
type Result struct {
	Plan
	// UserIDs has the id of each declared user that exists, by identity,
	// whether or not anything changed.
	UserIDs map[string]string `json:"userIds,omitempty"`
	// GroupIDs has the id of each declared group that exists, by name.
	GroupIDs map[string]string `json:"groupIds,omitempty"`
	// MissedNodes are members of a live cluster, as host:port, that were not
	// connected and so missed the changes. Each must be restarted to rejoin.
	MissedNodes []string `json:"missedNodes,omitempty"`
	// Files are the files that were written. NiFi reads them only at start,
	// and a cluster only when all its nodes were stopped.
	Files []string `json:"files,omitempty"`
}

// String returns the diff, and then what is needed for it to take effect.
func (r Result) String() string {
	var out strings.Builder
	out.WriteString(r.Plan.String())
	for _, node := range r.MissedNodes {
		fmt.Fprintf(&out, "missed: node %s is not connected, and must be restarted to rejoin\n", text.Printable(node))
	}
	for _, file := range r.Files {
		fmt.Fprintf(&out, "wrote %s\n", text.Printable(file))
	}
	if len(r.Files) > 0 {
		out.WriteString("A cluster reads these files only after a full stop; a node that joins a running cluster takes the cluster's.\n")
	}
	return out.String()
}

// A Note is a remark about a tenant, a policy or the whole store. Its wording
// is for people, and may change.
type Note struct {
	// Subject is what the note is about.
	Subject string `json:"subject"`
	// Reason says why, and what to do.
	Reason string `json:"reason"`
}

// String returns the note as one line that is safe to print on a terminal.
func (n Note) String() string { return text.Printable(n.Subject + ": " + n.Reason) }

// ChangeKind says what a [Change] does. Later releases may add kinds.
type ChangeKind string

// The kinds of change. Deleting a tenant also ends its memberships and grants.
const (
	ChangeCreateUser   ChangeKind = "createUser"
	ChangeRenameUser   ChangeKind = "renameUser"
	ChangeDeleteUser   ChangeKind = "deleteUser"
	ChangeCreateGroup  ChangeKind = "createGroup"
	ChangeRenameGroup  ChangeKind = "renameGroup"
	ChangeDeleteGroup  ChangeKind = "deleteGroup"
	ChangeAddMember    ChangeKind = "addMember"
	ChangeRemoveMember ChangeKind = "removeMember"
	ChangeCreatePolicy ChangeKind = "createPolicy"
	ChangeAddGrant     ChangeKind = "addGrant"
	ChangeRemoveGrant  ChangeKind = "removeGrant"
	// ChangeDeletePolicy lets a resource inherit again. In [Plan.Unnamed] it marks a
	// policy that the spec does not ask for and that shuts out someone who would inherit.
	ChangeDeletePolicy ChangeKind = "deletePolicy"
)

// Origin says why a member is added when no line of the spec asks for it.
// Later releases may add origins.
type Origin string

const (
	// OriginInherited marks a copy from the policy that this one overrides.
	OriginInherited Origin = "inherited"
	// OriginRenamed marks what an external group takes over from its old id.
	OriginRenamed Origin = "renamed"
	// OriginSeed marks what NiFi would have put into empty files.
	OriginSeed Origin = "seed"
	// OriginSnapshot marks what a snapshot brings back.
	OriginSnapshot Origin = "snapshot"
)

// A Change is one difference. Fields that do not apply to its kind are empty.
type Change struct {
	// Kind says what happens.
	Kind ChangeKind `json:"kind"`
	// User is the identity concerned.
	User string `json:"user,omitempty"`
	// Group is the name of the group concerned.
	Group string `json:"group,omitempty"`
	// DanglingID stands in for a member that is only an id.
	DanglingID string `json:"danglingId,omitempty"`
	// From is the name before a rename.
	From string `json:"from,omitempty"`
	// Resource is the policy's resource, with real ids.
	Resource nifi.Resource `json:"resource,omitempty"`
	// Path leads from the root to the process group in Resource, or to the one
	// that holds its component, if that is known.
	Path []string `json:"path,omitempty"`
	// Name is the name of the component in Resource, if it is known.
	Name string `json:"name,omitempty"`
	// Action is the policy's action.
	Action nifi.Action `json:"action,omitempty"`
	// Origin is empty for what the spec asks for.
	Origin Origin `json:"origin,omitempty"`
}

// String returns the change as one line of a diff that is safe to print on a terminal.
func (c Change) String() string {
	switch {
	case c.Kind.renames():
		return text.Printable(fmt.Sprintf("~ %s, renamed from %q", c.subject(), c.From))
	case c.Kind.removes():
		return "- " + c.subject()
	default:
		if c.Origin != "" {
			return "+ " + c.subject() + " [" + string(c.Origin) + "]"
		}
		return "+ " + c.subject()
	}
}

func (c Change) subject() string {
	who := access.GroupName(c.Group).String()
	switch {
	case c.DanglingID != "":
		who = fmt.Sprintf("unknown id %q", c.DanglingID)
	case c.User != "":
		who = access.UserName(c.User).String()
	}
	switch c.Kind {
	case ChangeAddMember, ChangeRemoveMember:
		who += " in " + access.GroupName(c.Group).String()
	case ChangeAddGrant, ChangeRemoveGrant:
		who += " may " + Grant{Resource: c.Resource, Path: c.Path, Name: c.Name, Action: c.Action}.describe()
	case ChangeCreatePolicy, ChangeDeletePolicy:
		who = "policy to " + Grant{Resource: c.Resource, Path: c.Path, Name: c.Name, Action: c.Action}.describe()
	default:
	}
	return text.Printable(who)
}
