// Package v1alpha1 defines the custom resource NiFiCluster. Its schema is
// config/crd.yaml, which a test holds to these types.
package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/scale"
)

// Group is the API group. Replace it with a domain of your own.
const Group = "nifikit.example.com"

// AddToScheme registers the types of this package.
func AddToScheme(scheme *runtime.Scheme) error {
	version := schema.GroupVersion{Group: Group, Version: "v1alpha1"}
	scheme.AddKnownTypes(version, &NiFiCluster{}, &NiFiClusterList{})
	metav1.AddToGroupVersion(scheme, version)
	return nil
}

// A NiFiCluster is a NiFi cluster whose nodes are the pods NAME-0, NAME-1 and so on.
type NiFiCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec   Spec   `json:"spec"`
	Status Status `json:"status,omitzero"`
}

// NiFiClusterList is a list of clusters.
type NiFiClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []NiFiCluster `json:"items"`
}

// Spec is the cluster that is wanted.
type Spec struct {
	// Replicas is the number of nodes, at least 1.
	Replicas int32 `json:"replicas"`
	// Autoscale, if set, has the operator change Replicas with the load.
	Autoscale *Autoscale `json:"autoscale,omitempty"`
	// Rebalance, if set, names the queues that are dealt out again after growth.
	Rebalance *Rebalance `json:"rebalance,omitempty"`
	// Rescue starts the pod of each stranded volume again, to drain it.
	Rescue bool `json:"rescue,omitempty"`
	// DrainOnDisruption, if set, has a node drained and replaced before an eviction or
	// the end of its machine. It suits pods whose data does not follow them.
	DrainOnDisruption *DrainOnDisruption `json:"drainOnDisruption,omitempty"`
	// Access is who may do what. It must make the operator an administrator.
	// The nodes are added to it.
	Access authorizer.Spec `json:"access"`
	// ClientSecret names the Secret with the operator's tls.crt, tls.key and ca.crt.
	ClientSecret string `json:"clientSecret"`
	// NodeIdentity is the name under which NiFi knows a node's certificate.
	// "{pod}" stands for the name of the pod.
	NodeIdentity string `json:"nodeIdentity"`
	// Storage describes each new node's volume.
	Storage Storage `json:"storage"`
	// Template is a pod template. It is decoded only when used, because one
	// resource that does not decode would stop the watch on all of them.
	Template runtime.RawExtension `json:"template"`
}

// Autoscale bounds the number of nodes.
type Autoscale struct {
	// Min and Max are the fewest and the most nodes. Min is at least 1.
	Min int32 `json:"min"`
	Max int32 `json:"max"`
}

// Rebalance names the connections whose FlowFiles may lose their order.
type Rebalance struct {
	// Connections are ids.
	Connections []string `json:"connections,omitempty"`
	// Paths name process groups, each with all connections in and below it, by the
	// names that lead there from the root group. An empty path is the root group.
	Paths [][]string `json:"paths,omitempty"`
}

// DrainOnDisruption paces the drains for evictions and taints.
type DrainOnDisruption struct {
	// MaxConcurrent is how many nodes drain at once. An eviction also counts those
	// that are out for other reasons. The default is 1.
	MaxConcurrent int32 `json:"maxConcurrent,omitempty"`
}

// Storage describes a volume.
type Storage struct {
	// Size is the capacity to request.
	Size resource.Quantity `json:"size"`
	// ClassName is the storage class. Unset means the default class.
	ClassName *string `json:"className,omitempty"`
}

// Status is the cluster as last seen. The operator never reads it to decide
// anything, so no entry in it can hold anything up.
type Status struct {
	// Replicas counts the pods.
	Replicas int32 `json:"replicas"`
	// ReadyReplicas counts the wanted nodes that are connected.
	ReadyReplicas int32 `json:"readyReplicas"`
	// Selector selects the pods, for autoscalers.
	Selector string `json:"selector,omitempty"`
	// Nodes are those that are wanted, and those that are still on their way out.
	Nodes []Node `json:"nodes,omitempty"`
	// KeptVolumes are the claims of nodes that left without proof that they were empty.
	KeptVolumes []string `json:"keptVolumes,omitempty"`
	// Stranded are those of them that have been members, and so may hold data, with
	// how far their rescue has come.
	Stranded []Node `json:"stranded,omitempty"`
	// Conditions have the types that this package names.
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// Node is what a cluster's status shows of a [scale.NodeStatus].
type Node struct {
	// Name is the pod's name, or the address of a member that has no pod.
	Name string `json:"name"`
	// Member is the node's state in NiFi, and empty if NiFi does not list it.
	Member nifi.NodeState `json:"member,omitempty"`
	// Phase, Reason and Message say what the operator is waiting for.
	Phase   scale.Phase  `json:"phase"`
	Reason  scale.Reason `json:"reason,omitempty"`
	Message string       `json:"message,omitempty"`
	// FlowFilesLeft is what a draining node still holds, if that is known.
	FlowFilesLeft *int64 `json:"flowFilesLeft,omitempty"`
}

// The types of a cluster's conditions.
const (
	// Available is true while NiFi lists a connected node.
	Available = "Available"
	// Scaled is true when exactly the wanted nodes exist, connected and up to date.
	Scaled = "Scaled"
	// Advised is true while the load can be read, and has the advice as its reason
	// and message. It exists only with Spec.Autoscale.
	Advised = "Advised"
	// Rebalanced is true when the queues were dealt out after the last growth. It
	// exists only with Spec.Rebalance, from the first growth on.
	Rebalanced = "Rebalanced"
	// AccessSynced is true when all of Spec.Access is in force.
	AccessSynced = "AccessSynced"
	// SnapshotSaved is true when the Secret NAME-snapshot is up to date.
	SnapshotSaved = "SnapshotSaved"
)
