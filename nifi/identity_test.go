package nifi_test

import (
	"cmp"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"testing"

	"github.com/nifikit/nifikit/internal/test/testsubjects"
	"github.com/nifikit/nifikit/nifi"
)

func TestIdentity(t *testing.T) {
	for _, tt := range testsubjects.All() {
		cert := &x509.Certificate{RawSubject: must(asn1.Marshal(tt.RDNs()))(t)}
		wantEqual(t, must(nifi.Identity(cert, nifi.Version{Major: 2, Minor: 6}))(t), tt.On2)
		wantEqual(t, must(nifi.Identity(cert, nifi.Version{Major: 1, Minor: 28}))(t), cmp.Or(tt.On1, tt.On2))
	}
}

func TestIdentityNeverGuesses(t *testing.T) {
	v2 := nifi.Version{Major: 2}
	number := pkix.RDNSequence{{{Type: asn1.ObjectIdentifier{2, 5, 4, 3}, Value: 7}}}
	for _, subject := range []pkix.RDNSequence{number, {}} {
		wantIs(t, errOf(nifi.Identity(&x509.Certificate{RawSubject: must(asn1.Marshal(subject))(t)}, v2)), nifi.ErrInvalid)
	}
	wantIs(t, errOf(nifi.Identity(nil, v2)), nifi.ErrInvalid)
	wantIs(t, errOf(nifi.Identity(&x509.Certificate{}, nifi.Version{})), nifi.ErrInvalid, "version")
}

func TestMapIdentity(t *testing.T) {
	type rules = []nifi.IdentityMapping
	for name, tt := range map[string]struct {
		rules    rules
		in, want string
	}{
		"a greedy group":      {rules{{Pattern: "CN=(.*)", Value: "$1"}}, "CN=n1, O=ca", "n1, O=ca"},
		"only a whole match":  {rules{{Pattern: `CN=(\w+)`, Value: "$1"}}, "CN=n1, O=ca", "CN=n1, O=ca"},
		"keys sort as text":   {rules{{Key: "9", Pattern: "^.*$", Value: "nine"}, {Key: "10", Pattern: "^.*$", Value: "ten"}}, "x", "ten"},
		"upper case, in full": {rules{{Pattern: "^(.*)$", Value: "$1", Transform: "UPPER"}}, "straße", "STRASSE"},
		"lower case":          {rules{{Pattern: "^(.*)@(.*)$", Value: "$1", Transform: "LOWER"}}, "Bob@EXAMPLE", "bob"},
		"rules that NiFi skips": {
			rules{{Pattern: "x", Value: " "}, {Pattern: "x", Value: "y", Transform: "upper"}, {Pattern: "x", Value: "z"}}, "x", "z",
		},
	} {
		if got := must(nifi.MapIdentity(tt.in, tt.rules...))(t); got != tt.want {
			t.Errorf("%s: got %q, want %q", name, got, tt.want)
		}
	}
	wantIs(t, errOf(nifi.MapIdentity("x", nifi.IdentityMapping{Key: "dn", Pattern: "(?=x).", Value: "y"})), nifi.ErrInvalid, `"dn"`)
}

func TestIdentityOnNiFi20HasNoKeywordsForDCAndUID(t *testing.T) {
	cert := &x509.Certificate{RawSubject: must(asn1.Marshal(testsubjects.Subject{Text: "/DC=corp/UID=a/CN=b"}.RDNs()))(t)}
	wantEqual(t, must(nifi.Identity(cert, nifi.Version{Major: 2}))(t), "CN=b, OID.0.9.2342.19200300.100.1.1=a, OID.0.9.2342.19200300.100.1.25=corp")
	wantEqual(t, must(nifi.Identity(cert, nifi.Version{Major: 2, Minor: 1}))(t), "CN=b, UID=a, DC=corp")
}
