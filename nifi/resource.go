package nifi

// Action is what a policy allows. Read and write are independent.
type Action string

// The actions of a policy.
const (
	Read  Action = "read"
	Write Action = "write"
)

// Resource is what a policy protects, in NiFi's spelling, such as
// "/data/process-groups/ID". Build one from a constant, a constructor or
// [ParseResource]. The client refuses one that NiFi would store to no effect.
type Resource string

// The resources that are not components.
const (
	// ResourceFlow is the user interface, and the status of the flow. Read only.
	ResourceFlow Resource = "/flow"
	// ResourceController is the cluster's nodes and controller-level settings.
	ResourceController Resource = "/controller"
	// ResourceTenants is users and groups.
	ResourceTenants Resource = "/tenants"
	// ResourcePolicies is every policy.
	ResourcePolicies Resource = "/policies"
	// ResourceProxy is the right to act for others, which every node needs. Write only.
	ResourceProxy Resource = "/proxy"
	// ResourceSystem is the system diagnostics. Read only.
	ResourceSystem Resource = "/system"
	// ResourceCounters is the flow's counters.
	ResourceCounters Resource = "/counters"
	// ResourceProvenance is provenance queries. Read only.
	ResourceProvenance Resource = "/provenance"
	// ResourceSiteToSite is the site-to-site details. Read only.
	ResourceSiteToSite Resource = "/site-to-site"
	// ResourceResources is the list of resources. Read only.
	ResourceResources Resource = "/resources"
	// ResourceParameterContexts is every parameter context.
	ResourceParameterContexts Resource = "/parameter-contexts"
	// ResourceConnectors is every connector, from NiFi 2.9. It inherits nothing.
	ResourceConnectors Resource = "/connectors"
	// ResourceRestrictedComponents is every kind of restricted component, before
	// NiFi 2.10. Write only.
	ResourceRestrictedComponents Resource = "/restricted-components"
)

// RootGroup stands for the id of the root process group. The client replaces
// it with the real id, because a policy on the literal word grants nothing.
const RootGroup = "root"

// ProcessGroup is the group with this id, or with [RootGroup] the root group.
func ProcessGroup(id string) Resource { return component(processGroups, id) }

// Processor is the processor with this id.
func Processor(id string) Resource { return component(processors, id) }

// InputPort is the input port with this id.
func InputPort(id string) Resource { return component(inputPorts, id) }

// OutputPort is the output port with this id.
func OutputPort(id string) Resource { return component(outputPorts, id) }

// Funnel is the funnel with this id.
func Funnel(id string) Resource { return component(funnels, id) }

// Label is the label with this id.
func Label(id string) Resource { return component(labels, id) }

// RemoteProcessGroup is the remote process group with this id.
func RemoteProcessGroup(id string) Resource { return component(remoteProcessGroups, id) }

// ControllerService is the controller service with this id.
func ControllerService(id string) Resource { return component(controllerServices, id) }

// ReportingTask is the reporting task with this id.
func ReportingTask(id string) Resource { return component(reportingTasks, id) }

// ParameterContext is the parameter context with this id.
func ParameterContext(id string) Resource { return component(parameterContexts, id) }

// ParameterProvider is the parameter provider with this id.
func ParameterProvider(id string) Resource { return component(parameterProviders, id) }

// Template is the template with this id, on NiFi 1.x.
func Template(id string) Resource { return component(templates, id) }

// FlowAnalysisRule is the flow analysis rule with this id, on NiFi 2.x.
func FlowAnalysisRule(id string) Resource { return component(flowAnalysisRules, id) }

// RegistryClient is the flow registry client with this id, on NiFi 2.x.
func RegistryClient(id string) Resource { return component(registryClients, id) }

// ConnectorResource is the connector with this id, from NiFi 2.9.
func ConnectorResource(id string) Resource { return component(connectors, id) }

// RestrictedComponents is one kind of restricted component, such as "execute-code".
// From 2.10 NiFi restricts no component, and ignores these policies.
func RestrictedComponents(kind string) Resource {
	return ResourceRestrictedComponents + "/" + Resource(kind)
}

// Data is the queued FlowFiles of the component r, and their content.
func (r Resource) Data() Resource { return Resource(dataAspect) + r }

// Policies is the policies of r.
func (r Resource) Policies() Resource { return Resource(policiesAspect) + r }

// ProvenanceData is the provenance events of the component r. Read only.
func (r Resource) ProvenanceData() Resource { return Resource(provenanceAspect) + r }

// Operation is starting and stopping the component r. On [ResourceController] it
// covers reporting tasks, parameter providers and controller-level services. Write only.
func (r Resource) Operation() Resource { return Resource(operationAspect) + r }

// DataTransfer is site-to-site transfer through the port r. Write only.
func (r Resource) DataTransfer() Resource { return Resource(transferAspect) + r }

func component(t componentType, id string) Resource { return resourceParts{kind: t, id: id}.resource() }
