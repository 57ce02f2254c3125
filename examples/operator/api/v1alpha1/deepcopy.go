package v1alpha1

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
)

// DeepCopy returns a copy that shares no memory with c.
func (c *NiFiCluster) DeepCopy() *NiFiCluster {
	out := *c
	out.ObjectMeta = *c.ObjectMeta.DeepCopy()

	c.Spec.Access.DeepCopyInto(&out.Spec.Access)
	c.Spec.Template.DeepCopyInto(&out.Spec.Template)
	out.Spec.Storage = Storage{Size: c.Spec.Storage.Size.DeepCopy(), ClassName: clonePointer(c.Spec.Storage.ClassName)}
	out.Spec.Autoscale, out.Spec.Rebalance = clonePointer(c.Spec.Autoscale), c.Spec.Rebalance.deepCopy()
	out.Spec.DrainOnDisruption = clonePointer(c.Spec.DrainOnDisruption)

	out.Status.Nodes, out.Status.Stranded = cloneNodes(c.Status.Nodes), cloneNodes(c.Status.Stranded)
	out.Status.KeptVolumes = slices.Clone(c.Status.KeptVolumes)
	out.Status.Conditions = slices.Clone(c.Status.Conditions)
	return &out
}

// DeepCopyObject implements [runtime.Object].
func (c *NiFiCluster) DeepCopyObject() runtime.Object { return c.DeepCopy() }

// DeepCopyObject implements [runtime.Object].
func (l *NiFiClusterList) DeepCopyObject() runtime.Object {
	out := &NiFiClusterList{TypeMeta: l.TypeMeta, ListMeta: *l.DeepCopy(), Items: slices.Clone(l.Items)}
	for i := range l.Items {
		out.Items[i] = *l.Items[i].DeepCopy()
	}
	return out
}

func (r *Rebalance) deepCopy() *Rebalance {
	if r == nil {
		return nil
	}
	out := &Rebalance{Connections: slices.Clone(r.Connections), Paths: slices.Clone(r.Paths)}
	for i, path := range r.Paths {
		out.Paths[i] = slices.Clone(path)
	}
	return out
}

func cloneNodes(nodes []Node) []Node {
	out := slices.Clone(nodes)
	for i, node := range nodes {
		out[i].FlowFilesLeft = clonePointer(node.FlowFilesLeft)
	}
	return out
}

func clonePointer[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}
