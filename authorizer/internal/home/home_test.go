package home

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/nifikit/nifikit/nifi"
)

const managedProperties = "nifi.security.user.authorizer=managed\n"

// element writes a provider; properties alternate between names and values.
func element(kind, id string, properties ...string) string {
	text := fmt.Sprintf("<%s><identifier>%s</identifier><class>org.example.%[2]s</class>\n", kind, id)
	for i := 0; i < len(properties); i += 2 {
		text += fmt.Sprintf("<property name=%q>%s</property>\n", properties[i], properties[i+1])
	}
	return text + "</" + kind + ">\n"
}

func fileTenants(properties ...string) string {
	return element("userGroupProvider", "file", append(properties, "Users File", "./conf/users.xml")...)
}

// managed writes an authorizers.xml whose policy provider has the properties.
func managed(tenants, tenantsID string, properties ...string) string {
	return "<authorizers>\n" + tenants +
		element("accessPolicyProvider", "policies", append(properties, "User Group Provider", tenantsID, "Authorizations File", "conf/authorizations.xml")...) +
		element("authorizer", "managed", "Access Policy Provider", "policies") + "</authorizers>\n"
}

func write(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func install(t *testing.T, properties, authorizers string, archives ...string) string {
	t.Helper()
	dir := t.TempDir()
	write(t, dir, map[string]string{"conf/nifi.properties": properties, "conf/authorizers.xml": authorizers})
	for _, name := range archives {
		write(t, dir, map[string]string{"lib/" + name: ""})
	}
	return dir
}

func open(t *testing.T, dir string) *Home {
	t.Helper()
	h, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func assertEqual[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(Home{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestOpen(t *testing.T) {
	dir := install(t, managedProperties+`nifi.flow.configuration.file = ./data/flow.json.gz
nifi.restore.directory=restore
nifi.security.identity.mapping.pattern.dn=^CN=(.*?), OU=.*$
nifi.security.identity.mapping.value.dn=$1
nifi.security.identity.mapping.transform.dn=LOWER
nifi.security.group.mapping.pattern.any=^(.*)$
nifi.security.group.mapping.value.any=$1
`, managed(
		element("userGroupProvider", "unused", "Users File", "unused.xml")+
			element("userGroupProvider", "ldap", "Url", "ldap://directory")+
			element("userGroupProvider", "second", "Users File", "second.xml")+
			element("userGroupProvider", "inner", "User Group Provider 1", "ldap", "User Group Provider 2", "both")+
			element("userGroupProvider", "both", "User Group Provider 1", "second", "User Group Provider 2", "inner", "Configurable User Group Provider", "file")+
			fileTenants("Initial User Identity 1", "CN=Admin, OU=NIFI", "Initial User Identity 2", "admin", "Initial User Identity 3", " ",
				"Initial User Identity", "no number", "Initial User Identity n", "replaced", "Initial User Identity n", "R&amp;D", "Initial Group Identity 1", "ops"),
		"both", "Initial Admin Identity", "CN=Admin, OU=NIFI", "Initial Admin Group", "ops", "Node Identity 1", "CN=N1, OU=NIFI", "Node Group", "CN=nodes, OU=NIFI",
	), "nifi-api-2.3.0.jar", "nifi-runtime-2.6.0.jar")

	want := &Home{
		Dir: dir, UsersFile: filepath.Join(dir, "conf", "users.xml"), AuthorizationsFile: filepath.Join(dir, "conf", "authorizations.xml"),
		RestoreDir:       filepath.Join(dir, "restore"),
		Version:          nifi.Version{Major: 2, Minor: 6},
		IdentityMappings: []nifi.IdentityMapping{{Key: "dn", Pattern: "^CN=(.*?), OU=.*$", Value: "$1", Transform: "LOWER"}},
		OtherProviders:   []string{"ldap"},
		InitialUsers:     []string{"admin", "R&D"}, InitialGroups: []string{"ops"}, Nodes: []string{"n1"},
		Admin: "admin", AdminGroup: "ops", NodeGroup: "CN=nodes, OU=NIFI",
	}
	assertEqual(t, want, open(t, dir))
	assertEqual(t, filepath.Join(dir, "data", "flow.json.gz"), open(t, dir).FlowFile())
	assertEqual(t, want, open(t, filepath.Join(dir, "conf")))

	write(t, dir, map[string]string{"restore/users.xml": ""})
	assertEqual(t, filepath.Join(dir, "restore", "users.xml"), want.RestoreCopy(want.UsersFile))
	assertEqual(t, "", want.RestoreCopy(want.AuthorizationsFile))
}

func TestOpenFileAuthorizerInAMountedConfFolder(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, map[string]string{
		"nifi.properties": "nifi.security.user.authorizer=old\nnifi.flow.configuration.file=./conf/flow.xml.gz",
		"authorizers.xml": "<authorizers>" + element("authorizer", "old", "Users File", "./conf/u.xml", "Authorizations File", "./conf/a.xml",
			"Initial Admin Identity", "admin", "Node Identity 1", "n1") + "</authorizers>",
	})
	assertEqual(t, &Home{
		Dir: filepath.Dir(dir), UsersFile: filepath.Join(dir, "u.xml"), AuthorizationsFile: filepath.Join(dir, "a.xml"),
		Version:      nifi.Version{Major: 1},
		InitialUsers: []string{"admin", "n1"}, Nodes: []string{"n1"}, Admin: "admin",
	}, open(t, dir))
}

func TestOpenWithoutAUsersFile(t *testing.T) {
	h := open(t, install(t, managedProperties, managed(element("userGroupProvider", "ldap"), "ldap")))
	assertEqual(t, "", h.UsersFile)
	assertEqual(t, []string{"ldap"}, h.OtherProviders)
}

func TestOpenRefuses(t *testing.T) {
	good := managed(fileTenants(), "file")
	for want, files := range map[string][2]string{
		"nifi.security.user.authorizer is not set":          {"", good},
		"a backslash starts an escape":                      {managedProperties + `dir=C:\users`, good},
		`no <authorizer> has the identifier "other"`:        {"nifi.security.user.authorizer=other", good},
		`no <userGroupProvider> has the identifier "`:       {managedProperties, managed("<!--"+fileTenants()+"-->", "file")},
		"more than one <userGroupProvider>":                 {managedProperties, managed(fileTenants()+fileTenants(), "file")},
		"keeps no policies in a file":                       {managedProperties, "<authorizers>" + element("authorizer", "managed") + "</authorizers>"},
		"is both the Users File":                            {managedProperties, managed(element("userGroupProvider", "u", "Users File", "./conf/authorizations.xml"), "u")},
		"where NiFi needs <authorizers>":                    {managedProperties, "<tenants/>"},
		"has no Users File":                                 {managedProperties, managed(element("userGroupProvider", "FileUserGroupProvider"), "FileUserGroupProvider")},
		"authorizers.xml:1: the file is empty":              {managedProperties, ""},
		"authorizers.xml:3: unexpected EOF":                 {managedProperties, strings.Split(good, "users.xml")[0]},
		"authorizers.xml:3: invalid character entity: NiFi": {managedProperties, managed(fileTenants("Password", "top&secret"), "file")},
	} {
		if _, err := Open(install(t, files[0], files[1])); !errors.Is(err, nifi.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
	for _, dir := range []string{t.TempDir(), install(t, managedProperties+"nifi.authorizer.configuration.file=elsewhere.xml", good)} {
		if _, err := Open(dir); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("error = %v, want ErrNotExist", err)
		}
	}
}

func FuzzAuthorizers(f *testing.F) {
	f.Add(managed(fileTenants("Initial User Identity 1", "a"), "file", "Node Identity 1", "a"))
	f.Add(managed(element("userGroupProvider", "loop", "User Group Provider 1", "loop"), "loop"))
	f.Add("\ufeff<?xml version='1.1' encoding='ISO-8859-1'?><authorizers>" + element("authorizer", "managed", "Authorizations File", "a"))
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := parseDocument([]byte(text))
		if err != nil {
			return
		}
		h := &Home{}
		if config, err := h.readAuthorizers("", doc); err == nil && h.follow(config, "managed") == nil && h.AuthorizationsFile == "" {
			t.Error("an authorizer without a file was accepted")
		}
	})
}
