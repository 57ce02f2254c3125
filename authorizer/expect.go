package authorizer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/authorizer/internal/planner"
	"github.com/nifikit/nifikit/internal/text"
	"github.com/nifikit/nifikit/nifi"
)

func (e Expectation) check() error {
	can, cannot := e.Can.list(), e.Cannot.list()
	if len(can)+len(cannot) == 0 && e.Only == nil {
		return all(e.grant().check(), errors.New("it expects nothing: add can, cannot or only"))
	}
	var contradiction error
	for _, name := range can {
		if slices.Contains(cannot, name) {
			contradiction = at("cannot", fmt.Errorf("%s is under both can and cannot", name))
		}
	}
	return all(e.grant().check(), at("can", e.Can.check()), at("cannot", e.Cannot.check()), at("only", cmp.Or(e.Only, &TenantNames{}).check()), contradiction)
}

func (n TenantNames) check() error {
	return all(checkEach("users", n.Users, text.CheckName), checkEach("groups", n.Groups, text.CheckName))
}

func (n TenantNames) list() (names []access.TenantName) {
	for _, identity := range n.Users {
		names = append(names, access.UserName(identity))
	}
	for _, name := range n.Groups {
		names = append(names, access.GroupName(name))
	}
	return names
}

// judgeExpectations returns the ways in which the planned state fails the
// spec's expectations. If the inquiry is left waiting, they mean nothing.
func (s *Spec) judgeExpectations(in *access.Inquiry, source *SpecSource) (unmet []Note, warnings []planner.Note) {
	if len(s.Expect) == 0 {
		return nil, nil
	}
	in.RequestTopic(access.AskAllTenants)
	in.RequestTopic(access.AskTree)
	keys, unresolved := make([]access.PolicyKey, len(s.Expect)), make([]error, len(s.Expect))
	var tops []access.PolicyKey
	for i, e := range s.Expect {
		if keys[i], unresolved[i] = in.Resolve(access.Grant(e.grant())); unresolved[i] == nil {
			tops = append(tops, keys[i], managementOf(keys[i]))
			requestPlace(in, keys[i])
		}
	}
	if in.IsWaiting() {
		return nil, nil
	}
	planned := in.Planned()
	planned.ComputeRights()
	j := judge{Inquiry: planned, spec: s, overrides: planned.OverridesOf(tops)}
	for i, e := range s.Expect {
		j.key, j.subject = keys[i], "expect "+e.grant().describe()
		j.cite = func(key string) string { return access.Cite(source.where(item("expect", i), place{key})) }
		if err := cmp.Or(unresolved[i], j.checkJudgeable()); err != nil {
			j.fail("resource", "it cannot be judged: %v", err)
			continue
		}
		j.judgeCan(e.Can.list())
		j.judgeCannot(e.Cannot)
		j.judgeOnly(e.Only)
	}
	return sortedNotes(j.unmet), j.warnings
}

// requestPlace asks a live cluster whether a component exists, and where.
func requestPlace(in *access.Inquiry, key access.PolicyKey) {
	if !in.IsPlaced(key) {
		in.RequestNames()
	}
	if !in.RequestPolicy(key) {
		in.RequestComponent(key)
	}
}

// managementOf returns the permission to edit the policy of key.
func managementOf(key access.PolicyKey) access.PolicyKey {
	resource := cmp.Or(key.Resource.Component(), key.Resource).Policies()
	if resource.Actions() == nil {
		resource = nifi.ResourcePolicies
	}
	return access.PolicyKey{Resource: resource, Action: nifi.Write}
}

// A judge holds one expectation after another against the planned state.
type judge struct {
	*access.Inquiry
	spec      *Spec
	overrides access.Overrides
	unmet     []Note
	warnings  []planner.Note

	// Of the present expectation.
	key     access.PolicyKey
	subject string
	cite    func(key string) string
}

func (j *judge) fail(key, format string, args ...any) {
	j.unmet = append(j.unmet, Note{j.subject, fmt.Sprintf(format, args...) + j.cite(key)})
}

func (j *judge) checkJudgeable() error {
	product := j.Product()
	switch err := product.Accept(j.key); {
	case err != nil:
		return err
	case j.Start.HTTPOnly:
		return errors.New(access.ProblemHTTPOnly)
	case j.HasHiddenPolicies:
		return errors.New(access.GapHiddenPolicies)
	case len(j.LeftOut) > 0:
		return errors.New(j.LeftOut[0])
	case j.IsIgnored(j.key.Resource):
		return errors.New("this NiFi ignores that policy")
	case !j.IsPlaced(j.key) && j.ByKey[j.key] == nil:
		return errors.New("it has no policy of its own, and the groups above it are not known")
	}
	_, err := j.AccessTo(j.key, func(*access.Tenant) bool { return false })
	return err
}

func (j *judge) judgeCan(can []access.TenantName) {
	if len(can) == 0 {
		return
	}
	found, _ := j.AccessTo(j.key, access.Everyone) // checkJudgeable has seen any error
	possible, certain, condition := map[*access.Tenant]bool{}, map[*access.Tenant]bool{}, ""
	for _, e := range found {
		possible[e.Holder], certain[e.Holder], condition = true, e.Condition == "", cmp.Or(condition, e.Condition)
	}
	for _, name := range can {
		switch t := j.Find(name); {
		case t == nil:
			j.fail("can", "%s cannot, since it does not exist%s", name, j.NearMissHint(name))
		case !isAmong(possible, t):
			j.fail("can", "%s cannot, since %s", t, j.whyNot(t))
		case !isAmong(certain, t):
			j.fail("can", "it cannot be judged: %s may %s", t, condition)
		}
	}
}

// isAmong reports whether t is one of the holders, or has members who all are.
func isAmong(holders map[*access.Tenant]bool, t *access.Tenant) bool {
	return holders[t] || hasKnownMembers(t) && !slices.ContainsFunc(t.Members.Stored, func(member *access.Tenant) bool { return !holders[member] })
}

func hasKnownMembers(t *access.Tenant) bool { return t.IsGroup && len(t.Members.Stored) > 0 }

func (j *judge) whyNot(t *access.Tenant) string {
	policies, _ := j.Governing(j.key)
	switch {
	case len(policies) == 0:
		return "no policy gives that to anyone"
	case policies[0].Holds(t):
		return "it may not read a context that this one inherits from, or its provider"
	case slices.ContainsFunc(policies[0].Members.Stored, j.hidesMembers):
		return fmt.Sprintf("the policy to %s does not hold it, as far as files show: they lack the members of external groups", j.Flow.Describe(policies[0].PolicyKey))
	}
	return fmt.Sprintf("the policy to %s does not hold it", j.Flow.Describe(policies[0].PolicyKey))
}

// hidesMembers reports whether t is a group of a provider that files do not show.
func (j *judge) hidesMembers(t *access.Tenant) bool {
	isElsewhere := t.External || t.IsDangling()
	return t.IsGroup && isElsewhere && j.MayLackTenants() && !hasKnownMembers(t)
}

func (j *judge) judgeCannot(cannot TenantNames) {
	barred := map[*access.Tenant]string{} // with the reason, for the members of a barred group
	mayBeAnyID := false                   // a removed name may live on in a provider that files do not show
	for _, name := range cannot.list() {
		switch t := j.Find(name); {
		case t == nil && slices.Contains(TenantNames{j.spec.Remove.Users, j.spec.Remove.Groups}.list(), name):
			mayBeAnyID = j.MayLackTenants()
		case t == nil:
			j.fail("cannot", "it cannot be judged: %s does not exist%s", name, j.NearMissHint(name))
		case j.hidesMembers(t):
			j.fail("cannot", "it cannot be judged: files do not show who is in %s: plan on the live cluster, or on a snapshot of it", t)
		default:
			barred[t] = ""
			if t.IsGroup {
				for _, member := range t.Members.Stored {
					barred[member] = " of " + t.String()
				}
			}
		}
	}
	if len(barred) > 0 || mayBeAnyID {
		j.forbid("cannot", func(t *access.Tenant) (string, bool) {
			if j.hidesMembers(t) {
				return t.String() + ", whose members files do not show,", true
			}
			if of, isBarred := barred[t]; isBarred {
				return t.String() + of, true
			}
			if mayBeAnyID && t.IsDangling() {
				return t.String() + ", whose name files do not show,", true
			}
			return "", false
		})
	}
}

func (j *judge) judgeOnly(only *TenantNames) {
	if only == nil {
		return
	}
	allowed := map[*access.Tenant]bool{}
	for _, name := range only.list() {
		if t := j.Find(name); t != nil {
			allowed[t] = true
			if t.IsGroup {
				for _, member := range t.Members.Stored {
					allowed[member] = true
				}
			}
		}
	}
	j.forbid("only", func(t *access.Tenant) (string, bool) {
		isNode := t.StoredRights&access.ProxyRight != 0 && j.key != access.WriteProxy
		isNobody := t.IsDangling() && !j.MayLackTenants()
		// A group whose members are known is judged by them.
		if allowed[t] || isNode || isNobody || hasKnownMembers(t) {
			return "", false
		}
		return t.String(), true
	})
}

// forbid fails for each unwanted tenant that has the permission here or below,
// and warns of those who could give it to themselves.
func (j *judge) forbid(key string, unwanted func(*access.Tenant) (who string, is bool)) {
	type route struct {
		holder *access.Tenant
		policy access.PolicyKey
	}
	reported := map[route]bool{}
	for _, e := range j.accessWithin(j.key, unwanted) {
		if reported[route{e.Holder, e.Policy}] {
			continue
		}
		reported[route{e.Holder, e.Policy}] = true
		who, _ := unwanted(e.Holder)
		j.fail(key, "%s may %s%s", who, j.Flow.Describe(e.Permission), j.explain(e))
	}
	for _, means := range []access.PolicyKey{managementOf(j.key), {Resource: nifi.ResourceTenants, Action: nifi.Write}} {
		byPolicy := map[access.PolicyKey][]string{}
		for _, e := range j.accessWithin(means, unwanted) {
			if means != j.key && !slices.Contains(byPolicy[e.Policy], e.Holder.String()) {
				byPolicy[e.Policy] = append(byPolicy[e.Policy], e.Holder.String())
			}
		}
		for policy, names := range byPolicy {
			reason := fmt.Sprintf("%s could grant themselves this access, with the policy to %s%s", access.Abridge(names), j.Flow.Describe(policy), j.cite(key))
			j.warnings = append(j.warnings, planner.Note{Subject: j.subject, Reason: reason})
		}
	}
}

func (j *judge) accessWithin(top access.PolicyKey, unwanted func(*access.Tenant) (string, bool)) (found []access.Entitlement) {
	isUnwanted := func(t *access.Tenant) bool {
		_, is := unwanted(t)
		return is
	}
	for _, key := range j.overrides.Within(top) {
		entitlements, _ := j.AccessTo(key, isUnwanted) // what cannot be followed is unplaced, or the top
		found = append(found, entitlements...)
	}
	for _, key := range j.overrides.Unplaced(top) {
		entitlements, _ := j.AccessTo(key, isUnwanted) // on a live cluster this places it
		for _, e := range entitlements {
			e.Condition = "which may lie below, since its place in the flow is not known"
			found = append(found, e)
		}
	}
	return found
}

func (j *judge) explain(e access.Entitlement) (why string) {
	if e.Group != "" {
		why = ", through " + access.GroupName(e.Group).String()
	}
	if e.Policy == e.Permission {
		why += ", by its own policy"
	} else {
		why += ", by the policy to " + j.Flow.Describe(e.Policy)
	}
	if e.Condition != "" {
		why += ", " + e.Condition
	}
	return why
}
