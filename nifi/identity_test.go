package nifi_test

import (
	"cmp"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/nifi"
)

// subjects pairs certificate subjects, in encoded order, with NiFi's spelling.
// The test with the tag realnifi checks each against a running NiFi.
var subjects = []struct{ subject, v2, v1 string }{
	{subject: "/OU=NIFI/CN=a", v2: "CN=a, OU=NIFI"},
	{subject: "/CN=first/OU=NIFI", v2: "OU=NIFI, CN=first"},
	{subject: "/C=US/ST=CA/L=San Jose/O=Acme/CN=b", v2: "CN=b, O=Acme, L=San Jose, ST=CA, C=US"},
	{subject: "/O=Acme, Inc./CN=Doe, Jane", v2: `CN="Doe, Jane", O="Acme, Inc."`},
	{subject: "/DC=com/DC=example/UID=jdoe", v2: "UID=jdoe, DC=example, DC=com"},
	{subject: "/O=Acme/CN=a&UID=b", v2: "CN=a + UID=b, O=Acme"},
	{subject: "/OU=東京/CN=Zoë Müller", v2: "CN=Zoë Müller, OU=東京"},
	{subject: `/O=a"b/OU=x=y/CN=*.nifi.svc`, v2: `CN=*.nifi.svc, OU="x=y", O="a\"b"`},
	{subject: `/O=two  spaces/OU=a#b/CN=a\b`, v2: `CN="a\\b", OU="a#b", O="two  spaces"`},
	{subject: `/O= lead/OU="own"/L=a+b;c/CN=trail `, v2: `CN="trail ", L="a+b;c", OU="own", O=" lead"`},
	{"/CN=mail/email=jane@example.com", "OID.1.2.840.113549.1.9.1=jane@example.com, CN=mail", "EMAILADDRESS=jane@example.com, CN=mail"},
	{
		"/serial=42/title=Boss/street=Main St/zip=123/SN=Doe/GN=Jane",
		"OID.2.5.4.42=Jane, OID.2.5.4.4=Doe, OID.2.5.4.17=123, STREET=Main St, OID.2.5.4.12=Boss, OID.2.5.4.5=42",
		"GIVENNAME=Jane, SURNAME=Doe, OID.2.5.4.17=123, STREET=Main St, T=Boss, SERIALNUMBER=42",
	},
	{"/initials=JD/generation=III/dnq=q", "OID.2.5.4.46=q, OID.2.5.4.44=III, OID.2.5.4.43=JD", "DNQ=q, GENERATION=III, INITIALS=JD"},
}

// parseSubject reads /K=V/K=V, with & between the attributes of one part.
func parseSubject(subject string) pkix.RDNSequence {
	oids := map[string]asn1.ObjectIdentifier{
		"UID": {0, 9, 2342, 19200300, 100, 1, 1}, "DC": {0, 9, 2342, 19200300, 100, 1, 25}, "email": {1, 2, 840, 113549, 1, 9, 1},
	}
	for name, n := range map[string]int{
		"CN": 3, "SN": 4, "serial": 5, "C": 6, "L": 7, "ST": 8, "street": 9, "O": 10, "OU": 11, "title": 12, "zip": 17,
		"GN": 42, "initials": 43, "generation": 44, "dnq": 46,
	} {
		oids[name] = asn1.ObjectIdentifier{2, 5, 4, n}
	}
	var sequence pkix.RDNSequence
	for part := range strings.SplitSeq(subject[1:], "/") {
		var set pkix.RelativeDistinguishedNameSET
		for attribute := range strings.SplitSeq(part, "&") {
			key, value, _ := strings.Cut(attribute, "=")
			set = append(set, pkix.AttributeTypeAndValue{Type: oids[key], Value: value})
		}
		sequence = append(sequence, set)
	}
	return sequence
}

func TestIdentity(t *testing.T) {
	for _, tt := range subjects {
		cert := &x509.Certificate{RawSubject: must(asn1.Marshal(parseSubject(tt.subject)))(t)}
		wantEqual(t, must(nifi.Identity(cert, nifi.Version{Major: 2, Minor: 6}))(t), tt.v2)
		wantEqual(t, must(nifi.Identity(cert, nifi.Version{Major: 1, Minor: 28}))(t), cmp.Or(tt.v1, tt.v2))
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
