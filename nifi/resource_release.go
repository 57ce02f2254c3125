package nifi

// Enforced reports whether a policy on r has any effect in a release of NiFi.
// The zero Version stands for any release. NiFi stores most policies without
// effect, such as one on the /data of a label, and [ParseResource] accepts them.
func (r Resource) Enforced(in Version) bool {
	p := r.parts()
	_, base := r.split()
	switch {
	case r.Actions() == nil, p.kind != "" && !p.kind.has(p.aspect):
		return false
	case in == Version{}:
		return true
	case base == ResourceRestrictedComponents, r.isRestrictedKind():
		return !in.reaches(Version{Major: 2, Minor: 10})
	case base == ResourceConnectors, p.kind == connectors:
		return in.reaches(Version{Major: 2, Minor: 9})
	case p.kind == flowAnalysisRules, p.kind == registryClients:
		return in.Major >= 2
	case p.kind == templates:
		return in.Major < 2
	}
	return true
}

func (v Version) reaches(release Version) bool {
	if v.Major != release.Major {
		return v.Major > release.Major
	}
	return v.Minor >= release.Minor
}

// has reports whether components of type t have an aspect.
func (t componentType) has(a aspect) bool {
	switch t {
	case inputPorts, outputPorts:
		return true
	case processGroups, processors, funnels, remoteProcessGroups, connectors:
		return a != transferAspect
	case controllerServices, reportingTasks, parameterProviders:
		return a == "" || a == policiesAspect || a == operationAspect
	case flowAnalysisRules, registryClients:
		// NiFi cannot parse an aspect in front of these. It refuses such a policy,
		// and fails to list the members of one that it finds in its files.
		return a == ""
	default:
		return a == "" || a == policiesAspect
	}
}
