package authorizer_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/nifi"
)

// place adds a component to a group such as FINANCE, or to "" for the controller.
// Its id then goes by the alias.
func (w *world) place(alias, group, kind, name string) {
	w.Helper()
	id := must(w.cluster.AddComponent(w.ids.Replace(group), kind, name))(w)
	w.aliases = append(w.aliases, alias, id)
	backwards := slices.Clone(w.aliases)
	slices.Reverse(backwards)
	w.ids, w.names = strings.NewReplacer(w.aliases...), strings.NewReplacer(backwards...)
	w.saveFlow()
}

func (w *world) inherit(context, source string) {
	w.Helper()
	if err := w.cluster.InheritParameters(w.ids.Replace(context), w.ids.Replace(source)); err != nil {
		w.Fatal(err)
	}
	w.saveFlow()
}

// saveFlow gives a home the simulator's flow, with its components and contexts.
func (w *world) saveFlow() {
	w.Helper()
	if w.home.Dir == "" {
		return
	}
	type object = map[string]any
	components, contexts := must(w.client.Components(w.Context()))(w), must(w.client.ParameterContexts(w.Context()))(w)
	var describe func(nifi.ProcessGroupTree) object
	describe = func(tree nifi.ProcessGroupTree) object {
		lists := map[string][]object{}
		for _, child := range tree.Children {
			lists["processGroups"] = append(lists["processGroups"], describe(child))
		}
		for _, c := range components {
			if list := strings.NewReplacer("-p", "P", "-s", "S").Replace(strings.Split(string(c.Resource), "/")[1]); c.GroupID == tree.ID {
				lists[list] = append(lists[list], object{"instanceIdentifier": c.Resource.ComponentID(), "name": c.Name})
			}
		}
		group := object{"instanceIdentifier": tree.ID, "name": tree.Name}
		for list, entries := range lists {
			group[list] = entries
		}
		return group
	}
	var described []object
	for _, c := range contexts {
		var sources []string
		for _, other := range contexts {
			if slices.Contains(c.Sources, nifi.ParameterContext(other.ID)) {
				sources = append(sources, other.Name)
			}
		}
		described = append(described, object{"instanceIdentifier": c.ID, "name": c.Name, "inheritedParameterContexts": sources})
	}
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	flow := object{"rootGroup": describe(must(w.client.ProcessGroups(w.Context()))(w)), "parameterContexts": described}
	if err := errors.Join(json.NewEncoder(zip).Encode(flow), zip.Close()); err != nil {
		w.Fatal(err)
	}
	w.home.Write("flow.json.gz", packed.String())
}

// wantNotes applies a spec, and checks that the result mentions each of parts and that a second run does nothing.
func (w *world) wantNotes(spec string, parts ...string) authorizer.Result {
	w.Helper()
	result := w.apply(spec)
	for _, part := range parts {
		if text := w.names.Replace(result.String()); !strings.Contains(text, part) {
			w.Errorf("the result lacks %q:\n%s", part, text)
		}
	}
	if again := w.apply(spec); len(again.Changes) > 0 {
		w.Errorf("a second run did:\n%s", again)
	}
	return result
}

// wantMistake checks that a spec in the file team.yaml is refused before any write.
func (w *world) wantMistake(spec string, parts ...string) {
	w.Helper()
	before := w.access()
	parsed, source, err := authorizer.ParseSpecFiles([]authorizer.SpecFile{{Name: "team.yaml", Data: []byte(w.ids.Replace(spec))}})
	if err == nil {
		_, err = authorizer.Reconcile(w.Context(), w.store, parsed, authorizer.Options{Source: source})
	}
	wantError(w, err, authorizer.ErrInvalidSpec, parts...)
	w.wantUnchanged(before)
}

func inParallelOnBothStores(t *testing.T, test func(*world)) {
	t.Helper()
	t.Parallel()
	onBothStores(t, test)
}
