package flow

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/nifikit/nifikit/nifi"
)

// A parser walks the JSON without holding more than one component at a time.
type parser struct {
	decoder *json.Decoder
	parents map[string]string
	kinds   map[string]nifi.Resource
	names   map[string]string
}

// kindIn returns how the resources of the components in one of the file's lists begin.
func kindIn(list string) nifi.Resource {
	return map[string]func(id string) nifi.Resource{
		"processors": nifi.Processor, "inputPorts": nifi.InputPort, "outputPorts": nifi.OutputPort,
		"funnels": nifi.Funnel, "labels": nifi.Label, "remoteProcessGroups": nifi.RemoteProcessGroup,
		"controllerServices": nifi.ControllerService, "reportingTasks": nifi.ReportingTask, "templates": nifi.Template,
		"parameterProviders": nifi.ParameterProvider, "flowAnalysisRules": nifi.FlowAnalysisRule,
		"registries": nifi.RegistryClient, "connectors": nifi.ConnectorResource,
	}[list]("")
}

type component struct {
	ID    string `json:"instanceIdentifier"`
	Name  string `json:"name"`
	Group string `json:"groupIdentifier"`
}

func parse(r io.Reader) (*Flow, error) {
	p := parser{json.NewDecoder(r), map[string]string{}, map[string]nifi.Resource{}, map[string]string{}}
	if !p.decoder.More() {
		if _, err := p.decoder.Token(); !errors.Is(err, io.EOF) {
			return nil, err
		}
		return nil, nil // NiFi's placeholder, before it has a flow
	}
	var root nifi.ProcessGroupTree
	var contexts []Context
	err := p.object(func(key string) (err error) {
		switch key {
		case "rootGroup":
			root, err = p.group(1)
			p.parents[root.ID] = ""
			return err
		case "parameterContexts":
			return p.decoder.Decode(&contexts)
		case "parameterProviders", "controllerServices", "reportingTasks", "flowAnalysisRules", "registries", "connectors":
			return p.components(key, func(c component) { p.parents[c.ID] = "" })
		case "templates": // NiFi 1 lists them here, each with its group
			return p.components(key, func(c component) { p.parents[c.ID] = c.Group })
		}
		return p.skip()
	})
	if err != nil || root.ID == "" {
		return nil, err
	}
	for _, c := range contexts {
		p.parents[c.ID], p.kinds[c.ID], p.names[c.ID] = "", nifi.ParameterContext(""), c.Name
	}
	return &Flow{Root: root, Parents: p.parents, Kinds: p.kinds, Names: p.names, Contexts: contexts}, nil
}

func (p *parser) group(depth int) (group nifi.ProcessGroupTree, err error) {
	if depth > MaxDepth {
		return group, pastLimit(fmt.Sprintf("%d process groups within each other", MaxDepth))
	}
	var held []string // the group's own id may come after these
	err = p.object(func(key string) error {
		switch key {
		case "instanceIdentifier":
			return p.decoder.Decode(&group.ID)
		case "name":
			return p.decoder.Decode(&group.Name)
		case "processGroups":
			return p.within('[', func() error {
				child, err := p.group(depth + 1)
				group.Children, held = append(group.Children, child), append(held, child.ID)
				return err
			})
		case "processors", "inputPorts", "outputPorts", "funnels", "labels", "remoteProcessGroups", "controllerServices":
			return p.components(key, func(c component) { held = append(held, c.ID) })
		}
		return p.skip()
	})
	if err == nil && group.ID == "" {
		err = fmt.Errorf("the process group %.80q has no instanceIdentifier", group.Name)
	}
	p.kinds[group.ID] = nifi.ProcessGroup("")
	for _, id := range held {
		p.parents[id] = group.ID
	}
	return group, err
}

func (p *parser) components(list string, found func(component)) error {
	kind := kindIn(list)
	return p.within('[', func() error {
		var c component
		err := p.decoder.Decode(&c)
		if err == nil && c.ID != "" {
			p.kinds[c.ID], p.names[c.ID] = kind, c.Name
			found(c)
		}
		return err
	})
}

// object calls field with each key, to read the value that follows.
func (p *parser) object(field func(key string) error) error {
	return p.within('{', func() error {
		token, err := p.decoder.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		return field(key)
	})
}

// within calls read for each part of an array or object. A null has none.
func (p *parser) within(open json.Delim, read func() error) error {
	token, err := p.decoder.Token()
	if err != nil || token == nil {
		return err
	}
	if token != open {
		return fmt.Errorf("%q is missing before byte %d", open, p.decoder.InputOffset())
	}
	for p.decoder.More() {
		if err := read(); err != nil {
			return err
		}
	}
	_, err = p.decoder.Token()
	return err
}

func (p *parser) skip() error { return p.decoder.Decode(new(json.RawMessage)) }
