package home

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/magiconair/properties"

	"github.com/nifikit/nifikit/authorizer/internal/badfile"
	"github.com/nifikit/nifikit/authorizer/internal/charset"
	"github.com/nifikit/nifikit/nifi"
)

const (
	flowKey     = "nifi.flow.configuration.file"
	flowJSONKey = "nifi.flow.configuration.json.file" // NiFi 1, where flowKey names an XML file
)

// settings is the content of nifi.properties.
type settings map[string]string

func readProperties(path string) (settings, error) {
	data, err := readConfig(path)
	if err != nil {
		return nil, err
	}
	props, err := parseProperties(data)
	if err != nil {
		return nil, badfile.Invalid(path, err)
	}
	return props, nil
}

// parseProperties reads bytes as ISO-8859-1 even where they look like UTF-8,
// because NiFi does, and an identity mapping must mean the same to both.
func parseProperties(data []byte) (settings, error) {
	loader := properties.Loader{Encoding: properties.ISO_8859_1, DisableExpansion: true}
	if at := bytes.IndexByte(data, 0); at >= 0 {
		return nil, &charset.Error{
			Line:   charset.Line(data, at),
			Reason: "a zero byte, as in UTF-16: NiFi reads this file only as ISO-8859-1, so save it as that",
		}
	}
	// The library stumbles over a CR after a backslash, and over a last line
	// that is not ended. Java does neither.
	data = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)) + "\n\n")
	loaded, err := loader.LoadBytes(data)
	if err != nil {
		return nil, fmt.Errorf(`%w: a backslash starts an escape, so write \\ or / in paths`, err)
	}
	props := settings{}
	for key, value := range loaded.Map() {
		props[key] = strings.TrimFunc(value, func(r rune) bool { return r <= ' ' })
	}
	return props, nil
}

func (s settings) get(key, fallback string) string { return cmp.Or(s[key], fallback) }

func (s settings) flowFile() string {
	dir, name := path.Split(s.get(flowKey, "conf/flow.json.gz"))
	return s.get(flowJSONKey, dir+strings.ReplaceAll(name, ".xml", ".json"))
}

// majorVersion tells NiFi 1 by its two flow files. It returns 0 if it cannot tell.
func (s settings) majorVersion() int {
	switch {
	case s[flowJSONKey] != "" || strings.Contains(path.Base(s[flowKey]), ".xml"):
		return 1
	case s[flowKey] != "":
		return 2
	}
	return 0
}

// identityMappings returns the mappings in NiFi's order, without those that NiFi skips.
func (s settings) identityMappings() (mappings []nifi.IdentityMapping) {
	const prefix = "nifi.security.identity.mapping."
	for _, name := range slices.Sorted(maps.Keys(s)) {
		key, ok := strings.CutPrefix(name, prefix+"pattern.")
		if !ok {
			continue
		}
		m := nifi.IdentityMapping{Key: key, Pattern: s[name], Value: s[prefix+"value."+key], Transform: s.get(prefix+"transform."+key, "NONE")}
		if m.Pattern != "" && m.Value != "" && (m.Transform == "NONE" || m.Transform == "UPPER" || m.Transform == "LOWER") {
			mappings = append(mappings, m)
		}
	}
	return mappings
}
