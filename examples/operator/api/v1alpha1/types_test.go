package v1alpha1

import (
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/randfill"
)

// A field that the schema lacks would be dropped by the API server without a word.
func TestSchemaMatchesTheTypes(t *testing.T) {
	data, err := os.ReadFile("../../config/crd.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var crd apiextensionsv1.CustomResourceDefinition
	if err := yaml.UnmarshalStrict(data, &crd); err != nil {
		t.Fatal(err)
	}
	root := crd.Spec.Versions[0].Schema.OpenAPIV3Schema
	compareSchema(t, "spec", reflect.TypeFor[Spec](), root.Properties["spec"])
	compareSchema(t, "status", reflect.TypeFor[Status](), root.Properties["status"])
}

func compareSchema(t *testing.T, path string, goType reflect.Type, schema apiextensionsv1.JSONSchemaProps) {
	if goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	if goType.Implements(reflect.TypeFor[json.Marshaler]()) {
		return // a time, a quantity or the template
	}
	want := map[reflect.Kind]string{
		reflect.Struct: "object", reflect.Slice: "array", reflect.String: "string", reflect.Bool: "boolean",
		reflect.Int: "integer", reflect.Int32: "integer", reflect.Int64: "integer",
	}[goType.Kind()]
	switch {
	case schema.Type != want:
		t.Errorf("%s has the type %q in the schema, want %q", path, schema.Type, want)
	case want == "array":
		compareSchema(t, path+"[]", goType.Elem(), *schema.Items.Schema)
	case want == "object":
		unmatched := maps.Clone(schema.Properties)
		for field := range goType.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			compareSchema(t, path+"."+name, field.Type, schema.Properties[name])
			delete(unmatched, name)
		}
		if len(unmatched) > 0 {
			t.Errorf("%s has %q only in the schema", path, slices.Sorted(maps.Keys(unmatched)))
		}
	}
}

func TestDeepCopySharesNothing(t *testing.T) {
	var list NiFiClusterList
	randfill.NewWithSeed(1).NilChance(0).NumElements(1, 1).Funcs(
		func(raw *runtime.RawExtension, _ randfill.Continue) { raw.Raw = []byte("{}") },
	).Fill(&list)
	clone := list.DeepCopyObject()
	if diff := cmp.Diff(&list, clone); diff != "" {
		t.Fatalf("the copy differs:\n%s", diff)
	}
	compareMemory(t, "list", reflect.ValueOf(&list), reflect.ValueOf(clone))
}

func compareMemory(t *testing.T, path string, a, b reflect.Value) {
	kind := a.Kind()
	if kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map {
		if a.IsNil() || kind != reflect.Pointer && a.Len() == 0 {
			return
		}
		if a.Pointer() == b.Pointer() {
			t.Errorf("%s is shared", path)
		}
	}
	switch kind {
	case reflect.Pointer:
		compareMemory(t, path, a.Elem(), b.Elem())
	case reflect.Slice:
		compareMemory(t, path+"[0]", a.Index(0), b.Index(0))
	case reflect.Struct:
		for field := range a.Type().Fields() {
			if field.IsExported() {
				compareMemory(t, path+"."+field.Name, a.FieldByIndex(field.Index), b.FieldByIndex(field.Index))
			}
		}
	default:
	}
}
