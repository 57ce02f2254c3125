// Package text keeps names and foreign text harmless: it refuses names that
// would corrupt NiFi's files, and escapes what a terminal would interpret.
package text

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// CheckName reports why NiFi could not store name as an identity, a group name
// or an id. NiFi itself checks nothing: one line feed in an identity cuts off
// users.xml on every node.
func CheckName(name string) error {
	if strings.TrimSpace(name) == "" {
		return errors.New("the name is blank")
	}
	if !utf8.ValidString(name) {
		return fmt.Errorf("%q is not valid UTF-8", name)
	}
	for _, r := range name {
		if unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Zl, unicode.Zp) || r == 0xFFFE || r == 0xFFFF {
			return fmt.Errorf("%q holds the control character %U, which would corrupt NiFi's files", name, r)
		}
	}
	return nil
}

// CheckStoredName is [CheckName] for a name that NiFi holds already. It refuses
// only what breaks NiFi's files, and so lets a tab pass.
func CheckStoredName(name string) error {
	breaksFiles := func(r rune) bool { return (r < ' ' && r != '\t') || r == 0xFFFE || r == 0xFFFF }
	if name == "" || !utf8.ValidString(name) || strings.ContainsFunc(name, breaksFiles) {
		return CheckName(name)
	}
	return nil
}

// Printable escapes whatever could move the cursor, start a line or reorder
// text in a terminal or a log. All else is kept.
func Printable(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, steersTerminal) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if steersTerminal(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func steersTerminal(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}
