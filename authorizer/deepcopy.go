package authorizer

import "slices"

// DeepCopyInto copies s into out, so that they share no memory.
func (s *Spec) DeepCopyInto(out *Spec) {
	*out = *s
	out.Roles = deepClone(s.Roles, (*RoleDefinition).DeepCopyInto)
	out.Users = deepClone(s.Users, (*User).DeepCopyInto)
	out.Groups = deepClone(s.Groups, (*Group).DeepCopyInto)
	out.Exclusive = deepClone(s.Exclusive, (*Grant).DeepCopyInto)
	s.Remove.DeepCopyInto(&out.Remove)
	s.Owns.DeepCopyInto(&out.Owns)
	out.Expect = deepClone(s.Expect, (*Expectation).DeepCopyInto)
}

// DeepCopyInto copies u into out, so that they share no memory.
func (u *User) DeepCopyInto(out *User) {
	*out = *u
	out.External = cloneChoice(u.External)
	out.Roles = slices.Clone(u.Roles)
	out.Bindings = deepClone(u.Bindings, (*Binding).DeepCopyInto)
	out.Grants = deepClone(u.Grants, (*Grant).DeepCopyInto)
}

// DeepCopyInto copies g into out, so that they share no memory.
func (g *Group) DeepCopyInto(out *Group) {
	*out = *g
	out.External = cloneChoice(g.External)
	out.Members = slices.Clone(g.Members)
	out.Roles = slices.Clone(g.Roles)
	out.Bindings = deepClone(g.Bindings, (*Binding).DeepCopyInto)
	out.Grants = deepClone(g.Grants, (*Grant).DeepCopyInto)
}

// DeepCopyInto copies g into out, so that they share no memory.
func (g *Grant) DeepCopyInto(out *Grant) {
	*out = *g
	out.Path = slices.Clone(g.Path)
}

// DeepCopyInto copies r into out, so that they share no memory.
func (r *Removals) DeepCopyInto(out *Removals) {
	out.Users = slices.Clone(r.Users)
	out.Groups = slices.Clone(r.Groups)
	out.Members = deepClone(r.Members, (*Membership).DeepCopyInto)
	out.Grants = deepClone(r.Grants, (*Revocation).DeepCopyInto)
	out.Policies = deepClone(r.Policies, (*Grant).DeepCopyInto)
}

// DeepCopyInto copies m into out, so that they share no memory.
func (m *Membership) DeepCopyInto(out *Membership) {
	*out = *m
	out.Users = slices.Clone(m.Users)
}

// DeepCopyInto copies r into out, so that they share no memory.
func (r *Revocation) DeepCopyInto(out *Revocation) {
	*out = *r
	out.Path = slices.Clone(r.Path)
}

// DeepCopyInto copies r into out, so that they share no memory.
func (r *RoleDefinition) DeepCopyInto(out *RoleDefinition) {
	*out = *r
	out.Includes = slices.Clone(r.Includes)
	out.Grants = deepClone(r.Grants, (*Grant).DeepCopyInto)
	out.OnParameterContexts = slices.Clone(r.OnParameterContexts)
}

// DeepCopyInto copies b into out, so that they share no memory.
func (b *Binding) DeepCopyInto(out *Binding) {
	*out = *b
	out.Path = slices.Clone(b.Path)
	out.ParameterContexts = slices.Clone(b.ParameterContexts)
}

// DeepCopyInto copies o into out, so that they share no memory.
func (o *Ownership) DeepCopyInto(out *Ownership) {
	out.Users = slices.Clone(o.Users)
	out.Groups = slices.Clone(o.Groups)
	out.Paths = deepClone(o.Paths, func(in, out *Path) { *out = slices.Clone(*in) })
}

// DeepCopyInto copies e into out, so that they share no memory.
func (e *Expectation) DeepCopyInto(out *Expectation) {
	*out = *e
	out.Path = slices.Clone(e.Path)
	e.Can.DeepCopyInto(&out.Can)
	e.Cannot.DeepCopyInto(&out.Cannot)
	if e.Only != nil {
		only := new(TenantNames)
		e.Only.DeepCopyInto(only)
		out.Only = only
	}
}

// DeepCopyInto copies n into out, so that they share no memory.
func (n *TenantNames) DeepCopyInto(out *TenantNames) {
	out.Users = slices.Clone(n.Users)
	out.Groups = slices.Clone(n.Groups)
}

func deepClone[T any](list []T, copyInto func(in, out *T)) []T {
	clone := slices.Clone(list)
	for i := range list {
		copyInto(&list[i], &clone[i])
	}
	return clone
}

func cloneChoice(choice *bool) *bool {
	if choice == nil {
		return nil
	}
	return new(*choice)
}
