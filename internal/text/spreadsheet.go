package text

import (
	"strings"
	"unicode"
)

// SpreadsheetCell returns s as a CSV field that a spreadsheet keeps as text. It
// is [Printable], with an apostrophe before a formula, a number or a date.
func SpreadsheetCell(s string) string {
	// Where the decimal mark is a comma, spreadsheets start a new cell at a semicolon.
	parts := strings.Split(Printable(s), ";")
	for i, part := range parts {
		if isFormula(part) || isNumberOrDate(part) {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}

// isFormula looks past what an import may strip, and knows the wide forms that East Asian versions accept.
func isFormula(s string) bool {
	mayBeStripped := func(r rune) bool { return r == '"' || unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }
	return strings.IndexAny(strings.TrimLeftFunc(s, mayBeStripped), "=+-@＝＋－＠") == 0
}

func isNumberOrDate(s string) bool {
	return strings.ContainsAny(s, "0123456789") && strings.Trim(s, "0123456789 .,:/-+%eE") == ""
}
