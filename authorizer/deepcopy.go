package authorizer

import "slices"

// DeepCopyInto copies s into out, so that they share no memory.
func (s *Spec) DeepCopyInto(out *Spec) {
	*out = *s
	out.Users = deepClone(s.Users, (*User).DeepCopyInto)
	out.Groups = deepClone(s.Groups, (*Group).DeepCopyInto)
	out.Exclusive = deepClone(s.Exclusive, (*Grant).DeepCopyInto)
	s.Remove.DeepCopyInto(&out.Remove)
}

// DeepCopyInto copies u into out, so that they share no memory.
func (u *User) DeepCopyInto(out *User) {
	*out = *u
	out.External = cloneChoice(u.External)
	out.Roles = slices.Clone(u.Roles)
	out.Grants = deepClone(u.Grants, (*Grant).DeepCopyInto)
}

// DeepCopyInto copies g into out, so that they share no memory.
func (g *Group) DeepCopyInto(out *Group) {
	*out = *g
	out.External = cloneChoice(g.External)
	out.Members = slices.Clone(g.Members)
	out.Roles = slices.Clone(g.Roles)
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
