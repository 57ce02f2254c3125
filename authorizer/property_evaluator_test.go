package authorizer

import (
	"maps"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// This file decides permissions as NiFi does. To be a witness it shares nothing
// with the planner, and takes no rule of inheritance from package nifi.

// canvasHolders is the flow of every generated case: the group that holds each
// component. The groups are named A, B and C.
func canvasHolders() map[string]string {
	return map[string]string{
		"/process-groups/id-root": "",
		"/process-groups/id-A":    "/process-groups/id-root",
		"/process-groups/id-B":    "/process-groups/id-A",
		"/process-groups/id-C":    "/process-groups/id-root",
		"/processors/id-worker":   "/process-groups/id-B",
	}
}

// A right is an action on a resource.
type right struct {
	resource nifi.Resource
	action   nifi.Action
}

// A ladder tells what each right falls back to. The top ones have the zero right.
type ladder map[right]right

func newLadder() ladder {
	l := ladder{}
	add := func(resource, above string, actions ...nifi.Action) {
		for _, action := range actions {
			l[right{nifi.Resource(resource), action}] = right{}
			if above != "" {
				l[right{nifi.Resource(resource), action}] = right{nifi.Resource(above), action}
			}
		}
	}
	both := []nifi.Action{nifi.Read, nifi.Write}
	for _, resource := range []string{"/controller", "/tenants", "/policies", "/counters"} {
		add(resource, "", both...)
	}
	for _, resource := range []string{"/flow", "/system", "/resources"} {
		add(resource, "", nifi.Read)
	}
	add("/proxy", "", nifi.Write)
	add("/restricted-components", "", nifi.Write)
	add("/restricted-components/read-filesystem", "/restricted-components", nifi.Write)
	add("/parameter-contexts", "/controller", both...)
	add("/parameter-contexts/id-context", "/parameter-contexts", both...)
	for component, holder := range canvasHolders() {
		above := func(aspect string) string {
			if holder == "" {
				return ""
			}
			return aspect + holder
		}
		add(component, holder, both...)
		add("/data"+component, above("/data"), both...)
		add("/provenance-data"+component, above("/provenance-data"), nifi.Read)
		add("/policies"+component, "/policies"+holder, both...)
	}
	return l
}

// from returns r and all that is above it, nearest first.
func (l ladder) from(r right) (rungs []right) {
	for ; r != (right{}); r = l[r] {
		rungs = append(rungs, r)
	}
	return rungs
}

// adds reports whether a policy on r adds to the one above, instead of replacing it.
func (r right) adds() bool {
	return strings.HasPrefix(string(r.resource), "/policies/") || strings.HasPrefix(string(r.resource), "/restricted-components/")
}

// A holder is "user NAME" or "group NAME". A dangling id is "user #ID" or "group #ID".
type holder = string

// A world is tenants and policies by name, so that stores can be compared.
type world struct {
	ids       map[holder]string
	members   map[[2]holder]bool // group, user
	policies  map[right]map[holder]bool
	policyIDs map[right]string
}

// newWorld calls each tenant as names does by its id, or else by its own name.
func newWorld(access nifitest.Access, names map[string]string) world {
	w := world{map[holder]string{}, map[[2]holder]bool{}, map[right]map[holder]bool{}, map[right]string{}}
	known := namesByID(access)
	maps.Copy(known, names)
	name := func(kind, id string) holder {
		h := kind + " #" + id
		if n, ok := known[h]; ok {
			h = kind + " " + n
		}
		w.ids[h] = id
		return h
	}
	for _, u := range access.Users {
		name("user", u.ID)
	}
	for _, g := range access.Groups {
		group := name("group", g.ID)
		for _, id := range g.Members {
			w.members[[2]holder{group, name("user", id)}] = true
		}
	}
	for _, p := range access.Policies {
		r := right{p.Resource, p.Action}
		w.policies[r], w.policyIDs[r] = map[holder]bool{}, p.ID
		for _, id := range p.Users {
			w.policies[r][name("user", id)] = true
		}
		for _, id := range p.Groups {
			w.policies[r][name("group", id)] = true
		}
	}
	return w
}

func namesByID(access nifitest.Access) map[string]string {
	names := map[string]string{}
	for _, u := range access.Users {
		names["user #"+u.ID] = u.Identity
	}
	for _, g := range access.Groups {
		names["group #"+g.ID] = g.Name
	}
	return names
}

// guises returns h and its groups. A group by itself stands for someone whose
// token names it.
func (w world) guises(h holder) []holder {
	guises := []holder{h}
	for pair := range w.members {
		if pair[1] == h {
			guises = append(guises, pair[0])
		}
	}
	return guises
}

// route returns the rungs that lead to the policy which lets h itself use the
// first of them, or nil if there is none.
func (w world) route(h holder, rungs []right) []right {
	for i, r := range rungs {
		members, exists := w.policies[r]
		if members[h] {
			return rungs[:i+1]
		}
		if exists && !r.adds() {
			break
		}
	}
	return nil
}

// A permit is something that NiFi would allow.
type permit struct {
	holder holder
	right  right
}

func (w world) permits(l ladder) map[permit]bool {
	permits := map[permit]bool{}
	for h := range w.ids {
		guises := w.guises(h)
		for r := range l {
			rungs := l.from(r)
			if slices.ContainsFunc(guises, func(guise holder) bool { return w.route(guise, rungs) != nil }) {
				permits[permit{h, r}] = true
			}
		}
	}
	return permits
}
