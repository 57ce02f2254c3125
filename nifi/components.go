package nifi

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
)

// ComponentInfo is a component in a process group.
type ComponentInfo struct {
	// Resource gives its kind and id, as in /processors/ID.
	Resource Resource `json:"resource"`
	// Name is empty if Hidden. Components of one group may share a name.
	Name string `json:"name,omitempty"`
	// Hidden is true if the caller lacks read on the component.
	Hidden bool `json:"hidden,omitempty"`
	// GroupID is the process group that holds it.
	GroupID string `json:"groupId"`
}

// Components lists the processors, ports, remote process groups and controller
// services of all process groups, ordered by resource, in two requests.
//
// Endpoints: GET /flow/process-groups/root/status and
// /flow/process-groups/root/controller-services. Needs read on /flow, and on
// each component for its name.
func (c *Client) Components(ctx context.Context) ([]ComponentInfo, error) {
	var status componentStatusReply
	if err := c.do(ctx, rootStatusRequest("recursive"), &status); err != nil {
		return nil, fmt.Errorf("list components: %w", err)
	}
	query := url.Values{"includeDescendantGroups": {"true"}, "includeReferencingComponents": {"false"}}
	var listed servicesReply
	if err := c.do(ctx, get("/flow/process-groups/root/controller-services", needsFlow).withQuery(query), &listed); err != nil {
		return nil, fmt.Errorf("list controller services: %w", err)
	}
	components := status.Status.Root.appendComponents(nil)
	for _, service := range listed.Services {
		name := service.Component.Name
		components = append(components, ComponentInfo{ControllerService(service.ID), name, name == "", service.GroupID})
	}
	slices.SortFunc(components, func(a, b ComponentInfo) int { return cmp.Compare(a.Resource, b.Resource) })
	return components, nil
}

type componentStatusReply struct {
	Status struct {
		Root groupContentsJSON `json:"aggregateSnapshot"`
	} `json:"processGroupStatus"`
}

func (r *componentStatusReply) check() error { return require(r.Status.Root.ID != "") }

type groupContentsJSON struct {
	ID           string             `json:"id"`
	Processors   []statusEntityJSON `json:"processorStatusSnapshots"`
	InputPorts   []statusEntityJSON `json:"inputPortStatusSnapshots"`
	OutputPorts  []statusEntityJSON `json:"outputPortStatusSnapshots"`
	RemoteGroups []statusEntityJSON `json:"remoteProcessGroupStatusSnapshots"`
	Groups       []struct {
		Contents groupContentsJSON `json:"processGroupStatusSnapshot"`
	} `json:"processGroupStatusSnapshots"`
}

// statusEntityJSON has its name under one of three keys, by its kind.
type statusEntityJSON struct {
	ID          string                `json:"id"`
	CanRead     bool                  `json:"canRead"`
	Processor   struct{ Name string } `json:"processorStatusSnapshot"`
	Port        struct{ Name string } `json:"portStatusSnapshot"`
	RemoteGroup struct{ Name string } `json:"remoteProcessGroupStatusSnapshot"`
}

func (g *groupContentsJSON) appendComponents(components []ComponentInfo) []ComponentInfo {
	add := func(kind componentType, entities []statusEntityJSON) {
		for _, e := range entities {
			info := ComponentInfo{Resource: component(kind, e.ID), Hidden: !e.CanRead, GroupID: g.ID}
			if e.CanRead {
				info.Name = cmp.Or(e.Processor.Name, e.Port.Name, e.RemoteGroup.Name)
			}
			components = append(components, info)
		}
	}
	add(processors, g.Processors)
	add(inputPorts, g.InputPorts)
	add(outputPorts, g.OutputPorts)
	add(remoteProcessGroups, g.RemoteGroups)
	for i := range g.Groups {
		components = g.Groups[i].Contents.appendComponents(components)
	}
	return components
}

type servicesReply struct {
	Services []struct {
		ID        string                `json:"id"`
		GroupID   string                `json:"parentGroupId"`
		Component struct{ Name string } `json:"component"`
	} `json:"controllerServices"`
}

func (r *servicesReply) check() error { return require(r.Services != nil) }
