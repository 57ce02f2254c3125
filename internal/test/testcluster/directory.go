package testcluster

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	directoryURL     = "ldap://127.0.0.1:18101"
	directoryBase    = "dc=example,dc=com"
	directoryManager = "cn=manager," + directoryBase
)

// slapdConfig takes the manager's password. The paths are Debian's.
const slapdConfig = `include /etc/ldap/schema/core.schema
modulepath /usr/lib/ldap
moduleload back_mdb
database mdb
directory .
dbnosync
suffix "` + directoryBase + `"
rootdn "` + directoryManager + `"
rootpw %s
`

// Directory is a running OpenLDAP, for [Options.Directory]. NiFi reads it as it
// starts and then every ten seconds: see [Cluster.WaitTenant].
type Directory struct {
	// URL is where it listens, on loopback.
	URL string

	password string
}

// StartDirectory starts a directory without users or groups, which ends with the test.
func StartDirectory(tb testing.TB) *Directory {
	tb.Helper()
	benchFor(tb) // skips the test where there is no NiFi
	d := &Directory{URL: directoryURL, password: rand.Text()}
	slapd := exec.Command("/usr/sbin/slapd", "-d", "0", "-f", "slapd.conf", "-h", d.URL)
	slapd.Dir, slapd.Stderr = tb.TempDir(), os.Stderr
	check(tb, os.WriteFile(filepath.Join(slapd.Dir, "slapd.conf"), fmt.Appendf(nil, slapdConfig, d.password), 0o600))
	server, err := startProcess(slapd)
	if err != nil {
		tb.Fatalf("testcluster: %v: install Debian's slapd and ldap-utils", err)
	}
	tb.Cleanup(server.kill)

	base := ldif(directoryBase, "objectClass", "dcObject", "objectClass", "organization", "dc", "example", "o", "Example") +
		ldif("ou=people,"+directoryBase, "objectClass", "organizationalUnit", "ou", "people") +
		ldif("ou=groups,"+directoryBase, "objectClass", "organizationalUnit", "ou", "groups")
	for deadline := time.Now().Add(settling); ; {
		err := d.run("ldapadd", base)
		if err == nil || server.endsWithin(pollInterval) || time.Now().After(deadline) {
			check(tb, err)
			return d
		}
	}
}

// AddUser adds a person whom NiFi knows as identity.
func (d *Directory) AddUser(tb testing.TB, identity string) {
	tb.Helper()
	check(tb, d.run("ldapadd", ldif(entryName("people", identity), "objectClass", "person", "cn", identity, "sn", "-")))
}

// AddGroup adds a group of users that AddUser has added. LDAP demands at least one.
func (d *Directory) AddGroup(tb testing.TB, name string, members ...string) {
	tb.Helper()
	attributes := []string{"objectClass", "groupOfNames", "cn", name}
	for _, member := range members {
		attributes = append(attributes, "member", entryName("people", member))
	}
	check(tb, d.run("ldapadd", ldif(entryName("groups", name), attributes...)))
}

// DeleteGroup deletes a group.
func (d *Directory) DeleteGroup(tb testing.TB, name string) {
	tb.Helper()
	check(tb, d.run("ldapdelete", entryName("groups", name)+"\n"))
}

func (d *Directory) run(program, input string) error {
	cmd := exec.Command(program, "-x", "-H", d.URL, "-D", directoryManager, "-w", d.password)
	cmd.Stdin = strings.NewReader(input)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", program, err, output)
	}
	return nil
}

// entryName returns the distinguished name of an entry. It holds no punctuation,
// because NiFi compares a group's members as text, and the two sides escape it differently.
func entryName(unit, name string) string {
	return "description=" + hex.EncodeToString([]byte(name)) + ",ou=" + unit + "," + directoryBase
}

// ldif writes one entry from pairs of attribute and value. Base64 carries any text.
func ldif(name string, attributes ...string) string {
	var entry strings.Builder
	for pair := range slices.Chunk(append([]string{"dn", name}, attributes...), 2) {
		fmt.Fprintf(&entry, "%s:: %s\n", pair[0], base64.StdEncoding.EncodeToString([]byte(pair[1])))
	}
	return entry.String() + "\n"
}

// WaitTenant waits until NiFi lists a user or group called name, or no longer does.
func (c *Cluster) WaitTenant(tb testing.TB, name string, listed bool) {
	tb.Helper()
	check(tb, c.await("NiFi to read the directory", nil, func() error {
		n, err := c.connectedNode()
		if err != nil {
			return err
		}
		var tenants struct {
			Users  []entity `json:"users"`
			Groups []entity `json:"userGroups"`
		}
		for _, path := range []string{"/tenants/users", "/tenants/user-groups"} {
			if err := n.call(http.MethodGet, path, nil, &tenants); err != nil {
				return err
			}
		}
		named := func(e entity) bool { return e.Component.Identity == name }
		if slices.ContainsFunc(slices.Concat(tenants.Users, tenants.Groups), named) != listed {
			return fmt.Errorf("%q is listed: %t", name, !listed)
		}
		return nil
	}))
}
