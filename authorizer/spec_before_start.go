package authorizer

// BeforeStart returns the spec as an init container should apply it: without
// [Spec.Expect] and [Spec.Owns]. On missing or stale files those may refuse the whole
// spec, and the node would never start. Apply them to the running cluster instead.
// The result shares memory with s.
func (s Spec) BeforeStart() Spec {
	s.Expect, s.Owns = nil, Ownership{}
	return s
}
