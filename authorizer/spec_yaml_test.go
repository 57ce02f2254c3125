package authorizer_test

import (
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/nifi"
)

func TestWriteYAMLGivesWhatTheEncoderDoesInOnePiece(t *testing.T) {
	t.Parallel()
	names := []string{"no", "007", "CN=a, OU=b", "- a: #b", " 東京 ", "null", "'", "a\tb", strings.Repeat("long name ", 40)}
	var grants []authorizer.Grant
	for i := range 150 {
		grants = append(grants, authorizer.Grant{Resource: "/process-groups/root", Path: names[:i%len(names)], Action: nifi.Read})
	}
	roles := []authorizer.Role{authorizer.RoleReader}
	awkward := authorizer.Spec{Exclusive: grants, Remove: authorizer.Removals{Users: names}}
	for i, name := range names {
		awkward.Users = append(awkward.Users, authorizer.User{
			Identity: name, ID: name, RenamedFrom: name, External: new(false), Roles: roles, Grants: grants[:i*16], ExactGrants: i%2 == 0,
		})
		awkward.Groups = append(awkward.Groups, authorizer.Group{
			Name: name, Members: names, ExactMembers: true, Roles: roles, Grants: grants[:i], ExactGrants: i%2 == 0,
		})
	}
	for _, spec := range []authorizer.Spec{{}, {Version: 1}, {Remove: awkward.Remove}, awkward, must(authorizer.ParseSpec([]byte(storedSpec(t))))(t)} {
		var want, got strings.Builder
		encoder := yaml.NewEncoder(&want)
		encoder.SetIndent(2)
		if err := encoder.Encode(spec); err != nil {
			t.Fatal(err)
		}
		err := spec.WriteYAML(&got)
		if diff := cmp.Diff(want.String(), got.String()); err != nil || diff != "" {
			t.Errorf("%v\n%s", err, diff)
		}
	}
}

func TestWriteYAMLReportsAFailedWrite(t *testing.T) {
	t.Parallel()
	reader, writer := io.Pipe()
	reader.Close()
	wantError(t, authorizer.Spec{Version: 1}.WriteYAML(writer), io.ErrClosedPipe)
}
