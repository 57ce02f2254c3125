package nifi

import (
	"slices"
	"strings"
)

// An aspect is the prefix that turns a component into one side of it.
type aspect string

const (
	dataAspect       aspect = "/data"
	policiesAspect   aspect = "/policies"
	provenanceAspect aspect = "/provenance-data"
	operationAspect  aspect = "/operation"
	transferAspect   aspect = "/data-transfer"
)

type componentType string

const (
	processGroups       componentType = "/process-groups"
	processors          componentType = "/processors"
	inputPorts          componentType = "/input-ports"
	outputPorts         componentType = "/output-ports"
	funnels             componentType = "/funnels"
	labels              componentType = "/labels"
	remoteProcessGroups componentType = "/remote-process-groups"
	templates           componentType = "/templates"
	controllerServices  componentType = "/controller-services"
	reportingTasks      componentType = "/reporting-tasks"
	parameterContexts   componentType = "/parameter-contexts"
	parameterProviders  componentType = "/parameter-providers"
	flowAnalysisRules   componentType = "/controller/flow-analysis-rules"
	registryClients     componentType = "/controller/registry-clients"
	connectors          componentType = "/connectors"
)

// placement says where components of type t live: in a process group, or under
// the resource outside. Neither holds for an unknown type.
func (t componentType) placement() (inGroup bool, outside Resource) {
	switch t {
	case processGroups, processors, inputPorts, outputPorts, funnels, labels, remoteProcessGroups, templates:
		return true, ""
	case controllerServices:
		return true, ResourceController
	case reportingTasks, parameterProviders, flowAnalysisRules, registryClients:
		return false, ResourceController
	case parameterContexts, connectors:
		return false, Resource(t)
	}
	return false, ""
}

// resourceParts is a resource taken apart. kind is empty unless it names a component.
type resourceParts struct {
	aspect aspect
	kind   componentType
	id     string
}

func (p resourceParts) resource() Resource {
	return Resource(string(p.aspect) + string(p.kind) + "/" + p.id)
}

func isID(s string) bool {
	for i, c := range []byte(s) {
		word := isAlphanumeric(rune(c)) || c == '_'
		separator := c == '.' || c == '-'
		innerSeparator := separator && i > 0
		if !word && !innerSeparator {
			return false
		}
	}
	return s != ""
}

// split separates the aspect of r, if it has one, from the rest.
func (r Resource) split() (aspect, Resource) {
	for _, a := range []aspect{dataAspect, policiesAspect, provenanceAspect, operationAspect, transferAspect} {
		if rest, ok := strings.CutPrefix(string(r), string(a)); ok && strings.HasPrefix(rest, "/") {
			return a, Resource(rest)
		}
	}
	return "", r
}

func (r Resource) parts() resourceParts {
	a, rest := r.split()
	if i := strings.LastIndexByte(string(rest), '/'); i > 0 {
		kind, id := componentType(rest[:i]), string(rest[i+1:])
		inGroup, outside := kind.placement()
		if knownKind := inGroup || outside != ""; knownKind && isID(id) {
			return resourceParts{aspect: a, kind: kind, id: id}
		}
	}
	return resourceParts{}
}

// ParseResource returns s as a resource, or [ErrInvalid] if NiFi enforces no
// policy on it. NiFi would store such a policy, and 1.x could never delete it.
func ParseResource(s string) (Resource, error) {
	r := Resource(s)
	if r.Actions() == nil {
		return "", invalidf("unknown resource %q: use one such as /flow, /process-groups/ID or /data/process-groups/root", s)
	}
	if p := r.parts(); p.id == RootGroup && p.kind != processGroups {
		return "", invalidf("resource %q: only a process group can be %q", s, RootGroup)
	}
	return r, nil
}

// Actions returns the actions that mean something on r, or nil if r is unknown.
func (r Resource) Actions() []Action {
	// Components come first, since a large plan asks about them all the time.
	switch p := r.parts(); {
	case p.kind == "":
		return r.globalActions()
	case p.aspect == provenanceAspect:
		return []Action{Read}
	case p.aspect == operationAspect, p.aspect == transferAspect:
		return []Action{Write}
	}
	return []Action{Read, Write}
}

func (r Resource) globalActions() []Action {
	read, write, both := []Action{Read}, []Action{Write}, []Action{Read, Write}
	switch r {
	case ResourceFlow, ResourceSystem, ResourceProvenance, ResourceSiteToSite, ResourceResources:
		return read
	case ResourceProxy, ResourceRestrictedComponents, ResourceController.Operation(), ResourceConnectors.Operation():
		return write
	case ResourceController, ResourceCounters, ResourceTenants, ResourcePolicies, ResourceParameterContexts, ResourceConnectors, ResourceConnectors.Data():
		return both
	case ResourceFlow.Policies(), ResourceSystem.Policies(), ResourceProvenance.Policies(), ResourceSiteToSite.Policies(),
		ResourceResources.Policies(), ResourceProxy.Policies(), ResourceController.Policies(), ResourceCounters.Policies(),
		ResourceTenants.Policies(), ResourceParameterContexts.Policies(), ResourceConnectors.Policies():
		return both
	case ResourceConnectors.ProvenanceData():
		return read
	}
	if r.isRestrictedKind() {
		return write
	}
	return nil
}

func (r Resource) isRestrictedKind() bool {
	kind, ok := strings.CutPrefix(string(r), string(ResourceRestrictedComponents)+"/")
	return ok && slices.Contains([]string{
		"read-filesystem", "write-filesystem", "read-distributed-filesystem", "write-distributed-filesystem",
		"execute-code", "access-keytab", "access-ticket-cache", "access-environment-credentials",
		"export-nifi-details", "reference-remote-resources",
	}, kind)
}

// ComponentID returns the id of the component that r is about, or "" if none.
func (r Resource) ComponentID() string { return r.parts().id }

// Component returns the component that r is about, such as /processors/ID for
// /data/processors/ID, or "" if none.
func (r Resource) Component() Resource {
	p := r.parts()
	if p.kind == "" {
		return ""
	}
	return r[len(p.aspect):]
}

// WithComponentID returns the same resource of another component of that type.
// A resource without a component is returned as it is.
func (r Resource) WithComponentID(id string) Resource {
	p := r.parts()
	if p.kind == "" {
		return r
	}
	p.id = id
	return p.resource()
}

// InGroup reports whether the component of r can live in a process group, so
// that [Resource.Parent] needs to be told which.
func (r Resource) InGroup() bool {
	inGroup, _ := r.parts().kind.placement()
	return inGroup
}

// Parent returns the resource whose policy applies where r has none. groupID
// is the process group that holds r's component: "" for the root group and for
// what lives outside all groups.
func (r Resource) Parent(groupID string) (Resource, bool) {
	a, rest := r.split()
	inGroup, parent := r.parts().kind.placement()
	switch {
	case inGroup && groupID != "":
		parent = ProcessGroup(groupID)
	case rest == ResourceParameterContexts:
		parent = ResourceController
	case r.isRestrictedKind():
		parent = ResourceRestrictedComponents
	}
	switch sameAspect := Resource(a) + parent; {
	case parent != "" && a != transferAspect && sameAspect.Actions() != nil:
		return sameAspect, true
	case a == policiesAspect:
		return ResourcePolicies, true
	}
	return "", false
}

// Additive reports whether a policy on r adds to the inherited one. Otherwise
// it replaces that policy, and shuts out its members even when it is empty.
func (r Resource) Additive() bool {
	a, _ := r.split()
	return a == policiesAspect || r.isRestrictedKind()
}
