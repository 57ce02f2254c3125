package authorizer

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// A site is a store with the canvas of canvasHolders, and a view of it that
// does not go through the package under test.
type site struct {
	store *Store
	read  func() nifitest.Access
	// writes changes whenever something is written.
	writes func() string
	// localize puts the site's own component ids into a spec.
	localize func(Spec) Spec
}

func orStop(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// withIDs returns a copy of value in which component ids are replaced.
func withIDs[T any](t *testing.T, value T, ids *strings.Replacer) (replaced T) {
	t.Helper()
	data, err := json.Marshal(value)
	orStop(t, err)
	orStop(t, json.Unmarshal([]byte(ids.Replace(string(data))), &replaced))
	return replaced
}

func liveSite(t *testing.T, access nifitest.Access) site {
	t.Helper()
	cluster, err := nifitest.New(nifitest.Config{Nodes: nifitest.Names(1)})
	orStop(t, err)
	ids := map[string]string{"root": cluster.RootGroupID()}
	for _, c := range [][3]string{
		{"root", "process-groups", "A"}, {"A", "process-groups", "B"}, {"root", "process-groups", "C"},
		{"B", "processors", "worker"}, {"", "parameter-contexts", "context"},
	} {
		ids[c[2]], err = cluster.AddComponent(ids[c[0]], c[1], c[2])
		orStop(t, err)
	}
	var there, back []string
	for name, id := range ids {
		there, back = append(there, "/id-"+name, "/"+id), append(back, "/"+id, "/id-"+name)
	}
	access = withIDs(t, access, strings.NewReplacer(there...))
	orStop(t, cluster.EditAccess(func(a *nifitest.Access) { *a = access }))
	client, err := cluster.Client(nifi.WithRetryTimeout(0))
	orStop(t, err)
	return site{
		store:    Live(client),
		read:     func() nifitest.Access { return withIDs(t, cluster.Access(), strings.NewReplacer(back...)) },
		localize: func(spec Spec) Spec { return withIDs(t, spec, strings.NewReplacer(there...)) },
		writes: func() (writes string) {
			for _, r := range cluster.Requests() {
				if r.Method != http.MethodGet {
					writes += r.Method + " " + r.Path + "\n"
				}
			}
			return writes
		},
	}
}

// siteConf returns the files of a NiFi 2 home that seeds an administrator and a node.
func siteConf(t *testing.T) map[string]string {
	t.Helper()
	var flow bytes.Buffer
	packer := gzip.NewWriter(&flow)
	_, err := packer.Write([]byte(`{"parameterContexts": [{"instanceIdentifier": "id-context", "name": "context"}],
	"rootGroup": {"instanceIdentifier": "id-root", "processGroups": [
		{"instanceIdentifier": "id-A", "name": "A", "processGroups": [
			{"instanceIdentifier": "id-B", "name": "B", "processors": [{"instanceIdentifier": "id-worker", "name": "worker"}]}]},
		{"instanceIdentifier": "id-C", "name": "C"}]}}`))
	orStop(t, errors.Join(err, packer.Close()))
	return map[string]string{
		"flow.json.gz":    flow.String(),
		"nifi.properties": "nifi.security.user.authorizer=managed\nnifi.flow.configuration.file=conf/flow.json.gz\nnifi.restore.directory=conf/restore",
		"authorizers.xml": `<authorizers>
		<userGroupProvider><identifier>tenants</identifier><property name="Users File">conf/users.xml</property>
			<property name="Initial User Identity 1">CN=admin</property><property name="Initial User Identity 2">CN=nifi-0</property></userGroupProvider>
		<accessPolicyProvider><identifier>policies</identifier><property name="User Group Provider">tenants</property>
			<property name="Authorizations File">conf/authorizations.xml</property>
			<property name="Initial Admin Identity">CN=admin</property><property name="Node Identity 1">CN=nifi-0</property></accessPolicyProvider>
		<authorizer><identifier>managed</identifier><property name="Access Policy Provider">policies</property></authorizer></authorizers>`,
	}
}

// layOutSite writes files into a new folder, which it returns.
func layOutSite(t *testing.T, sets ...map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for _, files := range sets {
		for name, content := range files {
			path := filepath.Join(dir, name)
			orStop(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)))
		}
	}
	return dir
}

func homeSite(t *testing.T, access nifitest.Access) site {
	t.Helper()
	return siteInHome(t, layOutSite(t, siteConf(t), accessAsXML(t, access)))
}

func siteInHome(t *testing.T, dir string) site {
	t.Helper()
	store, err := OpenHome(dir)
	orStop(t, err)
	return siteInFolder(t, store, dir)
}

// bareSite has the canvas too, but the store cannot see it.
func bareSite(t *testing.T, access nifitest.Access) site {
	t.Helper()
	return siteInFiles(t, layOutSite(t, accessAsXML(t, access)))
}

func siteInFiles(t *testing.T, dir string) site {
	t.Helper()
	store, err := OpenFiles(filepath.Join(dir, "users.xml"), filepath.Join(dir, "authorizations.xml"))
	orStop(t, err)
	return siteInFolder(t, store, dir)
}

func siteInFolder(t *testing.T, store *Store, dir string) site {
	return site{
		store:    store,
		localize: func(spec Spec) Spec { return spec },
		writes:   func() string { return readIfThere(t, dir, "users.xml") + readIfThere(t, dir, "authorizations.xml") },
		read: func() nifitest.Access {
			access, err := accessInXML(dir)
			orStop(t, err)
			return access
		},
	}
}

func readIfThere(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if !errors.Is(err, fs.ErrNotExist) {
		orStop(t, err)
	}
	return string(data)
}

// xmlEntry is any user, group, policy or member of the two files.
type xmlEntry struct {
	ID       string     `xml:"identifier,attr"`
	Identity string     `xml:"identity,attr,omitempty"`
	Name     string     `xml:"name,attr,omitempty"`
	Resource string     `xml:"resource,attr,omitempty"`
	Action   string     `xml:"action,attr,omitempty"`
	Groups   []xmlEntry `xml:"group"`
	Users    []xmlEntry `xml:"user"`
}

type xmlTenants struct {
	XMLName xml.Name   `xml:"tenants"`
	Groups  []xmlEntry `xml:"groups>group"`
	Users   []xmlEntry `xml:"users>user"`
}

type xmlPolicies struct {
	XMLName  xml.Name   `xml:"authorizations"`
	Policies []xmlEntry `xml:"policies>policy"`
}

func accessAsXML(t *testing.T, access nifitest.Access) map[string]string {
	t.Helper()
	members := func(ids []string) (entries []xmlEntry) {
		for _, id := range ids {
			entries = append(entries, xmlEntry{ID: id})
		}
		return entries
	}
	var tenants xmlTenants
	var policies xmlPolicies
	for _, u := range access.Users {
		tenants.Users = append(tenants.Users, xmlEntry{ID: u.ID, Identity: u.Identity})
	}
	for _, g := range access.Groups {
		tenants.Groups = append(tenants.Groups, xmlEntry{ID: g.ID, Name: g.Name, Users: members(g.Members)})
	}
	for _, p := range access.Policies {
		policies.Policies = append(policies.Policies, xmlEntry{
			ID: p.ID, Resource: string(p.Resource), Action: strings.ToUpper(string(p.Action[:1])), Groups: members(p.Groups), Users: members(p.Users),
		})
	}
	users, errUsers := xml.MarshalIndent(tenants, "", "  ")
	authorizations, errPolicies := xml.MarshalIndent(policies, "", "  ")
	orStop(t, errors.Join(errUsers, errPolicies))
	return map[string]string{"users.xml": string(users), "authorizations.xml": string(authorizations)}
}

// accessInXML reads the two files in dir. A missing one has no entries.
func accessInXML(dir string) (access nifitest.Access, err error) {
	var tenants xmlTenants
	var policies xmlPolicies
	for name, into := range map[string]any{"users.xml": &tenants, "authorizations.xml": &policies} {
		if data, missing := os.ReadFile(filepath.Join(dir, name)); !errors.Is(missing, fs.ErrNotExist) {
			err = errors.Join(err, missing, xml.Unmarshal(data, into))
		}
	}
	ids := func(entries []xmlEntry) (ids []string) {
		for _, e := range entries {
			ids = append(ids, e.ID)
		}
		return ids
	}
	for _, e := range tenants.Users {
		access.Users = append(access.Users, nifitest.User{ID: e.ID, Identity: e.Identity})
	}
	for _, e := range tenants.Groups {
		access.Groups = append(access.Groups, nifitest.Group{ID: e.ID, Name: e.Name, Members: ids(e.Users)})
	}
	for _, e := range policies.Policies {
		action := map[string]nifi.Action{"R": nifi.Read, "W": nifi.Write, "D": "delete"}[e.Action]
		access.Policies = append(access.Policies, nifitest.Policy{
			ID: e.ID, Resource: nifi.Resource(e.Resource), Action: action, Users: ids(e.Users), Groups: ids(e.Groups),
		})
	}
	return access, err
}
