package nifitest

import (
	"net/url"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// garble changes the query and the open parts of the path as a NiFi 2 cluster
// does when it replicates a request. It decodes them, and writes them into a
// new URL with "+" and "&" unescaped and with accents composed.
func (r *call) garble(s scope) {
	if s != replicated || !r.merged() || r.version.isOne() {
		return
	}
	received := func(sent string) string { return norm.NFC.String(strings.ReplaceAll(sent, "+", " ")) }
	for i, param := range r.params {
		r.params[i] = received(param)
	}
	query := url.Values{}
	for key, values := range r.query {
		for _, value := range values {
			value, _, _ = strings.Cut(value, "&")
			query.Add(key, received(value))
		}
	}
	r.query = query
}
