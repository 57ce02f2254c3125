package accessxml

import (
	"errors"
	"testing"

	"github.com/nifikit/nifikit/nifi"
)

func written(t *testing.T, file interface{ Bytes() ([]byte, error) }) string {
	t.Helper()
	data, err := file.Bytes()
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEditsFollowTheLayout(t *testing.T) {
	const edited = declaration + `<tenants>
    <groups>
        <group identifier="G" name="owners">
            <user identifier="A"/>
            <user identifier="C"/>
        </group>
        <group identifier="H" name="nobody">
            <user identifier="C"/>
        </group>
        <group identifier="I" name="new">
            <user identifier="A"/>
        </group>
    </groups>
    <users>
        <user identifier="A" identity="CN=Zoë"/>
        <user identifier="C" identity="&lt;R&amp;D&gt; &quot;Müller's&quot;"/>
    </users>
</tenants>
`
	for name, style := range map[string][]string{
		"NiFi's":     nil,
		"two spaces": {"    ", "  "},
		"tabs, CRLF": {"    ", "\t", "\n", "\r\n"},
		"CR":         {"\n", "\r"},
		"flush left": {"    ", ""},
		"one line":   {"    ", "", "\n", ""},
		"marked":     {"<?xml", "\ufeff<?xml"},
		"ISO-8859-1": {"UTF-8", "ISO-8859-1", "ë", "\xeb", "ü", "\xfc"},
		"US-ASCII":   {"UTF-8", "US-ASCII", "ë", "&#xEB;", "ü", "&#252;"},
	} {
		t.Run(name, func(t *testing.T) {
			f := mustTenants(t, swap(usersXML, style...))
			f.AddUser(User{"C", `<R&D> "Müller's"`})
			f.RemoveUser("B")
			f.RenameGroup("G", "owners")
			f.RemoveMember("G", "gone")
			f.AddMember("G", "C")
			f.AddMember("H", "C")
			f.AddGroup(Group{ID: "I", Name: "new"})
			f.AddMember("I", "A")
			assertEqual(t, swap(edited, style...), written(t, f))
		})
	}
}

func TestEmptyFilesFillAsNiFiWouldFillThem(t *testing.T) {
	want := mustTenants(t, usersXML)
	for name, f := range map[string]*Tenants{
		"new":         NewTenants(),
		"no lists":    mustTenants(t, declaration+"<tenants/>\n"),
		"open root":   mustTenants(t, declaration+"<tenants></tenants>\n"),
		"only users":  mustTenants(t, declaration+"<tenants>\n    <users>\n    </users>\n</tenants>\n"),
		"only groups": mustTenants(t, declaration+"<tenants>\n    <groups></groups>\n</tenants>\n"),
	} {
		t.Run(name, func(t *testing.T) {
			for _, user := range want.Users {
				f.AddUser(user)
			}
			for _, group := range want.Groups {
				f.AddGroup(group)
			}
			assertEqual(t, usersXML, written(t, f))
		})
	}
	// The fixture repeats an id, which no edit can.
	unique := swap(policiesXML, `"P" resource="/proxy"`, `"S" resource="/proxy"`)
	p := NewPolicies()
	for _, policy := range mustPolicies(t, unique).Policies {
		p.Add(policy)
	}
	assertEqual(t, unique, written(t, p))
}

func TestCommentsStayWithTheirLines(t *testing.T) {
	f := mustTenants(t, `<tenants><users>
  <!-- staff -->
  <user identifier="A" identity="a"/> <!-- left in May -->
  <user identifier='B' identity = 'b' /> <!-- on call -->
  <!-- end of staff -->
</users></tenants>`)
	f.RemoveUser("A")
	f.RenameUser("B", "O'Neil")
	f.AddUser(User{"C", "c"})
	assertEqual(t, `<tenants><users>
  <!-- staff -->
   <!-- left in May -->
  <user identifier='B' identity = 'O&#39;Neil' /> <!-- on call -->
  <user identifier="C" identity="c"/>
  <!-- end of staff -->
</users></tenants>`, written(t, f))
}

func TestPolicyEdits(t *testing.T) {
	p := mustPolicies(t, policiesXML)
	p.AddUser("P", "B")
	p.AddGroup("P", "H")
	p.RemoveGroup("P", "G")
	p.AddGroup("Q", "G")
	p.RemoveUser("Q", "B")
	p.Add(Policy{"R", "/tenants", "W", []string{"G", "G"}, []string{"A"}})
	assertEqual(t, []Policy{
		{"P", "/flow", "R", []string{"H"}, []string{"A", "B"}},
		{"Q", "/buckets", "D", []string{"G"}, nil},
		{"P", "/proxy", "W", nil, nil},
		{"R", "/tenants", "W", []string{"G"}, []string{"A"}},
	}, mustPolicies(t, written(t, p)).Policies)
}

func TestEditsThatCancelOutChangeNothing(t *testing.T) {
	f := mustTenants(t, spellings()["comments"])
	f.RemoveMember("G", "A")
	assertEqual(t, true, f.Changed())
	f.AddMember("G", "A")
	f.AddMember("H", "B")
	f.RemoveMember("H", "B")
	f.RemoveMember("absent", "B")
	f.RenameUser("B", "bob")
	f.AddUser(User{"C", "c"})
	f.RemoveUser("C")
	f.RemoveGroup("absent")
	assertEqual(t, false, f.Changed())
	assertEqual(t, spellings()["comments"], written(t, f))
}

func TestABadEditWritesNothing(t *testing.T) {
	for name, edit := range map[string]func(*Tenants){
		"line feed":         func(f *Tenants) { f.AddUser(User{"C", "a\nb"}) },
		"control character": func(f *Tenants) { f.RenameUser("A", "a\x01") },
		"not UTF-8":         func(f *Tenants) { f.AddGroup(Group{ID: "I", Name: "\xff"}) },
		"not a character":   func(f *Tenants) { f.RenameGroup("G", "\uffff") },
		"blank member":      func(f *Tenants) { f.AddMember("G", " ") },
		"no id":             func(f *Tenants) { f.AddUser(User{"", "a"}) },
		"taken id":          func(f *Tenants) { f.AddUser(User{"A", "a"}) },
		"unknown group":     func(f *Tenants) { f.AddMember("absent", "A") },
		"removed user":      func(f *Tenants) { f.RemoveUser("A"); f.RenameUser("A", "a") },
	} {
		f := mustTenants(t, usersXML)
		edit(f)
		if data, err := f.Bytes(); !errors.Is(err, nifi.ErrInvalid) || len(data) > 0 || !f.Changed() {
			t.Errorf("%s: Bytes() = %q, %v; want ErrInvalid", name, data, err)
		}
	}
}
