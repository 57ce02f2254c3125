// Package testhome lays out, for tests, the configuration of a NiFi that is
// not running.
package testhome

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/nifi"
)

// Config describes a home. The zero value is NiFi 2.6.0, which seeds nobody
// and has never started.
type Config struct {
	Version string
	// Admin and Nodes are the identities that NiFi seeds.
	Admin string
	Nodes []string
	// Flow is written unless it has no ID.
	Flow nifi.ProcessGroupTree
	// Processors holds the ids of the processors in the flow, by their group's id.
	Processors map[string][]string
	// Properties are added to nifi.properties, in place of any with the same key.
	Properties []string
	// LDAP puts a second provider of tenants beside the file.
	LDAP bool
	// AdminInLDAP leaves Admin out of the initial users.
	AdminInLDAP bool
}

// A Home is the folder of a NiFi.
type Home struct {
	Dir        string
	tb         testing.TB
	processors map[string][]string
}

// New returns a home without users.xml and authorizations.xml, which ends with the test.
func New(tb testing.TB, config Config) Home {
	tb.Helper()
	h := Home{Dir: tb.TempDir(), tb: tb, processors: config.Processors}
	h.Write("../lib/nifi-runtime-"+cmp.Or(config.Version, "2.6.0")+".jar", "")
	h.Write("nifi.properties", config.properties())
	h.Write("authorizers.xml", config.authorizers())
	if config.Flow.ID != "" {
		h.WriteFlow(config.Flow)
	}
	return h
}

func (c Config) properties() string {
	lines := slices.DeleteFunc([]string{
		"nifi.security.user.authorizer=managed",
		"nifi.authorizer.configuration.file=./conf/authorizers.xml",
		"nifi.flow.configuration.file=./conf/flow.json.gz",
		"nifi.web.https.port=8443",
	}, func(line string) bool {
		key, _, _ := strings.Cut(line, "=")
		return slices.ContainsFunc(c.Properties, func(given string) bool { return strings.HasPrefix(given, key+"=") })
	})
	return strings.Join(append(lines, c.Properties...), "\n")
}

func (c Config) authorizers() string {
	users, policies := []string{"Users File", "./conf/users.xml"}, []string{"Authorizations File", "./conf/authorizations.xml"}
	if policies = append(policies, "Initial Admin Identity", c.Admin); !c.AdminInLDAP {
		users = append(users, "Initial User Identity admin", c.Admin)
	}
	for i, node := range c.Nodes {
		users = append(users, fmt.Sprint("Initial User Identity ", i), node)
		policies = append(policies, fmt.Sprint("Node Identity ", i), node)
	}
	providers, top := Element("userGroupProvider", "file", "authorization.FileUserGroupProvider", users...), "file"
	if c.LDAP {
		top = "both"
		providers += Element("userGroupProvider", "ldap", "ldap.tenants.LdapUserGroupProvider") +
			Element("userGroupProvider", top, "authorization.CompositeConfigurableUserGroupProvider",
				"Configurable User Group Provider", "file", "User Group Provider 1", "ldap")
	}
	return "<authorizers>\n" + providers +
		Element("accessPolicyProvider", "policies", "authorization.FileAccessPolicyProvider", append(policies, "User Group Provider", top)...) +
		Element("authorizer", "managed", "authorization.StandardManagedAuthorizer", "Access Policy Provider", "policies") + "</authorizers>\n"
}

// Element returns a provider for authorizers.xml. Its class is below
// org.apache.nifi, and its properties are names and values in turn.
func Element(tag, identifier, class string, properties ...string) string {
	body := fmt.Sprintf("<identifier>%s</identifier><class>org.apache.nifi.%s</class>", identifier, class)
	for pair := range slices.Chunk(properties, 2) {
		body += fmt.Sprintf("<property name=%q>%s</property>", pair[0], html.EscapeString(pair[1]))
	}
	return fmt.Sprintf("<%s>%s</%[1]s>\n", tag, body)
}

type component struct {
	ID         string      `json:"instanceIdentifier"`
	Name       string      `json:"name"`
	Children   []component `json:"processGroups,omitempty"`
	Processors []component `json:"processors,omitempty"`
}

func (h Home) componentOf(tree nifi.ProcessGroupTree) component {
	group := component{ID: tree.ID, Name: tree.Name}
	for _, child := range tree.Children {
		group.Children = append(group.Children, h.componentOf(child))
	}
	for _, id := range h.processors[tree.ID] {
		group.Processors = append(group.Processors, component{ID: id})
	}
	return group
}

// WriteFlow replaces the flow by one that has these process groups.
func (h Home) WriteFlow(root nifi.ProcessGroupTree) {
	h.tb.Helper()
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	h.check(errors.Join(json.NewEncoder(zip).Encode(map[string]component{"rootGroup": h.componentOf(root)}), zip.Close()))
	h.Write("flow.json.gz", packed.String())
}

// Path returns the path of a file in the folder conf.
func (h Home) Path(name string) string { return filepath.Join(h.Dir, "conf", name) }

// Write replaces a file in the folder conf.
func (h Home) Write(name, content string) {
	h.tb.Helper()
	h.check(os.MkdirAll(filepath.Dir(h.Path(name)), 0o700))
	h.check(os.WriteFile(h.Path(name), []byte(content), 0o600))
}

// Edit replaces the first old in a file of the folder conf, which must have one.
func (h Home) Edit(name, old, replacement string) {
	h.tb.Helper()
	content := h.Read(name)
	if !strings.Contains(content, old) {
		h.tb.Fatalf("%s lacks %q", name, old)
	}
	h.Write(name, strings.Replace(content, old, replacement, 1))
}

// Read returns a file in the folder conf, or "" if it is missing.
func (h Home) Read(name string) string {
	h.tb.Helper()
	data, err := os.ReadFile(h.Path(name))
	if !errors.Is(err, fs.ErrNotExist) {
		h.check(err)
	}
	return string(data)
}

// Access returns users.xml and authorizations.xml in a row.
func (h Home) Access() string { return h.Read("users.xml") + h.Read("authorizations.xml") }

// Remove deletes files in the folder conf.
func (h Home) Remove(names ...string) {
	h.tb.Helper()
	for _, name := range names {
		h.check(os.Remove(h.Path(name)))
	}
}

func (h Home) check(err error) {
	h.tb.Helper()
	if err != nil {
		h.tb.Fatal(err)
	}
}
