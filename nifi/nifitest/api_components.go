package nifitest

import "slices"

// describeIdleComponents adds to a group's status the components that it does not list yet.
func (r *call) describeIdleComponents(group *component, snapshot *groupSnapshot) {
	busy := snapshot.Processors
	for _, p := range group.children {
		idle := object{"activeThreadCount": 0}
		switch p.kind {
		case "processors":
			if !slices.ContainsFunc(busy, func(entity object) bool { return entity["id"] == p.id }) {
				idle["type"], idle["terminatedThreadCount"] = "Processor", 0
				if r.permissions(p.resource()).CanRead {
					idle["type"] = "LogMessage"
				}
				snapshot.Processors = append(snapshot.Processors, r.statusEntity(p, "processorStatusSnapshot", idle))
			}
		case "input-ports":
			snapshot.InputPorts = append(snapshot.InputPorts, r.statusEntity(p, "portStatusSnapshot", idle))
		case "output-ports":
			snapshot.OutputPorts = append(snapshot.OutputPorts, r.statusEntity(p, "portStatusSnapshot", idle))
		case "remote-process-groups":
			snapshot.RemoteGroups = append(snapshot.RemoteGroups, r.statusEntity(p, "remoteProcessGroupStatusSnapshot", idle))
		}
	}
}

// getGroupServices leaves out the services of the groups above, which NiFi adds by default.
func (r *call) getGroupServices() *reply {
	top := r.processGroup(r.params[0])
	if top == nil {
		return noSuchGroup(r.params[0])
	}
	services := []object{}
	for groups := []*component{top}; len(groups) > 0; groups = groups[1:] {
		for _, p := range groups[0].children {
			switch {
			case p.kind == "controller-services":
				services = append(services, r.serviceEntity(p))
			case p.kind == "process-groups" && r.query.Get("includeDescendantGroups") == "true":
				groups = append(groups, p)
			}
		}
	}
	return ok(object{"controllerServices": services})
}

func (r *call) serviceEntity(service *component) object {
	permissions := r.permissions(service.resource())
	entity := object{"id": service.id, "parentGroupId": service.group.id, "permissions": permissions}
	entity["status"] = object{"runStatus": "DISABLED", "validationStatus": "INVALID"} // as a new one is
	if permissions.CanRead {
		entity["component"] = object{"id": service.id, "parentGroupId": service.group.id, "name": service.name}
	}
	return entity
}
