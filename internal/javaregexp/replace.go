// Package javaregexp runs NiFi's identity mappings with the results that Java
// gives, and refuses those for which Go's regular expressions cannot.
package javaregexp

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// ReplaceIfMatches reports whether pattern matches the whole of input. If so,
// it returns input with every match replaced, as Java's String.replaceAll does.
func ReplaceIfMatches(pattern, input, replacement string) (result string, matched bool, err error) {
	m, err := compileFor(pattern, input)
	if err != nil && cannotMatch(pattern, input) {
		return input, false, nil
	}
	if err != nil {
		return "", false, err
	}
	if !m.whole.MatchString(input) {
		return input, false, nil
	}
	template, err := goTemplate(replacement, m.first)
	if err != nil {
		return "", false, fmt.Errorf("value %q: %w: %w", replacement, ErrRejected, err)
	}
	return m.replaceAll(input, template), true, nil
}

func compileFor(pattern, input string) (matcher, error) {
	if err := checkDialect(pattern, input); err != nil {
		return matcher{}, err
	}
	m, err := compile(pattern)
	if err == nil {
		return m, nil
	}
	if rejected := Check(pattern); rejected != nil {
		return m, fmt.Errorf("pattern %q: %w", pattern, rejected)
	}
	return m, fmt.Errorf("pattern %q cannot be expressed in Go: %w", pattern, err)
}

type matcher struct {
	first, whole *regexp.Regexp
	// later skips one character and captures the next match. Go cannot start a
	// search in the middle of a text, and that character keeps ^ and \b right.
	later *regexp.Regexp
}

func compile(pattern string) (m matcher, err error) {
	if m.first, err = regexp.Compile(pattern); err != nil {
		return m, err
	}
	if m.whole, err = regexp.Compile(`\A(?:` + pattern + `)\z`); err != nil {
		return m, err
	}
	m.later, err = regexp.Compile(`\A(?s:..*?)(` + pattern + `)`)
	return m, err
}

// replaceAll differs from Go's in one way: an empty match counts even directly
// after another match. So (.*) matches twice.
func (m matcher) replaceAll(input, template string) string {
	var out []byte
	copied := 0
	for from := 0; from <= len(input); {
		match := m.find(input, from)
		if match == nil {
			break
		}
		out = m.first.ExpandString(append(out, input[copied:match[0]]...), template, input, match)
		copied, from = match[1], match[1]
		if match[0] == match[1] {
			_, width := utf8.DecodeRuneInString(input[from:])
			from += max(width, 1)
		}
	}
	return string(out) + input[copied:]
}

func (m matcher) find(input string, from int) []int {
	if from == 0 {
		return m.first.FindStringSubmatchIndex(input)
	}
	_, width := utf8.DecodeLastRuneInString(input[:from])
	match := m.later.FindStringSubmatchIndex(input[from-width:])
	if match == nil {
		return nil
	}
	for i, at := range match {
		if at >= 0 {
			match[i] = at + from - width
		}
	}
	return match[2:]
}

var reference = regexp.MustCompile(`(?s)\\.?|\$\{\w*\}|\$\d*`)

// goTemplate translates a Java replacement for Regexp.Expand.
func goTemplate(replacement string, re *regexp.Regexp) (template string, err error) {
	literals := 0
	template = reference.ReplaceAllStringFunc(replacement, func(ref string) string {
		switch {
		case ref == `\` || ref == "$":
			err = fmt.Errorf("it has a lone %s", ref)
		case ref[0] == '\\':
			return strings.ReplaceAll(ref[1:], "$", "$$")
		case ref[1] == '{':
			if re.SubexpIndex(ref[2:len(ref)-1]) < 0 {
				err = fmt.Errorf("%s names no group", ref)
			}
		default:
			if group, rest, ok := groupNumber(ref[1:], re.NumSubexp()); ok {
				return "${" + strconv.Itoa(group) + "}" + rest
			}
			// NiFi keeps one such reference as text, if the pattern has any group.
			if literals++; literals > 1 || re.NumSubexp() == 0 {
				err = fmt.Errorf("%s names no group", ref)
			}
			return "$" + ref
		}
		return ref
	})
	return template, err
}

// groupNumber takes as many digits as still name a group.
func groupNumber(digits string, groups int) (group int, rest string, ok bool) {
	for i := range len(digits) {
		next := group*10 + int(digits[i]-'0')
		if next > groups {
			return group, digits[i:], i > 0
		}
		group = next
	}
	return group, "", true
}
