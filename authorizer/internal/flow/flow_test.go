package flow

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/nifi"
)

const flowJSON = `{
 "encodingVersion": {"majorVersion": 2},
 "parameterContexts": [{"identifier": "no", "instanceIdentifier": "context", "name": "own", "inheritedParameterContexts": ["base"], "parameterProvider": "vault"}],
 "controllerServices": [{"instanceIdentifier": "shared", "groupIdentifier": "no"}],
 "templates": [{"instanceIdentifier": "template", "groupIdentifier": "ingest"}],
 "reportingTasks": null,
 "rootGroup": {
  "identifier": "no", "name": "NiFi Flow",
  "processGroups": [
   {"instanceIdentifier": "ingest", "name": "twin", "processGroups": [
    {"funnels": [{"instanceIdentifier": "funnel", "groupIdentifier": "no"}], "instanceIdentifier": "kafka", "name": "東京"}]},
   {"instanceIdentifier": "other", "name": "twin", "processGroups": []}],
  "processors": [{"instanceIdentifier": "processor", "properties": {"instanceIdentifier": "no"}}],
  "connections": [{"instanceIdentifier": "no"}],
  "instanceIdentifier": "root"}}`

func pack(text string) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return packed.Bytes()
}

func read(t *testing.T, data []byte) (*Flow, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "flow.json.gz")
	if data != nil {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Read(path)
}

func nested(depth int) string {
	return `{"rootGroup":` + strings.Repeat(`{"instanceIdentifier":"g","processGroups":[`, depth) + strings.Repeat("]}", depth) + "}"
}

func TestRead(t *testing.T) {
	got, err := read(t, pack(flowJSON))
	want := &Flow{
		Root: nifi.ProcessGroupTree{ID: "root", Name: "NiFi Flow", Children: []nifi.ProcessGroupTree{
			{ID: "ingest", Name: "twin", Children: []nifi.ProcessGroupTree{{ID: "kafka", Name: "東京"}}},
			{ID: "other", Name: "twin"},
		}},
		Parents: map[string]string{
			"root": "", "context": "", "shared": "", "template": "ingest",
			"ingest": "root", "other": "root", "processor": "root", "kafka": "ingest", "funnel": "kafka",
		},
		Kinds: map[string]nifi.Resource{
			"context": "/parameter-contexts/", "shared": "/controller-services/", "template": "/templates/", "processor": "/processors/", "funnel": "/funnels/",
			"root": "/process-groups/", "ingest": "/process-groups/", "other": "/process-groups/", "kafka": "/process-groups/",
		},
		Names:    map[string]string{"context": "own", "funnel": "", "processor": "", "shared": "", "template": ""},
		Contexts: []Context{{ID: "context", Name: "own", Inherits: []string{"base"}, Provider: "vault"}},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("Read() error = %v, (-want +got):\n%s", err, diff)
	}
}

func TestReadXML(t *testing.T) {
	got, err := read(t, pack(`<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<flowController encoding-version="1.4">
 <parameterContexts><parameterContext><id>context</id><name>shared</name></parameterContext>
  <parameterContext><id>heir</id><inheritedParameterContextId>context</inheritedParameterContextId></parameterContext></parameterContexts>
 <rootGroup><id>root</id><name>NiFi Flow</name>
  <processor><id>processor</id><property><name>no</name></property></processor>
  <processGroup><id>ingest</id><name>東京</name><funnel><id>funnel</id></funnel>
   <template><id>template</id><snippet><processGroup><id>no</id></processGroup></snippet></template></processGroup>
  <connection><id>no</id></connection>
 </rootGroup>
 <controllerServices><controllerService><id>shared</id></controllerService></controllerServices>
</flowController>`))
	want := &Flow{
		Root:    nifi.ProcessGroupTree{ID: "root", Name: "NiFi Flow", Children: []nifi.ProcessGroupTree{{ID: "ingest", Name: "東京"}}},
		Parents: map[string]string{"root": "", "context": "", "heir": "", "shared": "", "processor": "root", "ingest": "root", "funnel": "ingest", "template": "ingest"},
		Kinds: map[string]nifi.Resource{
			"root": "/process-groups/", "ingest": "/process-groups/", "context": "/parameter-contexts/", "heir": "/parameter-contexts/",
			"shared": "/controller-services/", "processor": "/processors/", "funnel": "/funnels/", "template": "/templates/",
		},
		Names:    map[string]string{"root": "", "ingest": "", "context": "shared", "heir": "", "shared": "", "processor": "", "funnel": "", "template": ""},
		Contexts: []Context{{ID: "context", Name: "shared"}, {ID: "heir", Inherits: []string{"shared"}}},
		XML:      true,
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("Read() error = %v, (-want +got):\n%s", err, diff)
	}
}

func TestNoFlow(t *testing.T) {
	for name, data := range map[string][]byte{"missing": nil, "0 bytes": {}, "placeholder": pack(""), "no root": pack("{}")} {
		if got, err := read(t, data); got != nil || err != nil {
			t.Errorf("%s: Read() = %v, %v", name, got, err)
		}
	}
}

func TestADamagedFlowIsNotTakenForNone(t *testing.T) {
	whole := pack(flowJSON)
	damaged := [][]byte{
		[]byte(flowJSON), pack("<flowController><rootGroup><id>a</id>"), pack("<html/>"), pack("<flowController><rootGroup/></flowController>"),
		pack("]"), pack("[]"), pack(flowJSON[:200]), pack(flowJSON[:len(flowJSON)-1]),
		pack(`{"rootGroup": {"identifier": "exported"}}`), pack(`{"rootGroup": {"instanceIdentifier": 1}}`),
	}
	for n := 1; n < len(whole); n++ {
		damaged = append(damaged, whole[:n])
	}
	for _, data := range damaged {
		if _, err := read(t, data); !errors.Is(err, nifi.ErrInvalid) || !strings.Contains(err.Error(), "flow.json.gz") {
			t.Errorf("%q: error = %v, want ErrInvalid", data, err)
		}
	}
}

func TestLimits(t *testing.T) {
	if _, err := read(t, pack(nested(MaxDepth))); err != nil {
		t.Errorf("at the deepest: %v", err)
	}
	if _, err := read(t, pack(nested(MaxDepth+1))); !errors.Is(err, nifi.ErrTooLarge) {
		t.Errorf("too deep: error = %v, want ErrTooLarge", err)
	}
	large := pack(strings.Repeat(" ", 1<<16) + flowJSON)
	for name, data := range map[string][]byte{"honest": large, "hiding its size": append(bytes.Clone(large), pack("")...)} {
		if _, err := unpack(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), 1<<16); !errors.As(err, new(pastLimit)) {
			t.Errorf("%s: error = %v, want the limit", name, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{flowJSON, nested(3), "", `{"rootGroup":null}`, `{"rootGroup":{"labels":[{}]}}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		flow, err := parse(strings.NewReader(text))
		if err != nil || flow == nil {
			return
		}
		for groups := []nifi.ProcessGroupTree{flow.Root}; len(groups) > 0; groups = append(groups[1:], groups[0].Children...) {
			if _, ok := flow.Parents[groups[0].ID]; !ok || groups[0].ID == "" {
				t.Errorf("the group %q has no place in %v", groups[0].ID, flow.Parents)
			}
		}
	})
}
