package home

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/badfile"
	"github.com/nifikit/nifikit/authorizer/internal/charset"
)

// authorizers is the content of authorizers.xml.
type authorizers struct {
	XMLName         xml.Name   `xml:"authorizers"`
	TenantProviders []provider `xml:"userGroupProvider"`
	PolicyProviders []provider `xml:"accessPolicyProvider"`
	Authorizers     []provider `xml:"authorizer"`
}

type provider struct {
	ID         string `xml:"identifier"`
	Class      string `xml:"class"`
	Properties []struct {
		Name  string `xml:"name,attr"`
		Value string `xml:",chardata"`
	} `xml:"property"`
}

func readAuthorizers(path string) (*authorizers, error) {
	data, err := readConfig(path)
	if err != nil {
		return nil, err
	}
	config, err := parseAuthorizers(data)
	if err != nil {
		return nil, badfile.Invalid(path, err)
	}
	return config, nil
}

func parseAuthorizers(data []byte) (*authorizers, error) {
	source, err := charset.DecodeXML(data)
	if err != nil {
		return nil, err
	}
	var config authorizers
	decoder := xml.NewDecoder(bytes.NewReader(source.Text[source.Body:]))
	if err = decoder.Decode(&config); err == nil {
		return &config, nil
	}
	reason := err.Error()
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		// What follows a stray & may be the rest of a password.
		reason, _, _ = strings.Cut(syntax.Msg, " &")
	} else if errors.Is(err, io.EOF) {
		reason = "the file is empty"
	}
	return nil, &charset.Error{
		Line:   charset.Line(source.Text, source.Body+int(decoder.InputOffset())),
		Reason: fmt.Sprintf("%.120s: NiFi cannot start with this file; correct it", reason),
	}
}

// get returns a property, or "" if it is blank. As in NiFi, values are not
// trimmed, and the last one of a name counts.
func (p *provider) get(name string) (value string) {
	for _, property := range p.Properties {
		if property.Name == name {
			value = property.Value
		}
	}
	if strings.TrimSpace(value) == "" {
		return ""
	}
	return value
}

// numbered returns the properties called prefix, a space and one more word.
func (p *provider) numbered(prefix string) (values []string) {
	position := map[string]int{}
	for _, property := range p.Properties {
		word, ok := strings.CutPrefix(property.Name, prefix+" ")
		if !ok || word == "" || strings.ContainsAny(word, " \t") {
			continue
		}
		if _, seen := position[word]; !seen {
			position[word], values = len(values), append(values, "")
		}
		values[position[word]] = property.Value
	}
	return distinct(values)
}

// distinct returns names without the blank and the repeated ones.
func distinct(names []string) (kept []string) {
	seen := map[string]bool{}
	for _, name := range names {
		if !seen[name] && strings.TrimSpace(name) != "" {
			seen[name], kept = true, append(kept, name)
		}
	}
	return kept
}
