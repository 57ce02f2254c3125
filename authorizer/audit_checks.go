package authorizer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/nifi"
)

const fixByRestoring = "stop all nodes, and restore a snapshot or one of NiFi's backups on each"

func (a *auditor) checkAll(opts AuditOptions) {
	a.computeRights()
	for _, gap := range a.gaps() {
		a.flag(FindingIncomplete, SeverityWarning, "grant that to the caller, or audit a node's home", "%s", gap)
	}
	a.checkVersion()
	a.checkStart()
	a.checkWipe()
	a.checkAdministrators()
	a.checkDuplicates()
	a.checkDangling()
	a.checkNames()
	a.checkCallers(opts.Callers)
	a.checkNodes()
	for _, p := range a.policies {
		a.checkPolicy(p)
	}
}

func (a *auditor) checkWipe() {
	const fixIfUsed = "if this is not a new installation, " + fixByRestoring
	dangles := slices.ContainsFunc(a.users.all, (*tenant).isDangling) || slices.ContainsFunc(a.groups.all, (*tenant).isDangling)
	switch seedTenants := a.tenantsLookSeeded(); {
	case len(a.policies) == 0 && !a.stored.hasTenants():
		a.flag(FindingWiped, SeverityWarning, fixIfUsed, "there are no tenants and no policies")
	case a.cannotSeed():
	case len(a.policies) == 0:
		a.flag(FindingWiped, SeverityError, fixByRestoring, "there are tenants but no policies, as when the authorizations file was lost")
	case seedTenants && dangles && len(a.externalProviders) == 0:
		a.flag(FindingWiped, SeverityError, fixByRestoring, "policies refer to tenants that are gone, and at most NiFi's seed is left, as when the users file was lost")
	case a.policiesLookSeeded():
		a.flag(FindingWiped, SeverityWarning, fixIfUsed, "the policies are only those that NiFi seeds")
	}
}

func (a *auditor) checkAdministrators() {
	const fix = "stop all nodes, and give a user the role admin in the files of each"
	seedsItself := len(a.seed.grants) > 0 || a.start.AwaitsStart != ""
	if a.hasHiddenPolicies || len(a.policies) == 0 && seedsItself {
		return
	}
	switch a.findAdmins((*tenant).rightsBefore) {
	case noAdmin:
		a.flag(FindingNoAdministrator, SeverityError, fix, "no administrator: nobody may read and write both /tenants and /policies")
	case claimedAdmin:
		a.flag(FindingNoAdministrator, SeverityWarning, "give a user the role admin, in case the identity provider fails",
			"only a group without stored members can administer, which works only if tokens name it")
	default:
	}
}

func (a *auditor) checkDuplicates() {
	const fix = "stop NiFi and give the entry an id of its own, which puts it into effect, or delete it"
	for _, duplicate := range a.duplicateNames {
		a.flag(FindingDamaged, SeverityError, "merge the two entries by hand", "%s, so NiFi does not start", duplicate)
	}
	for _, pair := range a.localDuplicates {
		a.flag(FindingDamaged, SeverityError, `list it under remove once, and then declare it with "external: true"`,
			"%s exists both locally and in another provider, so NiFi does not start", pair.local)
	}
	for name, id := range a.ignoredTenants {
		a.flag(FindingDuplicateID, SeverityError, fix, "%s is ignored, because an earlier entry has its id %q", name, id)
	}
	for key, id := range a.ignoredPolicies {
		a.flag(FindingDuplicateID, SeverityError, fix, "the policy to %s is ignored, because an earlier one has its id %q", key, id)
	}
}

func (a *auditor) checkDangling() {
	severity, fix := SeverityError, "restore the tenant from a snapshot or backup, or declare it with this id; if it is gone for good, drop it with exactMembers and exclusive"
	if len(a.externalProviders) > 0 {
		severity, fix = SeverityWarning, "audit the live cluster, since it may be in "+strings.Join(a.externalProviders, " or ")
	}
	for t, refs := range a.findDanglingRefs() {
		var places []string
		for _, group := range refs.groups {
			places = append(places, "is in "+group.String())
		}
		for _, key := range refs.policies {
			places = append(places, "may "+a.flow.describe(key))
		}
		a.flag(FindingDanglingMember, severity, fix, "%s %s", t, abridge(places))
	}
}

// abridge joins the first few items of a list.
func abridge(items []string) string {
	const shown = 3
	slices.Sort(items)
	if len(items) > shown {
		return fmt.Sprintf("%s, and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
	}
	return strings.Join(items, ", ")
}

func (a *auditor) checkNames() {
	for _, pair := range a.nearMisses(func(*tenant) bool { return true }) {
		a.flag(FindingNearMiss, SeverityWarning, "keep the spelling that NiFi's user log shows, and remove the other",
			"%s and %s differ %s, and NiFi keeps them apart", pair[0], pair[1], nearMissDifference(pair))
	}
	for _, t := range a.users.all {
		if t.isDangling() {
			continue
		}
		if strings.TrimSpace(t.name) != t.name {
			a.flag(FindingNearMiss, SeverityWarning, "rename it with renamedFrom", "%s begins or ends with a space", t)
		}
		if mapped, err := nifi.MapIdentity(t.name, a.mappings...); err == nil && mapped != t.name {
			a.flag(FindingNearMiss, SeverityWarning, "store the mapped form, with renamedFrom",
				"NiFi maps a caller named %q to %q, who therefore does not match %s", t.name, mapped, t)
		}
	}
}

func (a *auditor) checkCallers(callers []string) {
	const fix = "add or rename the user so that it has exactly this identity, or correct the identity mapping"
	for _, caller := range callers {
		if _, err := a.userForCaller(caller); errors.Is(err, nifi.ErrInvalid) {
			a.flag(FindingIncomplete, SeverityWarning, "see NiFi's user log for the identity that it gets", "the caller %q cannot be checked: %v", caller, err)
		} else if err != nil {
			a.flag(FindingUnknownIdentity, SeverityError, fix, "%v", err)
		}
	}
	if !a.stored.hasTenants() || len(a.externalProviders) > 0 {
		return
	}
	for _, name := range a.seed.holders() {
		if name.isGroup || a.find(name) != nil || a.stopsStart(name) {
			continue
		}
		problem := fmt.Sprintf("authorizers.xml names %s, which does not exist", name)
		if similar := a.usersResembling(name.name); len(similar) > 0 {
			problem += ", but there is " + abridge(similar)
		}
		a.flag(FindingUnknownIdentity, SeverityWarning, fix, "%s", problem)
	}
}

func isProxy(t *tenant) bool {
	return !t.isGroup && !t.isDangling() && t.storedRights&proxyRight != 0
}

// checkNodes knows the nodes of a home from its seed. A cluster tells only
// their addresses, so there it goes by host names and by numbers.
func (a *auditor) checkNodes() {
	const fix = "give it the role node"
	if a.hasHiddenPolicies || len(a.policies) == 0 {
		return
	}
	for _, grant := range a.seed.grants {
		t := a.find(grant.to)
		unauthorized, absent := t != nil && t.storedRights&proxyRight == 0, t == nil && len(a.externalProviders) == 0
		if grant.policyKey == writeProxy && (unauthorized || absent && !a.stopsStart(grant.to)) {
			a.flag(FindingNodeWithoutProxy, SeverityError, fix, "%s is a node by authorizers.xml, but may not %s", grant.to, writeProxy)
		}
	}
	proxies := a.proxies()
	for _, node := range a.clusterNodes {
		named := func(t *tenant) bool { return commonName(t.name) == strings.ToLower(node.Host()) }
		if i := slices.IndexFunc(a.users.all, named); i >= 0 && !slices.ContainsFunc(proxies, named) {
			a.flag(FindingNodeWithoutProxy, SeverityError, fix, "%s looks like the node %s, but may not %s", a.users.all[i], node.Address, writeProxy)
		}
	}
	if len(proxies) < len(a.clusterNodes) {
		a.flag(FindingNodeWithoutProxy, SeverityWarning, "give each node's identity the role node, unless they share one",
			"the cluster has %d nodes, but only %d users may %s", len(a.clusterNodes), len(proxies), writeProxy)
	}
}

// proxies returns the users that may act for others, as every node must.
func (a *auditor) proxies() []*tenant {
	if a.proxyUsers == nil {
		a.proxyUsers = slices.DeleteFunc(append([]*tenant{}, a.users.all...), func(t *tenant) bool { return !isProxy(t) })
	}
	return a.proxyUsers
}

func (a *auditor) checkPolicy(p *policy) {
	const fixByDeleting = "delete the policy, unless the component is to come back"
	switch _, found := a.parent(p.policyKey); {
	case p.resource.ComponentID() == nifi.RootGroup:
		a.flag(FindingLiteralRoot, SeverityError, `grant it in a spec, which turns "root" into the group's id`, `the policy to %s grants nothing: NiFi does not resolve "root"`, p.policyKey)
	case !a.consults(p.policyKey), a.isIgnored(p.resource):
		a.flag(FindingUnusedPolicy, SeverityWarning, fixByDeleting, "NiFi never consults the policy to %s", p.policyKey)
	case found == notInFlow:
		a.flag(FindingUnusedPolicy, SeverityWarning, fixByDeleting, "the policy to %s is unused: %s", p.policyKey, reasonNotInFlow)
	case len(p.members.stored) == 0 && found != hasNoParent && !p.resource.Additive():
		a.flag(FindingEmptyPolicy, SeverityWarning, "grant it to someone, or delete the policy so that it inherits again",
			"the policy to %s has no members, and so denies everyone", a.flow.describe(p.policyKey))
	case len(p.members.stored) > 0 && p.isData():
		a.checkData(p)
	}
}

func (a *auditor) checkData(p *policy) {
	var missing []string
	for _, proxy := range a.proxies() {
		if !p.holds(proxy) {
			missing = append(missing, proxy.String())
		}
	}
	if len(missing) > 0 {
		a.flag(FindingNodeWithoutData, SeverityWarning, "give each node the role node",
			"the policy to %s leaves out %s, with /proxy: unless every node is in it, NiFi refuses its members too", a.flow.describe(p.policyKey), abridge(missing))
	}
}
