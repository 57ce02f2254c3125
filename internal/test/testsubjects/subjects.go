// Package testsubjects lists awkward certificate subjects with NiFi's spelling
// of each, so that one table serves the unit tests and those on a real NiFi.
package testsubjects

import (
	"crypto/x509/pkix"
	"encoding/asn1"
	"strings"
)

// Subject is a certificate's subject.
type Subject struct {
	// Text is /K=V/K=V in encoded order, with & between the attributes of one part.
	Text string
	// On2 is the identity on NiFi 2.x, and On1 that on 1.x where it differs.
	On2, On1 string
}

// All returns the subjects.
func All() []Subject {
	return []Subject{
		{Text: "/OU=NIFI/CN=a", On2: "CN=a, OU=NIFI"},
		{Text: "/CN=first/OU=NIFI", On2: "OU=NIFI, CN=first"},
		{Text: "/C=US/ST=CA/L=San Jose/O=Acme/CN=b", On2: "CN=b, O=Acme, L=San Jose, ST=CA, C=US"},
		{Text: "/O=Acme, Inc./CN=Doe, Jane", On2: `CN="Doe, Jane", O="Acme, Inc."`},
		{Text: "/DC=com/DC=example/UID=jdoe", On2: "UID=jdoe, DC=example, DC=com"},
		{Text: "/O=Acme/CN=a&UID=b", On2: "CN=a + UID=b, O=Acme"},
		{Text: "/OU=東京/CN=Zoë Müller", On2: "CN=Zoë Müller, OU=東京"},
		{Text: `/O=a"b/OU=x=y/CN=*.nifi.svc`, On2: `CN=*.nifi.svc, OU="x=y", O="a\"b"`},
		{Text: `/O=two  spaces/OU=a#b/CN=a\b`, On2: `CN="a\\b", OU="a#b", O="two  spaces"`},
		{Text: `/O= lead/OU="own"/L=a+b;c/CN=trail `, On2: `CN="trail ", L="a+b;c", OU="own", O=" lead"`},
		{"/CN=mail/email=jane@example.com", "OID.1.2.840.113549.1.9.1=jane@example.com, CN=mail", "EMAILADDRESS=jane@example.com, CN=mail"},
		{
			"/serial=42/title=Boss/street=Main St/zip=123/SN=Doe/GN=Jane",
			"OID.2.5.4.42=Jane, OID.2.5.4.4=Doe, OID.2.5.4.17=123, STREET=Main St, OID.2.5.4.12=Boss, OID.2.5.4.5=42",
			"GIVENNAME=Jane, SURNAME=Doe, OID.2.5.4.17=123, STREET=Main St, T=Boss, SERIALNUMBER=42",
		},
		{"/initials=JD/generation=III/dnq=q", "OID.2.5.4.46=q, OID.2.5.4.44=III, OID.2.5.4.43=JD", "DNQ=q, GENERATION=III, INITIALS=JD"},
	}
}

// RDNs returns the subject in the form that a certificate holds.
func (s Subject) RDNs() pkix.RDNSequence {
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
	for part := range strings.SplitSeq(s.Text[1:], "/") {
		var set pkix.RelativeDistinguishedNameSET
		for attribute := range strings.SplitSeq(part, "&") {
			key, value, _ := strings.Cut(attribute, "=")
			set = append(set, pkix.AttributeTypeAndValue{Type: oids[key], Value: value})
		}
		sequence = append(sequence, set)
	}
	return sequence
}
