package nifitest_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func TestInheritance(t *testing.T) {
	r := newRig(t, nifitest.Config{})
	add := func(group, kind string) string {
		id, err := r.AddComponent(group, kind, "name")
		must(t, err)
		return "/" + kind + "/" + id
	}
	root := "/process-groups/" + r.RootGroupID()
	child := add("root", "process-groups")
	processor := add(strings.TrimPrefix(child, "/process-groups/"), "processors")

	for _, tt := range []struct {
		above, below    string
		inherits, stays bool // stays: also when below has a policy of its own
	}{
		{root, processor, true, false},
		{"/data" + root, "/data" + processor, true, false},
		{"/operation" + child, "/operation" + processor, true, false},
		{"/provenance-data" + root, "/provenance-data" + child, true, false},
		{"/controller", "/parameter-contexts", true, false},
		{"/controller", add("", "parameter-contexts"), true, false},
		{"/controller", add("", "reporting-tasks"), true, false},
		{"/policies", "/policies" + processor, true, true},
		{"/policies" + root, "/policies" + child, true, true},
		{"/restricted-components", "/restricted-components/execute-code", true, true},
		{"/data-transfer" + root, "/data-transfer" + add("root", "input-ports"), false, false},
		{root, "/data" + child, false, false},
		{root, "/processors/unknown", false, false},
	} {
		below := nifi.Resource(tt.below)
		must(t, r.EditAccess(func(a *nifitest.Access) {
			*a = nifitest.Access{
				Users:    []nifitest.User{{ID: "u", Identity: "alice"}},
				Groups:   []nifitest.Group{{ID: "g", Name: "team", Members: []string{"u"}}},
				Policies: []nifitest.Policy{{Resource: nifi.Resource(tt.above), Action: "write", Groups: []string{"g"}}},
			}
		}))
		inherits, reads := r.Allowed("alice", below, "write"), r.Allowed("alice", below, "read")
		r.Grant("bob", below, "write")
		if stays := r.Allowed("alice", below, "write"); inherits != tt.inherits || stays != tt.stays || reads {
			t.Errorf("from %s to %s: inherits = %t, stays = %t, reads = %t", tt.above, tt.below, inherits, stays, reads)
		}
	}
}

func TestAddComponentRefusesWhatNiFiCannotHold(t *testing.T) {
	r := newRig(t, nifitest.Config{})
	for _, tt := range [][2]string{{"root", "robots"}, {"root", "templates"}, {"", "processors"}, {"missing", "funnels"}, {"root", "reporting-tasks"}} {
		if _, err := r.AddComponent(tt[0], tt[1], "name"); err == nil {
			t.Errorf("added %s to group %q", tt[1], tt[0])
		}
	}
}

func TestEditAccessIsAllOrNothing(t *testing.T) {
	r := newRig(t, nifitest.Config{})
	before := r.Access()
	r.Access().Policies[0].Users[0] = "changed in a copy"
	for want, edit := range map[string]func(*nifitest.Access){
		`user "CN=admin" occurs twice`: func(a *nifitest.Access) { a.Users = append(a.Users, nifitest.User{Identity: nifitest.Admin}) },
		`id "x" occurs twice`:          func(a *nifitest.Access) { a.Users[0].ID, a.Users[1].ID = "x", "x" },
		"neither read nor write":       func(a *nifitest.Access) { a.Policies[0].Action = "R" },
	} {
		if err := r.EditAccess(edit); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("EditAccess() = %v, want an error with %q", err, want)
		}
	}
	if diff := cmp.Diff(before, r.Access()); diff != "" {
		t.Errorf("access changed (-want +got):\n%s", diff)
	}
}

func TestReadOnlyTenantsAndDanglingMembers(t *testing.T) {
	r := newRig(t, nifitest.Config{})
	must(t, r.EditAccess(func(a *nifitest.Access) {
		a.Users = append(a.Users, nifitest.User{ID: "u", Identity: "ldap", ReadOnly: true})
		a.Groups = []nifitest.Group{{ID: "ldap", Name: "staff", ReadOnly: true}, {ID: "g", Name: "team", Members: []string{"u", "gone"}}}
	}))
	r.expect("nifi-0", "GET /tenants/users/u", "", 200, `"identity":"ldap","configurable":false`)
	r.expect("nifi-0", "DELETE /tenants/users/u?version=0", "", 400, "does not support modification")
	r.expect("nifi-0", "PUT /tenants/user-groups/ldap", creation(`{"id":"ldap","identity":"x"}`), 400, "does not support modification")

	r.expect("nifi-0", "GET /tenants/user-groups", "", 200, "User ID - gone (removed externally)")
	r.expect("nifi-0", "GET /tenants/user-groups/g", "", 404, "Unable to find user with id 'gone'")
	r.expect("nifi-0", "PUT /tenants/user-groups/g", creation(`{"id":"g","identity":"team","users":[{"id":"gone"}]}`), 409, "users that don't exist")
	r.expect("nifi-0", "PUT /tenants/user-groups/g", creation(`{"id":"g","identity":"team","users":[{"id":"u"}]}`), 200)
}

func TestLineFeedBreaksEveryLaterTenantWrite(t *testing.T) {
	r := newRig(t, nifitest.Config{})
	id := r.createBob()
	r.expect("nifi-0", "POST /tenants/users", creation(`{"identity":"a\nb"}`), 500, "Unable to save Authorizations")
	r.expect("nifi-0", "POST /tenants/users", creation(`{"identity":"carol"}`), 500)
	r.expect("nifi-0", "DELETE /tenants/users/"+id+"?version=0", "", 500)
	r.expect("nifi-0", "GET /tenants/users", "", 200)
}

func TestTokenExpires(t *testing.T) {
	config := nifitest.Config{Passwords: map[string]string{nifitest.Admin: "s3cret"}, TokenLifetime: time.Minute}
	simulate(t, config, func(t *testing.T, r *rig) {
		token := r.as("").expect("nifi-1", "POST /access/token", "username=CN%3Dadmin&password=s3cret", 201)
		user := r.as("", "Authorization", "Bearer "+token)
		user.expect("nifi-1", list, "", 200)
		user.expect("nifi-0", list, "", 401, "invalid_token")
		r.as("", "Cookie", "__Secure-Authorization-Bearer="+token).expect("nifi-1", "DELETE /access/logout", "", 403)
		time.Sleep(time.Minute)
		user.expect("nifi-1", list, "", 401, "Session Expired")
		if log := fmt.Sprint(r.Requests()); strings.Contains(log, "s3cret") || strings.Contains(log, token) {
			t.Errorf("the log of requests holds a secret: %s", log)
		}
	})
}

func TestProxiedEntities(t *testing.T) {
	r := newRig(t, nifitest.Config{Version: "2.11.0"})
	for chain, want := range map[string]string{"<alice>": "alice", `<a\>b>`: `a\u003eb`, "<<Wm/Dqw==>>": "Zoë", "<alice><CN=nifi-1>": "alice"} {
		r.as("CN=nifi-0", "X-ProxiedEntitiesChain", chain).expect("nifi-0", "GET /flow/current-user", "", 200, `"identity":"`+want+`"`)
	}
	r.as("CN=nifi-0", "X-ProxiedEntitiesChain", "<alice><bob>").expect("nifi-0", "GET /flow/current-user", "", 403, "not trusted")
}
