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

	out.Status.Nodes = slices.Clone(c.Status.Nodes)
	for i, node := range c.Status.Nodes {
		out.Status.Nodes[i].FlowFilesLeft = clonePointer(node.FlowFilesLeft)
	}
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

func clonePointer[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}
