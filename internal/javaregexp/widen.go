package javaregexp

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// ErrRejected marks a pattern or a replacement at which Java itself throws.
var ErrRejected = errors.New("Java rejects it") //nolint:staticcheck // a proper name

// Check returns [ErrRejected] for a pattern that Java cannot compile. It knows
// the common slips, such as an open bracket, and passes what it cannot judge.
func Check(pattern string) error {
	tokens, known := withoutJavaSyntax(pattern)
	if !known {
		return nil
	}
	_, err := syntax.Parse(strings.Join(tokens, ""), syntax.Perl)
	inBoth := []syntax.ErrorCode{
		syntax.ErrMissingParen, syntax.ErrUnexpectedParen, syntax.ErrMissingBracket,
		syntax.ErrTrailingBackslash, syntax.ErrMissingRepeatArgument,
	}
	if bad, ok := errors.AsType[*syntax.Error](err); ok && slices.Contains(inBoth, bad.Code) {
		return fmt.Errorf("%w: %s", ErrRejected, bad.Code)
	}
	return nil
}

// cannotMatch reports whether input fails even a wider pattern that Go can run.
// A mapping with a look-ahead thus holds up only the names that it may concern.
func cannotMatch(pattern, input string) bool {
	tokens, known := withoutJavaSyntax(pattern)
	wider := strings.Join(tokens, "")
	if !known || checkDialect(wider, input) != nil {
		return false
	}
	whole, err := regexp.Compile(`\A(?:` + wider + `)\z`)
	return err == nil && !whole.MatchString(input)
}

// withoutJavaSyntax returns the tokens of a pattern that matches at least what
// pattern does, without look-arounds, back references, atomic groups and
// possessive repeats. It reports false where even the brackets are in doubt.
func withoutJavaSyntax(pattern string) (tokens []string, known bool) {
	var closers []string // what ends each open group
	inClass, afterRepeat := false, false
	for _, t := range token.FindAllString(pattern, -1) {
		isRepeat := false
		switch {
		case inClass && t[0] == '[', strings.HasPrefix(t, "(?") && strings.Contains(t, "x"):
			return nil, false // classes within classes; comments
		case inClass, t[0] == '[':
			inClass = t != "]"
		case slices.Contains([]string{"(?=", "(?!", "(?<=", "(?<!"}, t):
			t, closers = "(?:(?:", append(closers, "){0})")
		case t == "(?>":
			t, closers = "(?:", append(closers, ")")
		case t[0] == '(':
			closers = append(closers, ")")
		case t == ")" && len(closers) > 0:
			t, closers = closers[len(closers)-1], closers[:len(closers)-1]
		case len(t) == 2 && t[0] == '\\' && '1' <= t[1] && t[1] <= '9':
			t = "(?s:.*)"
			if strings.Count(pattern, "(") > 9 {
				return nil, false // the next digit may belong to it
			}
		case t == "+" && afterRepeat:
			t = ""
		default:
			isRepeat = t == "*" || t == "+" || t == "?" || t[0] == '{'
		}
		tokens, afterRepeat = append(tokens, t), isRepeat
	}
	return tokens, true
}
