package nifi

import "strings"

// maxSearchBytes keeps a search far below any limit on the length of a URL.
const maxSearchBytes = 128

// mayBeGarbled reports whether c may reach a node as something else. A NiFi 2
// cluster decodes a URL, and passes it on without escaping all of it again: "+"
// becomes a space, "&" ends the value, and accents are composed. Proxies have
// faults of their own, so only characters known to pass are trusted.
func mayBeGarbled(c rune) bool {
	return !isAlphanumeric(c) && !strings.ContainsRune("-_.@=, ", c)
}

func isAlphanumeric(c rune) bool {
	lower, upper, digit := 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '0' <= c && c <= '9'
	return lower || upper || digit
}

// survivesURL reports whether s reaches every node as it was sent.
func survivesURL(s string) bool { return !strings.ContainsFunc(s, mayBeGarbled) }

// searchTerm returns the longest part of a name that survives a URL. NiFi
// matches any part of a name, so a search for it cannot miss the whole. It is
// empty, which matches everyone, if there is no such part.
func searchTerm(name string) string {
	var longest string
	for part := range strings.FieldsFuncSeq(name, mayBeGarbled) {
		if part = strings.TrimSpace(part); len(part) > len(longest) {
			longest = part
		}
	}
	return longest[:min(len(longest), maxSearchBytes)]
}

// garbledID is the error for an entry that no URL is known to lead to. Only
// files written by hand hold such ids.
func garbledID(id string) error {
	return invalidf("NiFi may not receive the id %q intact in a URL: stop it, and change the entry in its files", id)
}
