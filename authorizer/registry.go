package authorizer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/nifi"
)

// NiFi Registry keeps its access in the same two files as NiFi, with other
// resources, a third action and none of NiFi's roles.

const resourceBuckets nifi.Resource = "/buckets"

var registryResource = regexp.MustCompile(`^/(tenants|policies|proxy|actuator|swagger|buckets(/\w[\w.-]*)?)$`)

// isRegistryResource reports whether NiFi Registry has this resource.
func isRegistryResource(r nifi.Resource) bool { return registryResource.MatchString(string(r)) }

// inRegistry reports whether NiFi Registry ever consults a policy with this key.
func (k policyKey) inRegistry() bool {
	return slices.Contains([]nifi.Action{nifi.Read, nifi.Write, actionDelete}, k.action) && isRegistryResource(k.resource)
}

// A product is the program that a store or a grant is meant for.
type product string

const (
	eitherProduct   product = ""
	productNiFi     product = "NiFi"
	productRegistry product = "NiFi Registry"
)

func (k policyKey) product() product {
	switch inNiFi, inRegistry := slices.Contains(k.resource.Actions(), k.action), k.inRegistry(); {
	case inNiFi == inRegistry:
		return eitherProduct
	case inRegistry:
		return productRegistry
	}
	return productNiFi
}

// product tells whose two bare files are by their first policy that only one of
// the two consults. Each seeds such policies before anything else is added.
func (s *state) product() product {
	if hasHome := s.derivePolicyID != nil; hasHome || s.isLive() {
		return productNiFi
	}
	for i := range s.stored.Policies {
		if owner := s.stored.Policies[i].key().product(); owner != eitherProduct {
			return owner
		}
	}
	return eitherProduct
}

func (s *state) isRegistry() bool { return s.product() == productRegistry }

// consults reports whether the store's product ever looks at a policy with this key.
func (s *state) consults(key policyKey) bool {
	if s.isRegistry() {
		return key.inRegistry()
	}
	return key.isMeaningful()
}

// checkProduct refuses roles and grants that are meant for the other product.
// Files that do not tell take the product of the first grant that does.
func (s *Spec) checkProduct(owner product) error {
	checkGrant := func(g Grant) error { return owner.accept(grantRef(g).key()) }
	checkRole := func(r Role) error {
		if owner == productRegistry {
			return fmt.Errorf("the role %s is NiFi's, and these files are for NiFi Registry: list the grants, such as read, write and delete on /buckets", r)
		}
		owner = productNiFi
		return nil
	}
	checkTenant := func(d specTenant) error {
		return cmp.Or(checkEach("grants", d.grants, checkGrant), checkEach("roles", d.roles, checkRole))
	}
	// A revocation may name anything, so that a stray grant can be taken back.
	if err := cmp.Or(
		checkEach("users", s.Users, func(u User) error { return checkTenant(u.asTenant()) }),
		checkEach("groups", s.Groups, func(g Group) error { return checkTenant(g.asTenant()) }),
		checkEach("exclusive", s.Exclusive, checkGrant),
	); err != nil {
		return fmt.Errorf("%w: %w", ErrInvalidSpec, err)
	}
	return nil
}

// accept refuses a key of the other product, and settles on that of key if p was undecided.
func (p *product) accept(key policyKey) error {
	switch needed := key.product(); {
	case *p == eitherProduct:
		*p = needed
	case needed != eitherProduct && needed != *p:
		return fmt.Errorf("%s means something only to %s, and this store is for %s", key, needed, *p)
	}
	return nil
}

// registryPolicies returns the policies that NiFi Registry consults for key. A
// bucket's own policy adds to the one on all buckets.
func (m *model) registryPolicies(key policyKey) (policies []*policy) {
	if own := m.byKey[key]; own != nil {
		policies = append(policies, own)
	}
	all := m.byKey[policyKey{resourceBuckets, key.action}]
	if strings.HasPrefix(string(key.resource), string(resourceBuckets)+"/") && all != nil {
		policies = append(policies, all)
	}
	return policies
}
