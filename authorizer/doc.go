// Package authorizer manages the users, groups and policies of Apache NiFi, in
// its files before it starts or over REST while it runs.
//
// A [Spec] says what access is wanted, and a [Store] is where it is kept.
// [NewPlan] shows the difference, and [Reconcile] removes it. [TakeSnapshot] and
// [Restore] undo a wipe, [Export] writes a spec from a store, and [Audit],
// [WhoCan], [WhoCanWithin] and [WhatCan] explain one, as do [NewMatrix] and [DifferenceSince].
//
// The file review.md, beside this package's source, describes how a plan is
// reviewed before it is applied: [Spec.Expect], effects, an approved digest, and
// [OpenSnapshot].
//
// # Words
//
//	Tenant       A user or a group.
//	External     A tenant of another provider, such as LDAP. A local one is in users.xml.
//	Spec         The access that you want.
//	Store        Where access is kept: in two files, or in a running NiFi.
//	Home         NiFi's installation folder.
//	Seed         What NiFi writes into empty files from authorizers.xml.
//	Wiped        A file that is missing, empty or only the seed.
//	Dangling id  One that a group or policy lists and no tenant has.
//	Deferred     Work that cannot be decided yet. A later run may do it.
//	Blocked      Work that needs a person.
//
// # The spec
//
//	version: 1
//	users:
//	  - identity: CN=admin, OU=NIFI    # as NiFi sees it, after identity mapping
//	    roles: [admin]                 # or node, editor, reader, and others
//	  - identity: alice
//	    renamedFrom: alice@old         # keeps the id, groups and grants
//	    grants: [{resource: /counters, action: read}]
//	    exactGrants: true              # her other direct grants are revoked
//	groups:
//	  - name: analysts
//	    members: [alice]               # each is declared above, or exists already
//	    exactMembers: true             # other members are removed
//	    grants:
//	      - resource: /data/process-groups/root
//	        path: [Finance, Payments]  # child groups by name
//	        action: read
//	  - name: data-eng
//	    external: true                 # lives in LDAP or the like
//	    roles: [reader]
//	exclusive:                         # holds only whom this spec names
//	  - {resource: /data/process-groups/root, path: [Finance, Payments], action: read}
//	remove:
//	  users: [bob]
//	  groups: [interns]
//	  members: [{group: admins, users: [carol]}]
//	  grants: [{user: carol, resource: /counters, action: read}]
//
// The file spec.schema.json, beside this package's source, describes the format
// to editors. The file teams.md there has the keys for many teams: roles,
// bindings, components by name, and owns.
//
// A spec is UTF-8, or UTF-16 with a byte order mark. Other bytes are refused,
// since one code page reads as Łukasz what another reads as £ukasz. Convert
// such a file, or name its encoding with [ParseSpecEncoded]. An XML file is
// read as its declaration says, and nifi.properties as ISO-8859-1, as NiFi does.
//
// No name may hold a control character, except under remove and renamedFrom:
// NiFi accepts a tab, and that is how to be rid of it. A snapshot keeps such a
// name and files get it back; an export and a live restore leave it out and say so.
//
// # Roles
//
// R is read, W is write, and root is the root process group.
//
//	Resource                admin  node  editor  reader
//	/flow                   R            R       R
//	root                    RW           RW      R
//	/data of root           RW     RW
//	any stored /data               RW
//	/controller             RW     R
//	/proxy                         W
//	/tenants, /policies     RW
//	/restricted-components  W
//	/system, /resources     R
//
// On NiFi 1 a node gets nothing on /controller. See [Role] for the details, and
// for viewer, operator and developer.
//
// # What is promised
//
// A merge never truncates. Unless the spec says exactMembers, exactGrants,
// exclusive, remove or owns, every user, group, id, membership and effective
// permission that existed before exists afterwards. "Exact" is judged against
// the whole spec, with its roles expanded.
//
// A merge never widens. Every new permission traces to a line of the spec, or
// to NiFi's own seed.
//
// In NiFi a policy on a child replaces the one that it inherited. A new one
// therefore starts with copies of the members of the parent's planned policy,
// which the plan marks as inherited. From then on the two are apart, so the
// order of two specs can matter: a later grant on the parent warns that it does
// not reach the child, and a later revocation warns of the copies that remain.
// A [Binding] does reach the child. Deleting a policy restores inheritance, so
// only remove.policies and owns.paths do that.
//
// A policy that this release of NiFi would ignore is not created, with a warning.
//
// Removing what is absent succeeds. A plan warns if a name that is new, or that
// a removal does not find, differs from a stored one only in case, spacing,
// quotes or dashes. It also warns of a /data policy that leaves out a node, and
// of what a template may have left blank: a path, which then means the process
// group itself, and the list beside exactMembers or exactGrants.
//
// # Deferred and blocked work
//
// Neither is an error, and the rest of the plan applies, so ask [Plan.Complete].
//
//	Deferred                              Fix
//	"root" or a path, without a flow      Start NiFi once, or use the live cluster.
//	A child policy, ancestors unknown     The same.
//	A revocation that depends on either   The same.
//	A path that leads nowhere             Create the group, or correct the path.
//	A path through hidden names           Grant the caller read on /resources.
//	A component that is not in the flow   Create it, or correct the id.
//	An external tenant, not yet synced    Wait for NiFi's next sync.
//	An external tenant, in files          Give its id, or use the live cluster.
//	Files that only NiFi can seed         Start NiFi once.
//
//	Blocked                               Fix
//	A path that fits several groups       Rename one, or give its id.
//	A rename onto another tenant          Remove one of the two.
//	An edit of an external tenant         Make it in that provider.
//	A live group with a dangling member   Bring the user back, or say exactMembers.
//	A name both local and external        List it under remove once.
//	An entry that shares another's id     Give it an id of its own in the file.
//	A removal, exactGrants or the role    Grant the caller read on /policies.
//	node, while policies are hidden
//
// Files without a flow cannot tell that a component is missing, and [Restore]
// brings back every policy.
//
// # The lock-out guard
//
// The guard refuses a whole plan with [ErrLockOut] if it takes /proxy from
// anyone, or if the caller or the last administrator would lose their rights.
// An administrator is whoever may read and write /tenants and /policies; the
// caller also needs read on /flow. Rights count whether they are direct, come
// through a stored group, or come through a group that only the caller's token
// names.
//
// [Options.AllowProxyLoss] and [Dismiss] take /proxy from a node that is gone,
// with the rest of the guard on. [Options.AllowLockOut] switches it all off.
//
// # Beside LDAP
//
// Mark each tenant of LDAP or the like "external: true". Otherwise a name that
// NiFi has not synced becomes a local tenant, and NiFi does not start once the
// directory has the name too. So a new name that says neither true nor false is
// refused in files, and warned of on a live cluster. What remove does depends
// on where the name lives:
//
//   - Local: the tenant is deleted.
//   - In the directory: its local memberships and grants end. The removal is
//     blocked while a group in the directory still gives it access.
//   - In both: the local tenant is deleted, and the other one's local access ends.
//   - Gone from the directory: the id that NiFi derives from the name loses its
//     memberships and grants, which a later tenant of that name would get.
//
// Files show a directory's tenants only as ids, and treat them as gone from it.
// Where no id matches, as with providers that do not derive ids, the
// removal is deferred in files, and a live cluster warns of the ids that remain.
//
// No list leads to the grants of a name that is gone, so a live run beside a
// directory looks for them as [TakeSnapshot] does, and at the same cost. Take
// finished removals out of a spec that runs often. If NiFi shows no tenant of a
// directory, it looks only if the id is in a group or may read /flow.
//
// # Files
//
// NiFi reads its files only at start, and a node that joins a running cluster
// takes the cluster's instead. So files matter only after a full stop, and only
// those of the nodes that win the election: merge the same spec on every node.
// Equal files and equal specs give equal ids.
//
// A home is read as its release of NiFi reads it. [Audit] reports what would
// stop the start, and the guard refuses a plan that would, such as renaming the
// Node Group. The file homes.md, beside this package's source, has the rules.
//
// Bytes that a change does not concern stay as they are. Each file is replaced
// atomically under a lock, keeps its owner and mode, and leaves up to five
// backups beside it. If a run is cut short, the files still parse and grant
// nothing unrequested, and the next run finishes. A file that cannot be parsed
// is [ErrDamaged], and is never taken for empty. The limits are 256 MiB for each
// file, and 1 GiB and 2,000 nested groups for the unpacked flow.
//
// A new tenant gets the id that NiFi would derive from its name. That id may be
// dangling. Say users.xml was lost, and the policies to read /flow and /counters
// still list bob's id:
//
//	The spec gives bob   He gets
//	both grants          His old id.
//	only /flow           A new id and a warning, since the old one would bring
//	                     back /counters.
//	his old id, as "id"  That id, with both grants.
//
// # NiFi Registry
//
// [OpenFiles] also takes NiFi Registry's two files, and knows them by their
// policies. There a spec grants read, write or delete on /buckets, /buckets/ID,
// /tenants, /policies, /proxy, /actuator and /swagger. A bucket's policy adds to
// the one on /buckets. Roles and NiFi's other resources are [ErrInvalidSpec]
// there, as Registry's are on a NiFi.
//
// # A live cluster
//
// A run reads only what it needs:
//
//	The spec                               Tenants are read
//	has up to four names, which all exist  by one search for each
//	has more names, or one that is new     from the two lists
//	has the role node, or deletes tenants  from the two lists
//	has bindings, owns or component names  from the two lists
//
// A policy is read only if the tenants do not prove it right. So a run with
// nothing to do takes the same few requests whatever the number of users;
// internal/test/bench/README.md has the counts.
//
// Runs may overlap, as those of an operator with one spec for each user do:
// each write is a delta, and a run that loses a race plans again. Two specs
// that contradict each other take turns to win. An exclusive /data policy also
// removes the nodes that its spec does not name, those from [Admit] included.
//
// A node that is disconnected misses the writes and must be restarted; see
// [Result.MissedNodes]. While a node is connecting NiFi refuses all writes, and
// the error matches [nifi.ErrUnavailable] if that outlasts the client's retries.
//
// NiFi rewrites a whole file for each write, and slows down sharply past a few
// thousand users. Load more than that through the files.
//
// # Snapshots
//
// A spec brings back what it names, and a [Snapshot] everything else, with the
// same ids. Take one regularly, and keep it off the node's volume. At each start
// call [Restore], ignore [ErrNotWiped], and then call [Reconcile].
//
// Restore judges each of the two files by what it holds:
//
//	The file                        Restore
//	is missing or has no entries    Fills it from the snapshot.
//	holds only what NiFi seeds      Replaces it, and merges the seed back in.
//	is from an unfinished restore   Finishes that restore.
//	cannot be parsed, as after a    Returns ErrDamaged. With ReplaceDamaged it
//	kill                            fills it, and keeps the old one beside it.
//	has other entries               Leaves it. With Force it merges the snapshot.
//
// If neither file is wiped and the snapshot would change something, the error is
// [ErrNotWiped]. A live cluster always needs [RestoreOptions.Force]. Once a wiped
// store has gained other entries it no longer counts as wiped, for Restore or
// for [Snapshot.Save], which otherwise refuses to overwrite a good snapshot.
package authorizer
