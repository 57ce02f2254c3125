package authorizer_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/nifi"
)

// schema is the part of JSON Schema that spec.schema.json uses. Any other keyword fails to load.
type schema struct {
	Dialect              string `json:"$schema"`
	Ref                  string `json:"$ref"`
	Title, Description   string
	Examples             []string
	Type                 json.RawMessage
	Enum                 []any
	Pattern              string
	Required             []string
	Items                *schema
	OneOf, AllOf         []*schema
	Properties           map[string]*schema
	AdditionalProperties *bool
	Definitions          map[string]*schema
}

func loadSchema(t *testing.T) *schema {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(must(os.ReadFile("spec.schema.json"))(t)))
	decoder.DisallowUnknownFields()
	var root schema
	if err := decoder.Decode(&root); err != nil {
		t.Fatal(err)
	}
	return &root
}

func (root *schema) follow(s *schema) *schema {
	for s.Ref != "" {
		s = root.Definitions[strings.TrimPrefix(s.Ref, "#/definitions/")]
	}
	return s
}

func (root *schema) accepts(s *schema, value any) bool {
	s = root.follow(s)
	kind, ok := "null", true
	switch value := value.(type) {
	case bool:
		kind = "boolean"
	case float64:
		kind = "number"
	case string:
		kind, ok = "string", regexp.MustCompile(s.Pattern).MatchString(value)
	case []any:
		kind, ok = "array", s.Items == nil || !slices.ContainsFunc(value, func(item any) bool { return !root.accepts(s.Items, item) })
	case map[string]any:
		kind, ok = "object", root.acceptsObject(s, value)
	}
	return ok && (s.Type == nil || bytes.Contains(s.Type, []byte(kind))) && (s.Enum == nil || slices.Contains(s.Enum, value))
}

func (root *schema) acceptsObject(s *schema, object map[string]any) bool {
	for key, value := range object {
		if property := s.Properties[key]; property == nil && s.AdditionalProperties != nil || property != nil && !root.accepts(property, value) {
			return false
		}
	}
	if slices.ContainsFunc(s.AllOf, func(part *schema) bool { return !root.accepts(part, object) }) {
		return false
	}
	matches := slices.DeleteFunc(slices.Clone(s.OneOf), func(choice *schema) bool { return !root.accepts(choice, object) })
	return (s.OneOf == nil || len(matches) == 1) && !slices.ContainsFunc(s.Required, func(key string) bool { return object[key] == nil })
}

func TestSchemaHasTheKeysOfTheSpec(t *testing.T) {
	t.Parallel()
	root := loadSchema(t)
	delete(root.Properties, "$schema")
	var compare func(reflect.Type, *schema)
	compare = func(goType reflect.Type, s *schema) {
		if goType.Kind() == reflect.Pointer {
			goType = goType.Elem()
		}
		if s = root.follow(s); goType.Kind() == reflect.Slice {
			compare(goType.Elem(), s.Items)
		}
		if goType.Kind() != reflect.Struct {
			return
		}
		if goType.NumField() != len(s.Properties) {
			t.Errorf("%s has %d fields, and the schema %q", goType, goType.NumField(), slices.Collect(maps.Keys(s.Properties)))
		}
		for field := range goType.Fields() {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if yamlKey, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); yamlKey != key || s.Properties[key] == nil {
				t.Fatalf("%s.%s is %q in JSON, %q in YAML, and %v in the schema", goType, field.Name, key, yamlKey, s.Properties[key])
			}
			compare(field.Type, s.Properties[key])
		}
	}
	compare(reflect.TypeFor[authorizer.Spec](), root)
}

func TestSchemaAndParserAgree(t *testing.T) {
	t.Parallel()
	root := loadSchema(t)
	documents := []string{
		string(must(os.ReadFile("testdata/spec-v1-teams.yaml"))(t)), "users: [{identity: a, bindings: [{role: viewer}]}]", "owns: {paths: [Finance]}",
		storedSpec(t), "version: 1", "version: 2", "users:", "user: []", "users: alice", "users: [alice]", "users: [{}]", "users: [null]",
		"users: [{identity: 7}]", `users: [{identity: " "}]`, `users: [{identity: "a\tb"}]`, "users: [{identity: a, members: [b]}]",
		"users: [{identity: a, roles: [[boss]]}]", "users: [{identity: a, external: perhaps}]", "groups: [{name: g, members: [[a]]}]",
		"exclusive: [{resource: /flow}]", "exclusive: [{resource: /flow, action: READ}]", "exclusive: [{resource: /flow, action: destroy}]",
		"exclusive: [{resource: /buckets/b, action: delete}]", "exclusive: [{resource: /buckets/, action: read}]",
		`remove: {users: ["a\tb"]}`, `remove: {users: [" "]}`, `users: [{identity: a, renamedFrom: "a\tb"}]`,
		"remove: {members: [{users: [a]}]}", "remove: {grants: [{resource: /flow, action: r}]}",
		"remove: {grants: [{user: a, group: g, resource: /flow, action: r}]}", "remove: {grants: [{group: g, resource: /flow, action: r}]}",
	}
	resources := slices.Concat(root.Definitions["resource"].Examples, []string{"flow", "/flow/", "/nonsense", "/restricted-components/execute-code"})
	for _, aspect := range []string{"", "/data", "/policies", "/provenance-data", "/operation", "/data-transfer"} {
		for _, rest := range []string{"/controller", "/connectors", "/parameter-contexts", "/processors/x", "/controller/registry-clients/x", "/labels/", "/things/x"} {
			resources = append(resources, aspect+rest)
		}
	}
	for _, resource := range resources {
		action := "read"
		if slices.Equal(nifi.Resource(resource).Actions(), []nifi.Action{nifi.Write}) {
			action = "write"
		}
		documents = append(documents, "exclusive: [{resource: "+resource+", action: "+action+"}]")
	}
	for _, aspect := range []string{"", "/data", "/policies", "/provenance-data", "/operation", "/data-transfer"} {
		for _, kind := range []string{
			"/processors", "/input-ports", "/output-ports", "/remote-process-groups", "/controller-services", "/reporting-tasks", "/parameter-contexts",
			"/parameter-providers", "/connectors", "/controller/registry-clients", "/controller/flow-analysis-rules", "/process-groups", "/funnels", "/processors/x", "/flow",
		} {
			grant := "resource: " + aspect + kind + ", action: " + string(append(nifi.Resource(aspect+kind+"/x").Actions(), nifi.Read)[0])
			documents = append(documents, "exclusive: [{name: n, "+grant+"}]", "remove: {grants: [{user: u, name: n, "+grant+"}]}")
		}
	}
	documents = append(documents, "exclusive: [{resource: /processors, action: read}]")
	verdicts := map[bool]int{}
	for _, document := range documents {
		var fromYAML, value any
		if err := yaml.Unmarshal([]byte(document), &fromYAML); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal(must(json.Marshal(fromYAML))(t), &value); err != nil {
			t.Fatal(err)
		}
		_, err := authorizer.ParseSpec([]byte(document))
		if verdicts[err == nil]++; root.accepts(root, value) != (err == nil) {
			t.Errorf("the schema disagrees with the parser (%v) on\n%s", err, document)
		}
	}
	if verdicts[true] < 20 || verdicts[false] < 20 {
		t.Errorf("too few of one verdict: %v", verdicts)
	}
}
