package access

import (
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

// IsRegistryResource reports whether NiFi Registry has this resource.
func IsRegistryResource(r nifi.Resource) bool { return registryResource.MatchString(string(r)) }

// InRegistry reports whether NiFi Registry ever consults a policy with this key.
func (k PolicyKey) InRegistry() bool {
	return slices.Contains([]nifi.Action{nifi.Read, nifi.Write, ActionDelete}, k.Action) && IsRegistryResource(k.Resource)
}

// A Product is the program that a store or a grant is meant for.
type Product string

// The products.
const (
	eitherProduct   Product = ""
	ProductNiFi     Product = "NiFi"
	ProductRegistry Product = "NiFi Registry"
)

// product returns the only product that consults this key, or eitherProduct.
func (k PolicyKey) product() Product {
	switch inNiFi, inRegistry := slices.Contains(k.Resource.Actions(), k.Action), k.InRegistry(); {
	case inNiFi == inRegistry:
		return eitherProduct
	case inRegistry:
		return ProductRegistry
	}
	return ProductNiFi
}

// Product tells whose store this is. Bare files show it by their first policy
// that only one of the two consults; each seeds such policies before anything
// else is added.
func (s *State) Product() Product {
	if hasHome := s.DerivePolicyID != nil; hasHome || s.IsLive() {
		return ProductNiFi
	}
	for i := range s.Stored.Policies {
		if owner := s.Stored.Policies[i].Key().product(); owner != eitherProduct {
			return owner
		}
	}
	return eitherProduct
}

// IsRegistry reports whether the store is known to be NiFi Registry's.
func (s *State) IsRegistry() bool { return s.Product() == ProductRegistry }

// Consults reports whether the store's product ever looks at a policy with this key.
func (s *State) Consults(key PolicyKey) bool {
	if s.IsRegistry() {
		return key.InRegistry()
	}
	return key.IsMeaningful()
}

// Accept refuses a key of the other product. If p is still undecided, it becomes the key's product.
func (p *Product) Accept(key PolicyKey) error {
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
func (m *Model) registryPolicies(key PolicyKey) (policies []*Policy) {
	if own := m.ByKey[key]; own != nil {
		policies = append(policies, own)
	}
	all := m.ByKey[PolicyKey{resourceBuckets, key.Action}]
	if strings.HasPrefix(string(key.Resource), string(resourceBuckets)+"/") && all != nil {
		policies = append(policies, all)
	}
	return policies
}
