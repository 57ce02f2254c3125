package accessxml

import (
	"errors"
	"slices"
	"testing"

	"github.com/nifikit/nifikit/nifi"
)

// accepted reports whether a file parsed. A refusal must be an ErrInvalid.
func accepted(t *testing.T, err error) bool {
	t.Helper()
	if err != nil && !errors.Is(err, nifi.ErrInvalid) {
		t.Fatalf("error = %v, want ErrInvalid", err)
	}
	return err == nil
}

func with(ids []string, id string) []string {
	if slices.Contains(ids, id) {
		return ids
	}
	return append(slices.Clone(ids), id)
}

// FuzzTenants checks that whatever parses can be edited, and reads back so.
func FuzzTenants(f *testing.F) {
	for _, text := range spellings() {
		f.Add(text, "<東京\t'&\">")
	}
	for _, tt := range refusedTenants() {
		f.Add(tt.text, "a")
	}
	f.Add("<tenants/>", "a")
	f.Add(usersXML, "a\nb")
	f.Fuzz(func(t *testing.T, text, name string) {
		file, err := ParseTenants("users.xml", []byte(text))
		if !accepted(t, err) {
			return
		}
		assertEqual(t, text, written(t, file))

		users, groups := slices.Clone(file.Users), slices.Clone(file.Groups)
		if len(users) > 0 {
			last := users[len(users)-1].ID
			file.RemoveUser(last)
			users = slices.DeleteFunc(users, func(u User) bool { return u.ID == last })
		}
		if len(groups) > 0 {
			file.RenameGroup(groups[0].ID, name)
			file.AddMember(groups[0].ID, name)
			groups[0].Name, groups[0].Users = name, with(groups[0].Users, name)
		}
		file.AddUser(User{name, name})
		file.AddGroup(Group{name, name, []string{name}})
		if data, err := file.Bytes(); accepted(t, err) {
			got := mustTenants(t, string(data))
			assertEqual(t, append(users, User{name, name}), got.Users)
			assertEqual(t, append(groups, Group{name, name, []string{name}}), got.Groups)
		}
	})
}

// FuzzPolicies checks that members of both kinds can join whatever parses.
func FuzzPolicies(f *testing.F) {
	f.Add(policiesXML, "new")
	f.Add(swap(policiesXML, "\n", "<!-- -->", "    ", ""), "A")
	f.Add(`<authorizations><policies><policy action="R" resource="/" identifier="P"></policy></policies></authorizations>`, "G")
	f.Fuzz(func(t *testing.T, text, id string) {
		file, err := ParsePolicies("authorizations.xml", []byte(text))
		if !accepted(t, err) {
			return
		}
		want, seen := slices.Clone(file.Policies), map[string]bool{}
		for i, p := range want {
			file.AddUser(p.ID, id)
			file.AddGroup(p.ID, id)
			if !seen[p.ID] {
				seen[p.ID], want[i].Users, want[i].Groups = true, with(p.Users, id), with(p.Groups, id)
			}
		}
		if data, err := file.Bytes(); accepted(t, err) {
			assertEqual(t, want, mustPolicies(t, string(data)).Policies)
		}
	})
}
