package nifi

import (
	"crypto/x509"
	"encoding/asn1"
	"slices"
	"strings"
)

// Identity returns the name under which a NiFi of this version knows the
// holder of cert, after mappings. It differs from what cert.Subject.String
// gives in order, spacing, quoting and keywords, and between NiFi 1.x and 2.x
// for parts such as an e-mail address. Give the minor version too: 2.0 has no
// keywords for DC and UID.
func Identity(cert *x509.Certificate, version Version, mappings ...IdentityMapping) (string, error) {
	if cert == nil || version.Major < 1 {
		return "", invalidf("an identity needs a certificate and NiFi's version")
	}
	var subject []attributeSET
	if _, err := asn1.Unmarshal(cert.RawSubject, &subject); err != nil || len(subject) == 0 {
		return "", invalidf("the certificate has no subject, which NiFi takes the identity from")
	}
	var parts []string
	for _, set := range slices.Backward(subject) {
		var attributes []string
		for _, a := range set {
			var value string
			if _, err := asn1.Unmarshal(a.Value.FullBytes, &value); err != nil {
				return "", invalidf("part %s of the certificate's subject is not text", a.Type)
			}
			attributes = append(attributes, keyword(a.Type.String(), version)+"="+quoteValue(value))
		}
		parts = append(parts, strings.Join(attributes, " + "))
	}
	return MapIdentity(strings.Join(parts, ", "), mappings...)
}

// attributeSET is one part of a subject. Package asn1 reads a type as a set by
// the end of its name.
type attributeSET []struct {
	Type  asn1.ObjectIdentifier
	Value asn1.RawValue
}

// keyword names an attribute. NiFi 2.x keeps to RFC 1779, plus UID and DC from
// 2.1.0, while 1.x uses all the keywords that Java knows.
func keyword(oid string, version Version) string {
	if name, ok := map[string]string{
		"2.5.4.3": "CN", "2.5.4.6": "C", "2.5.4.7": "L", "2.5.4.8": "ST", "2.5.4.9": "STREET", "2.5.4.10": "O", "2.5.4.11": "OU",
	}[oid]; ok {
		return name
	}
	is20 := version.Major == 2 && version.Minor == 0
	if name, ok := map[string]string{"0.9.2342.19200300.100.1.1": "UID", "0.9.2342.19200300.100.1.25": "DC"}[oid]; ok && !is20 {
		return name
	}
	if name, ok := map[string]string{
		"2.5.4.4": "SURNAME", "2.5.4.5": "SERIALNUMBER", "2.5.4.12": "T", "2.5.4.42": "GIVENNAME", "2.5.4.43": "INITIALS",
		"2.5.4.44": "GENERATION", "2.5.4.46": "DNQ", "1.2.840.113549.1.9.1": "EMAILADDRESS", "1.3.6.1.4.1.42.2.11.2.1": "IP",
	}[oid]; ok && version.Major == 1 {
		return name
	}
	return "OID." + oid
}

// quoteValue quotes as Java does, which leaves a value's own quotes in place.
func quoteValue(value string) string {
	escape := strings.NewReplacer(`"`, `\"`, `\`, `\\`).Replace
	switch {
	case len(value) > 1 && strings.HasPrefix(value, `"`) && strings.HasSuffix(value, `"`):
		return `"` + escape(value[1:len(value)-1]) + `"`
	case strings.ContainsAny(value, ",+=<>#;\\\"\n"), strings.Contains(value, "  "), strings.Trim(value, " ") != value:
		return `"` + escape(value) + `"`
	}
	return value
}
