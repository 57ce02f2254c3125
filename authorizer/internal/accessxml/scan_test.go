package accessxml

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/nifi"
)

const usersXML = declaration + `<tenants>
    <groups>
        <group identifier="G" name="admins">
            <user identifier="A"/>
            <user identifier="gone"/>
        </group>
        <group identifier="H" name="nobody"/>
    </groups>
    <users>
        <user identifier="A" identity="CN=Zoë"/>
        <user identifier="B" identity="bob"/>
    </users>
</tenants>
`

const policiesXML = declaration + `<authorizations>
    <policies>
        <policy identifier="P" resource="/flow" action="R">
            <group identifier="G"/>
            <user identifier="A"/>
        </policy>
        <policy identifier="Q" resource="/buckets" action="D">
            <user identifier="B"/>
        </policy>
        <policy identifier="P" resource="/proxy" action="W"/>
    </policies>
</authorizations>
`

func mustTenants(t *testing.T, text string) *Tenants {
	t.Helper()
	tenants, err := ParseTenants("users.xml", []byte(text))
	if err != nil {
		t.Fatalf("%v, in:\n%s", err, text)
	}
	return tenants
}

func mustPolicies(t *testing.T, text string) *Policies {
	t.Helper()
	policies, err := ParsePolicies("authorizations.xml", []byte(text))
	if err != nil {
		t.Fatalf("%v, in:\n%s", err, text)
	}
	return policies
}

func assertEqual[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func swap(text string, oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(text) }

// spellings are usersXML as other people and programs would write it.
func spellings() map[string]string {
	return map[string]string{
		"as NiFi writes it": usersXML,
		"byte order mark":   "\ufeff" + usersXML,
		"CRLF":              swap(usersXML, "\n", "\r\n"),
		"CR":                swap(usersXML, "\n", "\r"),
		"tabs":              swap(usersXML, "    ", "\t"),
		"one line":          swap(usersXML, "    ", "", "\n", ""),
		"no declaration":    strings.TrimPrefix(usersXML, declaration),
		"XML 1.1":           swap(usersXML, "1.0", "1.1"),
		"ISO-8859-1":        swap(usersXML, "UTF-8", "ISO-8859-1", "ë", "\xeb"),
		"US-ASCII":          swap(usersXML, "UTF-8", "US-ASCII", "ë", "&#xEB;"),
		"single quotes":     swap(usersXML, `"`, `'`),
		"spaces in tags":    swap(usersXML, `r="`, "r\n = \"", `"/>`, `" />`, "</users>", "</users\n>"),
		"end tags":          swap(usersXML, `"bob"/>`, `"bob"><!-- left --></user>`),
		"comments":          swap(usersXML, ">\n", "> <!-- <user/> -->\n"),
		"instructions":      swap(usersXML, "<users>", "<users><?edit me?><![CDATA[ ]]>&#32;"),
		"member without id": swap(usersXML, `<user identifier="gone"/>`, `<user/><user identifier="gone"/>`),
		"schema location":   swap(usersXML, "<tenants>", `<tenants s:noNamespaceSchemaLocation="t.xsd" xmlns="" xmlns:s="`+schemaInstance+`">`),
	}
}

func TestParseTenants(t *testing.T) {
	for name, text := range spellings() {
		t.Run(name, func(t *testing.T) {
			tenants := mustTenants(t, text)
			assertEqual(t, []User{{"A", "CN=Zoë"}, {"B", "bob"}}, tenants.Users)
			assertEqual(t, []Group{{"G", "admins", []string{"A", "gone"}}, {"H", "nobody", nil}}, tenants.Groups)
			assertEqual(t, text, written(t, tenants))
		})
	}
}

func TestParsePoliciesKeepsDuplicatesAndRegistryActions(t *testing.T) {
	assertEqual(t, []Policy{
		{"P", "/flow", "R", []string{"G"}, []string{"A"}},
		{"Q", "/buckets", "D", nil, []string{"B"}},
		{"P", "/proxy", "W", nil, nil},
	}, mustPolicies(t, policiesXML).Policies)
}

func TestAttributesReadAsInJava(t *testing.T) {
	for raw, want := range map[string]string{
		"a\tb\r\nc\rd\ne":        "a b c d e",
		"a&#9;b\tc":              "a\tb c",
		"  &lt;a&amp;b&quot;>  ": `  <a&b">  `,
		"&#xFFFD;&#x1F642;":      "\ufffd🙂",
		"&amp;#xD800;":           "&#xD800;",
	} {
		assertEqual(t, want, mustTenants(t, swap(usersXML, "bob", raw)).Users[1].Identity)
	}
}

type refusal struct {
	text   string
	line   int
	reason string
}

func refusedTenants() map[string]refusal {
	const bob = `<user identifier="B" identity="bob"/>`
	return map[string]refusal{
		"0 bytes":              {"", 1, "empty"},
		"only a declaration":   {declaration, 2, "empty"},
		"zeroes":               {usersXML + "\x00\x00", 15, `"\x00"`},
		"cut in a tag":         {strings.Split(usersXML, "bob")[0], 12, "cut off"},
		"cut between tags":     {strings.Split(usersXML, "</users>")[0], 13, "cut off inside <users>"},
		"the other file":       {policiesXML, 2, "<authorizations> where NiFi needs <tenants>"},
		"second root":          {usersXML + "<tenants/>", 15, "outside <tenants>"},
		"text after the root":  {usersXML + "\nEOF\n", 16, `"EOF"`},
		"late declaration":     {"\n" + usersXML, 2, "must come first"},
		"DOCTYPE":              {swap(usersXML, "<tenants>", "<!DOCTYPE tenants><tenants>"), 2, "DOCTYPE"},
		"namespace":            {swap(usersXML, "<tenants>", `<tenants xmlns="urn:x">`), 2, "xmlns"},
		"users first":          {"<tenants><users/>\n<groups/></tenants>", 2, "<groups> must come before <users>"},
		"two lists":            {"<tenants><users/>\n<users/></tenants>", 2, "second <users>"},
		"unknown element":      {swap(usersXML, bob, "<person/>"), 12, "<person> is not allowed in <users>"},
		"unknown attribute":    {swap(usersXML, `"bob"`, `"bob" mail="b"`), 12, "attribute mail"},
		"prefixed attribute":   {swap(usersXML, `"bob"`, `"bob" x:identity="root" xmlns:x="urn:x"`), 12, "x:identity"},
		"repeated attribute":   {swap(usersXML, `"bob"`, `"bob" identity="root"`), 12, "twice"},
		"repeated prefix":      {swap(usersXML, `"bob"`, `"bob" xmlns:x="a" xmlns:x="a"`), 12, "twice"},
		"attributes that abut": {swap(usersXML, `"B" `, `"B"`), 12, "space is missing"},
		"no identity":          {swap(usersXML, ` identity="bob"`, ""), 12, "has no identity"},
		"blank identity":       {swap(usersXML, "bob", " "), 12, "blank"},
		"wide blank":           {swap(usersXML, "bob", "\u3000"), 12, "blank"},
		"line separators":      {swap(usersXML, "bob", "b\u2028o\u2029b"), 12, "line break"},
		"blank member":         {swap(usersXML, "gone", ""), 6, "blank"},
		"line break":           {swap(usersXML, "bob", "b&#10;o&#10;b"), 12, "line break"},
		"control character":    {swap(usersXML, "bob", "b&#1;"), 12, "malformed"},
		"surrogate":            {swap(usersXML, "bob", "b&#55296;"), 12, "&#55296;"},
		"bare ampersand":       {swap(usersXML, "bob", "R&D"), 12, "malformed"},
		"wrong end tag":        {swap(usersXML, "</users>", "</user>"), 13, "closed by </user>"},
		"merge conflict":       {swap(usersXML, bob, "======="), 12, `"======="`},
		"space in a user":      {swap(usersXML, `"bob"/>`, `"bob"> </user>`), 12, "must be empty"},
		"wrong encoding":       {swap(usersXML, "ë", "\xeb"), 11, "not valid UTF-8"},
	}
}

func assertRefused(t *testing.T, err error, file string, want refusal) {
	t.Helper()
	if !errors.Is(err, nifi.ErrInvalid) || !strings.HasPrefix(err.Error(), fmt.Sprintf("%s:%d: ", file, want.line)) ||
		!strings.Contains(err.Error(), want.reason) {
		t.Errorf("error = %v, want %q on line %d", err, want.reason, want.line)
	}
}

func TestParseTenantsRefuses(t *testing.T) {
	for name, tt := range refusedTenants() {
		t.Run(name, func(t *testing.T) {
			_, err := ParseTenants("users.xml", []byte(tt.text))
			assertRefused(t, err, "users.xml", tt)
		})
	}
}

func TestParsePoliciesRefuses(t *testing.T) {
	for _, tt := range []refusal{
		{swap(policiesXML, `"R"`, `"read"`), 4, `must be "R" or "W"`},
		{swap(policiesXML, `"B"/>`, `"B"/><group identifier="G"/>`), 9, "<group> must come before <user>"},
	} {
		_, err := ParsePolicies("authorizations.xml", []byte(tt.text))
		assertRefused(t, err, "authorizations.xml", tt)
	}
}

func TestNoCutOffFileParses(t *testing.T) {
	for n := range len(strings.TrimSpace(usersXML)) {
		if _, err := ParseTenants("users.xml", []byte(usersXML[:n])); !errors.Is(err, nifi.ErrInvalid) {
			t.Errorf("the first %d bytes: error = %v, want ErrInvalid", n, err)
		}
	}
}

func TestSizeLimit(t *testing.T) {
	if _, err := ParseTenants("users.xml", make([]byte, MaxSize+1)); !errors.Is(err, nifi.ErrTooLarge) {
		t.Errorf("error = %v, want ErrTooLarge", err)
	}
}
