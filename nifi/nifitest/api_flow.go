package nifitest

import (
	"maps"
	"slices"
)

func (r *call) getAbout() *reply {
	return ok(object{"about": object{"title": "NiFi", "version": r.config.Version, "uri": r.uri("/"), "timezone": "UTC"}})
}

func (r *call) uri(path string) string { return r.node.url() + apiRoot + path }

func (r *call) getCurrentUser() *reply {
	user := object{
		"identity":                        r.user,
		"anonymous":                       false,
		"provenancePermissions":           r.permissions("/provenance"),
		"countersPermissions":             r.permissions("/counters"),
		"tenantsPermissions":              r.permissions("/tenants"),
		"controllerPermissions":           r.permissions("/controller"),
		"policiesPermissions":             r.permissions("/policies"),
		"systemPermissions":               r.permissions("/system"),
		"parameterContextPermissions":     r.permissions("/parameter-contexts"),
		"restrictedComponentsPermissions": r.permissions("/restricted-components"),
	}
	if !r.version.isOne() {
		user["logoutSupported"] = r.token != nil
	}
	return ok(user)
}

func (r *call) getGroupFlow() *reply {
	group := r.processGroup(r.params[0])
	if group == nil {
		return noSuchGroup(r.params[0])
	}
	children := []object{}
	for _, child := range group.children {
		if child.kind != "process-groups" {
			continue
		}
		children = append(children, r.processGroupEntity(child))
	}
	flow := object{
		"id": group.id, "uri": r.uri("/flow" + group.resource()),
		"breadcrumb": r.breadcrumb(group), "flow": object{
			"processGroups": children, "inputPorts": r.inputPortEntities(group),
			"processors": r.processorEntities(group), "connections": r.connectionEntities(group),
		},
	}
	if group.group != nil {
		flow["parentGroupId"] = group.group.id
	}
	return ok(object{"permissions": r.permissions(group.resource()), "processGroupFlow": flow})
}

func (r *call) breadcrumb(group *component) object {
	crumb := object{"id": group.id, "permissions": r.permissions(group.resource())}
	if r.permissions(group.resource()).CanRead {
		crumb["breadcrumb"] = object{"id": group.id, "name": group.name}
	}
	if group.group != nil {
		crumb["parentBreadcrumb"] = r.breadcrumb(group.group)
	}
	return crumb
}

// getResources names every component, whatever the caller may read.
func (r *call) getResources() *reply {
	var resources []object
	add := func(identifier, name string) {
		resources = append(resources, object{"identifier": identifier, "name": name})
	}
	globals := []string{
		"/flow", "/system", "/controller", "/counters", "/provenance", "/policies", "/tenants", "/proxy",
		"/resources", "/site-to-site", "/parameter-contexts",
	}
	if r.version.restrictsComponents() {
		globals = append(globals, "/restricted-components")
		for _, kind := range restrictions() {
			globals = append(globals, "/restricted-components/"+kind)
		}
	}
	if r.version.hasConnectors() {
		globals = append(globals, "/connectors")
		add("/data/connectors", "Data for Connectors")
		add("/provenance-data/connectors", "Provenance data for Connectors")
	}
	for _, resource := range globals {
		name, _ := globalResource(resource)
		add(resource, name)
	}
	for _, resource := range slices.Sorted(maps.Keys(r.components)) {
		p := r.components[resource]
		if p.kind == "funnels" || p.kind == "controller/flow-analysis-rules" {
			continue
		}
		add(resource, p.name)
		if p.kind != "parameter-contexts" {
			add("/policies"+resource, "Policies for "+p.name)
		}
		switch p.kind {
		case "process-groups", "processors", "input-ports", "output-ports", "remote-process-groups", "connectors":
			add("/data"+resource, "Data for "+p.name)
			add("/provenance-data"+resource, "Provenance data for "+p.name)
			fallthrough
		case "controller-services", "reporting-tasks", "parameter-providers", "controller/registry-clients":
			if p.id != r.rootID {
				add("/operation"+resource, "Operations for"+p.name) // NiFi omits the space.
			}
		}
	}
	return ok(object{"resources": resources})
}
