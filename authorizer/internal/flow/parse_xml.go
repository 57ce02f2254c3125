package flow

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"

	"github.com/nifikit/nifikit/nifi"
)

// parseEither tells the format as NiFi does: by the first byte, whatever the file's name.
func parseEither(r *bufio.Reader) (*Flow, error) {
	if first, err := r.Peek(1); err != nil || first[0] != '<' {
		return parse(r)
	}
	var file xmlFlow
	if err := xml.NewDecoder(r).Decode(&file); err != nil || file.Root == nil {
		return nil, err
	}
	flow := &Flow{Parents: map[string]string{}, Kinds: map[string]nifi.Resource{}, Names: map[string]string{}, XML: true}
	flow.hold("", nifi.ProcessGroup, xmlComponent{ID: file.Root.ID})
	flow.hold("", nifi.ParameterProvider, file.Providers...)
	flow.hold("", nifi.ControllerService, file.Services...)
	flow.hold("", nifi.ReportingTask, file.Tasks...)
	flow.hold("", nifi.RegistryClient, file.Registries...)
	flow.addContexts(file.Contexts)
	root, err := flow.addGroup(file.Root, 1)
	if err != nil {
		return nil, err
	}
	flow.Root = root
	return flow, nil
}

// xmlFlow is the flow.xml.gz of NiFi 1.
type xmlFlow struct {
	XMLName    xml.Name       `xml:"flowController"`
	Root       *xmlGroup      `xml:"rootGroup"`
	Contexts   []xmlContext   `xml:"parameterContexts>parameterContext"`
	Providers  []xmlComponent `xml:"parameterProviders>parameterProvider"`
	Services   []xmlComponent `xml:"controllerServices>controllerService"`
	Tasks      []xmlComponent `xml:"reportingTasks>reportingTask"`
	Registries []xmlComponent `xml:"registries>flowRegistry"`
}

type xmlComponent struct {
	ID   string `xml:"id"`
	Name string `xml:"name"`
}

type xmlContext struct {
	ID       string   `xml:"id"`
	Name     string   `xml:"name"`
	Inherits []string `xml:"inheritedParameterContextId"`
	Provider string   `xml:"parameterProviderId"`
}

type xmlGroup struct {
	ID           string         `xml:"id"`
	Name         string         `xml:"name"`
	Children     []*xmlGroup    `xml:"processGroup"`
	Processors   []xmlComponent `xml:"processor"`
	InputPorts   []xmlComponent `xml:"inputPort"`
	OutputPorts  []xmlComponent `xml:"outputPort"`
	Funnels      []xmlComponent `xml:"funnel"`
	Labels       []xmlComponent `xml:"label"`
	RemoteGroups []xmlComponent `xml:"remoteProcessGroup"`
	Services     []xmlComponent `xml:"controllerService"`
	Templates    []xmlComponent `xml:"template"`
}

func (f *Flow) addGroup(g *xmlGroup, depth int) (nifi.ProcessGroupTree, error) {
	tree := nifi.ProcessGroupTree{ID: g.ID, Name: g.Name}
	switch {
	case depth > MaxDepth:
		return tree, pastLimit(fmt.Sprintf("%d process groups within each other", MaxDepth))
	case g.ID == "":
		return tree, errors.New("a process group has no id")
	}
	f.hold(g.ID, nifi.Processor, g.Processors...)
	f.hold(g.ID, nifi.InputPort, g.InputPorts...)
	f.hold(g.ID, nifi.OutputPort, g.OutputPorts...)
	f.hold(g.ID, nifi.Funnel, g.Funnels...)
	f.hold(g.ID, nifi.Label, g.Labels...)
	f.hold(g.ID, nifi.RemoteProcessGroup, g.RemoteGroups...)
	f.hold(g.ID, nifi.ControllerService, g.Services...)
	f.hold(g.ID, nifi.Template, g.Templates...)
	for _, child := range g.Children {
		subtree, err := f.addGroup(child, depth+1)
		if err != nil {
			return tree, err
		}
		tree.Children = append(tree.Children, subtree)
		f.hold(g.ID, nifi.ProcessGroup, xmlComponent{ID: child.ID})
	}
	return tree, nil
}

func (f *Flow) addContexts(contexts []xmlContext) {
	names := map[string]string{}
	for _, c := range contexts {
		names[c.ID] = c.Name
	}
	for _, c := range contexts {
		context := Context{ID: c.ID, Name: c.Name, Provider: c.Provider}
		for _, id := range c.Inherits {
			context.Inherits = append(context.Inherits, names[id])
		}
		f.Contexts = append(f.Contexts, context)
		f.hold("", nifi.ParameterContext, xmlComponent{c.ID, c.Name})
	}
}

func (f *Flow) hold(group string, resource func(id string) nifi.Resource, components ...xmlComponent) {
	for _, c := range components {
		f.Parents[c.ID], f.Kinds[c.ID], f.Names[c.ID] = group, resource(""), c.Name
	}
}
