package nifi_test

import (
	"strings"
	"testing"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func TestAnyNameIsFoundAndDeleted(t *testing.T) {
	for _, name := range []string{
		"bob+ops@example.com", "Zoe\u0308", "R&D", "&", "+", "東京", "100%41", "a;b#c?d", "tab\there", " edge ", strings.Repeat("long", 5000),
	} {
		cluster := must(nifitest.New(nifitest.Config{}))(t)
		wantIs(t, cluster.EditAccess(func(a *nifitest.Access) {
			a.Users = append(a.Users, nifitest.User{ID: "u", Identity: name}, nifitest.User{Identity: name + "2"})
			a.Groups = append(a.Groups, nifitest.Group{ID: "g", Name: name})
		}), nil)
		c := must(cluster.Client())(t)
		user, group := must(c.FindUser(t.Context(), name))(t), must(c.FindGroup(t.Context(), name))(t)
		wantEqual(t, []string{user.ID, group.ID}, []string{"u", "g"})
		wantIs(t, c.AddMembers(t.Context(), group, user), nil)
		wantIs(t, c.DeleteUser(t.Context(), user), nil)
		wantIs(t, errOf(c.FindUser(t.Context(), name)), nifi.ErrNotFound)
	}
}

// Files written by hand may hold any id, and a NiFi 2 cluster takes "a+b" for "a b".
func TestAGarbledIDIsNeitherAbsentNorAnother(t *testing.T) {
	for version, want := range map[string]error{"1.28.1": nil, "2.6.0": nifi.ErrInvalid} {
		cluster := must(nifitest.New(nifitest.Config{Version: version}))(t)
		wantIs(t, cluster.EditAccess(func(a *nifitest.Access) {
			a.Users = append(a.Users, nifitest.User{ID: "a+b", Identity: "ann"}, nifitest.User{ID: "a b", Identity: "bob"}, nifitest.User{ID: "c+d", Identity: "cy"})
			a.Policies = append(a.Policies, nifitest.Policy{ID: "p+q", Resource: nifi.ResourceCounters, Action: nifi.Read})
		}), nil)
		c := must(cluster.Client())(t)
		for _, name := range []string{"ann", "cy"} {
			user := must(c.FindUser(t.Context(), name))(t)
			wantEqual(t, user.Identity, name)
			wantIs(t, c.DeleteUser(t.Context(), user), want)
		}
		wantEqual(t, must(c.FindUser(t.Context(), "bob"))(t).ID, "a b")
		wantIs(t, c.DeleteUser(t.Context(), nifi.User{ID: "x+y"}), nil)
		wantIs(t, c.DeletePolicy(t.Context(), "p+q"), want)
	}
}
