package nifitest

import (
	"fmt"
	"strings"
)

// A component is anything in the flow that policies can name.
type component struct {
	id, kind, name string
	group          *component
	children       []*component
	sources        []*component // from which a parameter context takes parameters
}

func (p *component) resource() string { return "/" + p.kind + "/" + p.id }

// kindOf returns what NiFi's messages call a kind of component, and the
// resource from which one inherits if it is in no process group.
func kindOf(kind string) (label, fallback string) {
	switch kind {
	case "process-groups":
		return "Process Group", ""
	case "processors":
		return "Processor", ""
	case "input-ports":
		return "Input Port", ""
	case "output-ports":
		return "Output Port", ""
	case "funnels":
		return "Funnel", ""
	case "labels":
		return "Label", ""
	case "remote-process-groups":
		return "Remote Process Group", ""
	case "templates":
		return "Template", ""
	case "controller-services":
		return "Controller Service", "/controller"
	case "reporting-tasks":
		return "Reporting Task", "/controller"
	case "parameter-providers":
		return "Parameter Provider", "/controller"
	case "controller/registry-clients":
		return "Registry Client", "/controller"
	case "controller/flow-analysis-rules":
		return "Flow Analysis Rule", "/controller"
	case "parameter-contexts":
		return "Parameter Context", "/parameter-contexts"
	case "connectors":
		return "Connector", "/connectors"
	}
	return "", ""
}

// RootGroupID returns the id of the root process group.
func (c *Cluster) RootGroupID() string {
	defer c.lock()()
	return c.rootID
}

// AddProcessGroup adds a process group to another, and returns its id.
// Siblings may share a name.
func (c *Cluster) AddProcessGroup(parentID, name string) (id string, err error) {
	return c.AddComponent(parentID, "process-groups", name)
}

// AddComponent adds a component that policies can name, and returns its id. The
// kind is spelled as in resources, such as "processors". The group is empty for
// what lives on the controller: parameter contexts, parameter providers,
// reporting tasks, registry clients, flow analysis rules and some controller services.
// A processor that is added so is a LogMessage that never runs.
func (c *Cluster) AddComponent(groupID, kind, name string) (id string, err error) {
	defer c.lock()()
	label, fallback := kindOf(kind)
	group := c.processGroup(groupID)
	switch {
	case label == "", kind == "connectors", kind == "templates" && !c.version.isOne(), strings.HasPrefix(kind, "controller/") && c.version.isOne():
		return "", fmt.Errorf("nifitest: cannot add a component of kind %q to NiFi %s", kind, c.config.Version)
	case groupID == "" && fallback != "":
	case group == nil:
		return "", fmt.Errorf("nifitest: no process group has the id %q", groupID)
	case fallback != "" && kind != "controller-services":
		return "", fmt.Errorf("nifitest: %s live on the controller, not in a process group", kind)
	}
	return c.addComponent(group, kind, name).id, nil
}

func (c *Cluster) addComponent(group *component, kind, name string) *component {
	added := &component{id: c.newID(), kind: kind, name: name, group: group}
	c.components[added.resource()] = added
	if group != nil {
		group.children = append(group.children, added)
	}
	return added
}

func (c *Cluster) processGroup(id string) *component {
	return c.components[c.resolveRoot("/process-groups/"+id)]
}

func (c *Cluster) resolveRoot(resource string) string {
	if prefix, ok := strings.CutSuffix(resource, "/process-groups/root"); ok {
		return prefix + "/process-groups/" + c.rootID
	}
	return resource
}
