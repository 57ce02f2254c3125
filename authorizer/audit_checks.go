package authorizer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/nifi"
)

const fixByRestoring = "stop all nodes, and restore a snapshot or one of NiFi's backups on each"

func (a *auditor) checkAll(opts AuditOptions) {
	a.ComputeRights()
	for _, gap := range a.Gaps() {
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
	for _, p := range a.Policies {
		a.checkPolicy(p)
	}
}

func (a *auditor) checkWipe() {
	const fixIfUsed = "if this is not a new installation, " + fixByRestoring
	dangles := slices.ContainsFunc(a.Users.All, (*access.Tenant).IsDangling) || slices.ContainsFunc(a.Groups.All, (*access.Tenant).IsDangling)
	switch seedTenants := a.TenantsLookSeeded(); {
	case len(a.Policies) == 0 && !a.Stored.HasTenants():
		a.flag(FindingWiped, SeverityWarning, fixIfUsed, "there are no tenants and no policies")
	case a.cannotSeed():
	case len(a.Policies) == 0:
		a.flag(FindingWiped, SeverityError, fixByRestoring, "there are tenants but no policies, as when the authorizations file was lost")
	case seedTenants && dangles && len(a.ExternalProviders) == 0:
		a.flag(FindingWiped, SeverityError, fixByRestoring, "policies refer to tenants that are gone, and at most NiFi's seed is left, as when the users file was lost")
	case a.PoliciesLookSeeded():
		a.flag(FindingWiped, SeverityWarning, fixIfUsed, "the policies are only those that NiFi seeds")
	}
}

func (a *auditor) checkAdministrators() {
	const fix = "stop all nodes, and give a user the role admin in the files of each"
	seedsItself := len(a.Seed.Grants) > 0 || a.Start.AwaitsStart != ""
	awaitsSeed := len(a.Policies) == 0 && seedsItself
	if a.HasHiddenPolicies || awaitsSeed {
		return
	}
	switch a.FindAdmins((*access.Tenant).RightsBefore) {
	case access.NoAdmin:
		a.flag(FindingNoAdministrator, SeverityError, fix, "no administrator: nobody may read and write both /tenants and /policies")
	case access.ClaimedAdmin:
		a.flag(FindingNoAdministrator, SeverityWarning, "give a user the role admin, in case the identity provider fails",
			"only a group without stored members can administer, which works only if tokens name it")
	default:
	}
}

func (a *auditor) checkDuplicates() {
	const fix = "stop NiFi and give the entry an id of its own, which puts it into effect, or delete it"
	for _, duplicate := range a.DuplicateNames {
		a.flag(FindingDamaged, SeverityError, "merge the two entries by hand", "%s, so NiFi does not start", duplicate)
	}
	for _, pair := range a.LocalDuplicates {
		a.flag(FindingDamaged, SeverityError, `list it under remove once, and then declare it with "external: true"`,
			"%s exists both locally and in another provider, so NiFi does not start", pair.Local)
	}
	for name, id := range a.IgnoredTenants {
		a.flag(FindingDuplicateID, SeverityError, fix, "%s is ignored, because an earlier entry has its id %q", name, id)
	}
	for key, id := range a.IgnoredPolicies {
		a.flag(FindingDuplicateID, SeverityError, fix, "the policy to %s is ignored, because an earlier one has its id %q", key, id)
	}
}

func (a *auditor) checkDangling() {
	severity, fix := SeverityError, "restore the tenant from a snapshot or backup, or declare it with this id; if it is gone for good, drop it with exactMembers and exclusive"
	if len(a.ExternalProviders) > 0 {
		severity, fix = SeverityWarning, "audit the live cluster, since it may be in "+strings.Join(a.ExternalProviders, " or ")
	}
	for t, refs := range a.FindDanglingRefs() {
		var places []string
		for _, group := range refs.Groups {
			places = append(places, "is in "+group.String())
		}
		for _, key := range refs.Policies {
			places = append(places, "may "+a.Flow.Describe(key))
		}
		a.flag(FindingDanglingMember, severity, fix, "%s %s", t, access.Abridge(places))
	}
}

func (a *auditor) checkNames() {
	for _, pair := range a.NearMisses(func(*access.Tenant) bool { return true }) {
		a.flag(FindingNearMiss, SeverityWarning, "keep the spelling that NiFi's user log shows, and remove the other",
			"%s and %s differ %s, and NiFi keeps them apart", pair[0], pair[1], access.NearMissDifference(pair))
	}
	for _, t := range a.Users.All {
		if t.IsDangling() {
			continue
		}
		if strings.TrimSpace(t.Name) != t.Name {
			a.flag(FindingNearMiss, SeverityWarning, "rename it with renamedFrom", "%s begins or ends with a space", t)
		}
		if mapped, err := nifi.MapIdentity(t.Name, a.Mappings...); err == nil && mapped != t.Name {
			a.flag(FindingNearMiss, SeverityWarning, "store the mapped form, with renamedFrom",
				"NiFi maps a caller named %q to %q, who therefore does not match %s", t.Name, mapped, t)
		}
	}
}

func (a *auditor) checkCallers(callers []string) {
	const fix = "add or rename the user so that it has exactly this identity, or correct the identity mapping"
	for _, caller := range callers {
		if _, err := a.UserForCaller(caller); errors.Is(err, nifi.ErrInvalid) {
			a.flag(FindingIncomplete, SeverityWarning, "see NiFi's user log for the identity that it gets", "the caller %q cannot be checked: %v", caller, err)
		} else if err != nil {
			a.flag(FindingUnknownIdentity, SeverityError, fix, "%v", err)
		}
	}
	if !a.Stored.HasTenants() || len(a.ExternalProviders) > 0 {
		return
	}
	for _, name := range a.Seed.Holders() {
		if name.IsGroup || a.Find(name) != nil || a.stopsStart(name) {
			continue
		}
		problem := fmt.Sprintf("authorizers.xml names %s, which does not exist", name)
		if similar := a.UsersResembling(name.Name); len(similar) > 0 {
			problem += ", but there is " + access.Abridge(similar)
		}
		a.flag(FindingUnknownIdentity, SeverityWarning, fix, "%s", problem)
	}
}

func isProxy(t *access.Tenant) bool {
	return !t.IsGroup && !t.IsDangling() && t.StoredRights&access.ProxyRight != 0
}

// checkNodes knows the nodes of a home from its seed. A cluster tells only
// their addresses, so there it goes by host names and by numbers.
func (a *auditor) checkNodes() {
	const fix = "give it the role node"
	if a.HasHiddenPolicies || len(a.Policies) == 0 {
		return
	}
	for _, grant := range a.Seed.Grants {
		t := a.Find(grant.To)
		unauthorized := t != nil && t.StoredRights&access.ProxyRight == 0
		absent := t == nil && len(a.ExternalProviders) == 0 && !a.stopsStart(grant.To)
		lacksProxy := unauthorized || absent
		if grant.PolicyKey == access.WriteProxy && lacksProxy {
			a.flag(FindingNodeWithoutProxy, SeverityError, fix, "%s is a node by authorizers.xml, but may not %s", grant.To, access.WriteProxy)
		}
	}
	proxies := a.proxies()
	for _, node := range a.ClusterNodes {
		named := func(t *access.Tenant) bool { return access.CommonName(t.Name) == strings.ToLower(node.Host()) }
		if i := slices.IndexFunc(a.Users.All, named); i >= 0 && !slices.ContainsFunc(proxies, named) {
			a.flag(FindingNodeWithoutProxy, SeverityError, fix, "%s looks like the node %s, but may not %s", a.Users.All[i], node.Address, access.WriteProxy)
		}
	}
	if len(proxies) < len(a.ClusterNodes) {
		a.flag(FindingNodeWithoutProxy, SeverityWarning, "give each node's identity the role node, unless they share one",
			"the cluster has %d nodes, but only %d users may %s", len(a.ClusterNodes), len(proxies), access.WriteProxy)
	}
}

// proxies returns the users that may act for others, as every node must.
func (a *auditor) proxies() []*access.Tenant {
	if a.proxyUsers == nil {
		a.proxyUsers = slices.DeleteFunc(append([]*access.Tenant{}, a.Users.All...), func(t *access.Tenant) bool { return !isProxy(t) })
	}
	return a.proxyUsers
}

func (a *auditor) checkPolicy(p *access.Policy) {
	const fixByDeleting = "delete the policy, unless the component is to come back"
	switch _, found := a.Parent(p.PolicyKey); {
	case p.Resource.ComponentID() == nifi.RootGroup:
		a.flag(FindingLiteralRoot, SeverityError, `grant it in a spec, which turns "root" into the group's id`, `the policy to %s grants nothing: NiFi does not resolve "root"`, p.PolicyKey)
	case !a.Consults(p.PolicyKey), a.IsIgnored(p.Resource):
		a.flag(FindingUnusedPolicy, SeverityWarning, fixByDeleting, "NiFi never consults the policy to %s", p.PolicyKey)
	case found == access.NotInFlow:
		a.flag(FindingUnusedPolicy, SeverityWarning, fixByDeleting, "the policy to %s is unused: %s", p.PolicyKey, access.ReasonNotInFlow)
	case len(p.Members.Stored) == 0 && found != access.HasNoParent && !p.Resource.Additive():
		a.flag(FindingEmptyPolicy, SeverityWarning, "grant it to someone, or delete the policy so that it inherits again",
			"the policy to %s has no members, and so denies everyone", a.Flow.Describe(p.PolicyKey))
	case len(p.Members.Stored) > 0 && p.IsData():
		a.checkData(p)
	}
}

func (a *auditor) checkData(p *access.Policy) {
	var missing []string
	for _, proxy := range a.proxies() {
		if !p.Holds(proxy) {
			missing = append(missing, proxy.String())
		}
	}
	if len(missing) > 0 {
		a.flag(FindingNodeWithoutData, SeverityWarning, "give each node the role node",
			"the policy to %s leaves out %s, with /proxy: unless every node is in it, NiFi refuses its members too", a.Flow.Describe(p.PolicyKey), access.Abridge(missing))
	}
}

func (a *auditor) checkVersion() {
	if a.CheckSupported() != nil {
		a.flag(FindingUnsupportedVersion, SeverityWarning, "upgrade NiFi", "NiFi %s is older than is supported, so this audit may be wrong", a.Version)
	}
}
